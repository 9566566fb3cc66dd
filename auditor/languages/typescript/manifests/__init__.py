"""What a package declares about itself."""

import posixpath
from collections.abc import Collection

from auditor.base.dependencies import Declared, Dependency, Need
from auditor.base.errors import UnreadableError
from auditor.base.source import Source
from auditor.languages.frontend import Open, Read
from auditor.languages.typescript.manifests.documents import read_object

MANIFESTS = ("package.json", "deno.json", "deno.jsonc")
_LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "bun.lock", "deno.lock")
_OTHERS = ("pnpm-workspace.yaml",)


def is_manifest(path: str) -> bool:
    name = posixpath.basename(path)
    is_setting = name.startswith(("tsconfig", "jsconfig")) and name.endswith(".json")
    return is_setting or name in (*MANIFESTS, *_LOCKS, *_OTHERS)


def homes(paths: Collection[str], read: Read) -> tuple[set[str], dict[str, bool]]:
    """A `package.json` that only says which kind of module a folder holds makes no project."""
    named = (each for each in paths if posixpath.basename(each) in MANIFESTS)
    telling = (each for each in named if read_object(read(each)).keys() != {"type"})
    return set(map(posixpath.dirname, telling)), {}


class Manifest:
    def __init__(self, paths: Collection[str], open_file: Open) -> None:
        self.declared = Declared()
        self.files: dict[str, Source] = {}
        self.locked: list[Dependency] = []
        if source := open_file("package.json"):
            self.files[source.path] = source
            table = read_object(source.data)
            self.declared.names.update(
                each for each in [table.get("name")] if isinstance(each, str)
            )
            for name in table.get("dependencies", ()):
                self.declared.dependencies.append(
                    Dependency(
                        name=name,
                        text=name,
                        versions=None,
                        need=Need.REQUIRED,
                        source=source,
                        start=0,
                        end=0,
                        home="",
                    )
                )

    @property
    def problems(self) -> dict[str, UnreadableError]:
        return self.declared.problems

    def is_locking(self, name: str) -> bool:
        return False
