"""The files that are read together: a repository, a folder or an archive."""

import posixpath
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

from msgspec import Struct, field

from auditor.base import limits
from auditor.base.errors import UnreadableError
from auditor.languages.known import FRONT_ENDS
from auditor.languages.sources import CODE_SUFFIXES

SETTINGS_FILE = "spec-auditor.toml"
DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".sse", ".yaml", ".yml")
_MANIFEST_ENDS = (".toml", ".cfg", ".ini", ".lock", "METADATA", "PKG-INFO", ".txt", ".in", ".jsonc")
_RECORD = "RECORD"
_OTHER_LANGUAGES = {
    "Go": (".go",),
    "Rust": (".rs",),
    "Java": (".java",),
    "Kotlin": (".kt",),
    "C#": (".cs",),
    "Ruby": (".rb",),
    "PHP": (".php",),
    "Swift": (".swift",),
    "Vue": (".vue",),
    "Svelte": (".svelte",),
    "Jupyter": (".ipynb",),
}
_LANGUAGE_OF = {suffix: name for name, suffixes in _OTHER_LANGUAGES.items() for suffix in suffixes}
_ENDS = (*CODE_SUFFIXES, _RECORD, *DATA_SUFFIXES, *_MANIFEST_ENDS, *_LANGUAGE_OF)


class FileSet(Struct):
    """Paths count from the root, with forward slashes. An archive has no `root`."""

    root: Path | None
    name: str
    is_wheel: bool = False
    readers: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    """A reader raises `UnreadableError`. That of a folder which cannot be listed ends in "/"."""
    links: dict[str, str] = field(default_factory=dict)
    """For each other name of a file, the path under which it is read."""
    repositories: set[str] = field(default_factory=set)
    """The folders that are the top of a git repository."""
    built: set[str] = field(default_factory=set)
    """The folders of build output that are read, since a package may ship nothing else."""
    libraries: set[str] = field(default_factory=set)
    """The folders that packages are installed into."""
    remarks: list[str] = field(default_factory=list)
    consulted: dict[str, bytes] = field(default_factory=dict)
    """The checksum of each file that was read for what it says of others, as manifests are.

    It is of the bytes that were seen, and empty where the file changed between two readings.
    """

    def read(self, path: str) -> bytes:
        """Nothing, where the file is absent or cannot be read."""
        try:
            return self.consult(path) if path in self.readers else b""
        except UnreadableError:
            return b""

    def consult(self, path: str) -> bytes:
        """Like the file's reader, but it notes what was seen."""
        checksum = b"unreadable"
        try:
            data = self.readers[path]()
            checksum = sha256(data).digest()
            return data
        finally:
            if self.consulted.setdefault(path, checksum) != checksum:
                self.consulted[path] = b""


def is_read(path: str) -> bool:
    is_listed = path.endswith((*CODE_SUFFIXES, *DATA_SUFFIXES, SETTINGS_FILE, _RECORD))
    return is_listed or (path.endswith(_MANIFEST_ENDS) and _is_manifest(path))


def is_data(path: str) -> bool:
    return path.endswith(DATA_SUFFIXES) and not _is_manifest(path)


def _is_manifest(path: str) -> bool:
    return any(each.is_manifest(path) for each in FRONT_ENDS)


def unread_language(path: str) -> str:
    """Source in another language is counted, and never opened."""
    return _LANGUAGE_OF.get(posixpath.splitext(path)[1], "")


def may_matter(name: str) -> bool:
    """A quick test on a file's name alone, to spare the slow ones."""
    return name.endswith(_ENDS)


def refuse_oversize(size: int, limit: int = limits.SEARCHED_BYTES) -> None:
    if size > limit:
        raise UnreadableError(f"it is larger than {limit // limits.MEGABYTE} MB")
