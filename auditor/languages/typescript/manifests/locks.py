"""The locks of npm, pnpm, bun and Deno.

Each gives the releases of what a package needs directly at run time. Their home is the folder of
that package, which is the lock's own or that of a workspace's member.
"""

import posixpath
import re
from collections.abc import Callable, Iterator

from auditor.base.dependencies import Dependency, Need
from auditor.base.source import Source, folders, joined
from auditor.languages.typescript.manifests.documents import (
    Document,
    Keys,
    json_document,
    yaml_document,
)
from auditor.languages.typescript.manifests.ranges import dependency

_AT_RUN_TIME = ("dependencies", "peerDependencies", "optionalDependencies")
_RELEASE = re.compile(r"(?:(?:npm:|/)?(?!\d+\.)(@?[^@(:]+)@)?(\d[^(_]*).*")
"""With the real name where that is given, and without the peers that it was resolved with."""


def _locked(
    name: str, release: object, lock: Document, keys: Keys, home: str
) -> Iterator[Dependency]:
    if found := _RELEASE.fullmatch(_text(release)):
        yield dependency(found[1] or name, found[2], Need.LOCKED, lock, keys, home)


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _needed(lock: Document, *keys: str) -> Iterator[tuple[str, str]]:
    return ((kind, name) for kind in _AT_RUN_TIME for name in lock.table(*keys, kind))


def _npm(source: Source) -> Iterator[Dependency]:
    lock = json_document(source)
    packages = lock.table("packages")
    for home in (each for each in packages if "node_modules" not in each.split("/")):
        for _, name in _needed(lock, "packages", home):
            nearest = (joined(each, f"node_modules/{name}") for each in (home, *folders(home), ""))
            if key := next((each for each in nearest if each in packages), None):
                entry = lock.table("packages", key)
                real, release = _text(entry.get("name")) or name, entry.get("version")
                yield from _locked(real, release, lock, ("packages", key), home)
    for name in () if packages else lock.table("dependencies"):  # as npm 6 writes it
        if not (entry := lock.table("dependencies", name)).get("dev"):
            yield from _locked(name, entry.get("version"), lock, ("dependencies", name), "")


def _pnpm(source: Source) -> Iterator[Dependency]:
    """The long list of all packages comes last, and is not parsed."""
    rest = source.text.rfind("\npackages:")
    lock = yaml_document(source, rest if rest > source.text.rfind("\nimporters:") else None)
    importers: list[Keys] = [("importers", each) for each in lock.table("importers")]
    for keys in importers or [()]:
        for kind, name in _needed(lock, *keys):
            entry = lock.table(*keys, kind)[name]
            release = entry.get("version") if isinstance(entry, dict) else entry
            yield from _locked(name, release, lock, (*keys, kind, name), _home(*keys[1:]))


def _bun(source: Source) -> Iterator[Dependency]:
    lock = json_document(source)
    packages = lock.table("packages")
    for home in lock.table("workspaces"):
        member = _text(lock.table("workspaces", home).get("name"))
        for _, name in _needed(lock, "workspaces", home):
            key = f"{member}/{name}" if f"{member}/{name}" in packages else name
            match packages.get(key):
                case [release, *_]:
                    yield from _locked(name, release, lock, ("packages", key), home)


def _deno(source: Source) -> Iterator[Dependency]:
    """What no member of a workspace asks for is the root's."""
    lock = json_document(source)
    keys = ("specifiers",) if "specifiers" in lock.root else ("packages", "specifiers")
    members = {each: _asked_for(lock, each) for each in lock.table("workspace", "members")}
    for specifier, release in lock.table(*keys).items():
        if named := re.match(r"npm:(@?[^@]+)", specifier):
            for home in [each for each, asked in members.items() if specifier in asked] or [""]:
                yield from _locked(named[1], release, lock, (*keys, specifier), _home(home))


def _asked_for(lock: Document, member: str) -> list[object]:
    keys = ("workspace", "members", member)
    lists = (lock.table(*each).get("dependencies") for each in (keys, (*keys, "packageJson")))
    return [specifier for each in lists if isinstance(each, list) for specifier in each]


def _home(folder: str = "") -> str:
    return "" if (found := posixpath.normpath(folder)) == "." else found


READERS: dict[str, Callable[[Source], Iterator[Dependency]]] = {
    "npm-shrinkwrap.json": _npm,
    "package-lock.json": _npm,
    "pnpm-lock.yaml": _pnpm,
    "bun.lock": _bun,
    "deno.lock": _deno,
}
