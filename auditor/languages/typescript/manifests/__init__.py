"""What a package declares about itself."""

import posixpath
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from msgspec import structs

from auditor.base.dependencies import Declared, Dependency, Need
from auditor.base.errors import UnreadableError
from auditor.base.source import Source
from auditor.languages.frontend import Open, Read
from auditor.languages.typescript.manifests import catalogs, locks
from auditor.languages.typescript.manifests.documents import Document, json_document, read_object
from auditor.languages.typescript.manifests.ranges import dependency

MANIFESTS = ("package.json", "deno.json", "deno.jsonc")
_NEEDS = {
    "dependencies": Need.REQUIRED,
    "peerDependencies": Need.REQUIRED,
    "optionalDependencies": Need.EXTRA,
    "devDependencies": Need.DEVELOPMENT,
}
_ENTRANCES = ("exports", "main", "module", "bin", "files")
"""A package for others has one of these."""


def is_manifest(path: str) -> bool:
    name = posixpath.basename(path)
    is_setting = name.startswith(("tsconfig", "jsconfig")) and name.endswith(".json")
    return is_setting or name in (*MANIFESTS, *locks.READERS, catalogs.WORKSPACE)


def homes(paths: Collection[str], read: Read) -> tuple[set[str], dict[str, bool]]:
    """A `package.json` that only says which kind of module a folder holds makes no project."""
    named = (each for each in paths if posixpath.basename(each) in MANIFESTS)
    telling = (each for each in named if read_object(read(each)).keys() != {"type"})
    return set(map(posixpath.dirname, telling)), {}


class Manifest:
    def __init__(self, paths: Collection[str], open_file: Open) -> None:
        self._paths, self._open_file = paths, open_file
        self._catalogs = catalogs.Catalogs(open_file)
        self.declared = Declared()
        self.files: dict[str, Source] = {}
        for source in self._opened(MANIFESTS):
            try:
                self._read(json_document(source))
            except UnreadableError as problem:
                self.declared.problems[source.path] = problem

    @property
    def locked(self) -> list[Dependency]:
        return [each for each in self._locks.dependencies if not each.home]

    @property
    def problems(self) -> dict[str, UnreadableError]:
        return self.declared.problems | self._locks.problems

    def locked_for(self, name: str, folder: str) -> list[Dependency]:
        own = (each for each in self._locks.dependencies if each.home == folder)
        return [structs.replace(each, home="") for each in own]

    @cached_property
    def _locks(self) -> Declared:
        """Read on first use, since a lock is long."""
        names = list(locks.READERS)
        if "npm-shrinkwrap.json" in self._paths:  # npm then ignores the other
            names.remove("package-lock.json")
        found = Declared()
        for source in self._opened(names):
            try:
                found.dependencies += locks.READERS[source.path](source)
            except UnreadableError as problem:
                found.problems[source.path] = problem
        return found

    def _opened(self, names: Iterable[str]) -> Iterator[Source]:
        for name in names:
            if name in self._paths and (source := self._open_file(name)):
                self.files[name] = source
                yield source

    def _read(self, manifest: Document) -> None:
        declared, root = self.declared, manifest.root
        if (name := root.get("name")) and isinstance(name, str):
            declared.names.add(name)
            declared.built.update([""] * any(each in root for each in _ENTRANCES))
        if root.get("private") in (True, "true") or root.get("publish") is False:
            declared.private.add("")
        if manifest.source.path != "package.json":
            declared.dependencies += _imported(manifest)
            return
        for kind in _NEEDS:
            try:
                declared.dependencies += self._listed(manifest, kind)
            except UnreadableError as problem:  # the other lists still count
                declared.problems.setdefault(manifest.source.path, problem)

    def _listed(self, manifest: Document, kind: str) -> Iterator[Dependency]:
        for name, wanted in manifest.table(kind).items():
            if kind == "dependencies" and name in manifest.table("optionalDependencies"):
                continue  # npm lets that entry replace this one
            is_peer = kind == "peerDependencies"
            is_optional = is_peer and manifest.table("peerDependenciesMeta", name).get("optional")
            need = Need.EXTRA if is_optional else _NEEDS[kind]
            try:
                yield dependency(name, self._range(name, wanted), need, manifest, (kind, name))
            except UnreadableError as error:
                unknown = dependency(name, "", need, manifest, (kind, name))
                yield structs.replace(unknown, versions=None, problem=error.cause)

    def _range(self, name: str, wanted: object) -> str:
        if not isinstance(wanted, str):
            raise UnreadableError(f"the range of {name} is not a string")
        if wanted.startswith(catalogs.PREFIX):
            return self._catalogs.range_of(name, wanted.removeprefix(catalogs.PREFIX).strip())
        return wanted


def _imported(manifest: Document) -> list[Dependency]:
    """Deno's import map may name one package for each of its modules."""
    found: dict[str, Dependency] = {}
    for name, wanted in manifest.table("imports").items():
        if isinstance(wanted, str) and wanted.startswith("npm:"):
            each = dependency(name, wanted, Need.REQUIRED, manifest, ("imports", name))
            found.setdefault(each.text, each)
    return list(found.values())
