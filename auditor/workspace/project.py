"""A project: the files that are read together, wherever they are kept."""

import posixpath
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct, field

from auditor.base import limits
from auditor.base.errors import UnreadableError
from auditor.languages.python.manifests import LIST_SUFFIXES, may_be_read

DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".sse", ".yaml", ".yml")
_MANIFEST_ENDS = (".toml", ".cfg", ".ini", ".lock", "METADATA", "PKG-INFO", *LIST_SUFFIXES)
_OTHER_LANGUAGES = {
    "TypeScript": (".ts", ".tsx", ".mts", ".cts"),
    "JavaScript": (".js", ".jsx", ".mjs", ".cjs"),
    "Go": (".go",),
    "Rust": (".rs",),
    "Java": (".java",),
    "Kotlin": (".kt",),
    "C#": (".cs",),
    "Ruby": (".rb",),
    "PHP": (".php",),
    "Swift": (".swift",),
    "Jupyter": (".ipynb",),
}
_LANGUAGE_OF = {suffix: name for name, suffixes in _OTHER_LANGUAGES.items() for suffix in suffixes}


class Project(Struct):
    """Paths are relative to the root, with forward slashes. An archive has no `root`."""

    root: Path | None
    is_installable: bool = False
    """A built package: all that it holds is shipped."""
    readers: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    """A reader raises `UnreadableError`."""
    unread_languages: Counter[str] = field(default_factory=Counter)

    def wants(self, path: str) -> bool:
        """Whether the file may be read. Source in another language is counted instead."""
        if language := _LANGUAGE_OF.get(posixpath.splitext(path)[1]):
            self.unread_languages[language] += 1
        return path.endswith((".py", *DATA_SUFFIXES)) or may_be_read(path)


def may_matter(name: str) -> bool:
    """A quick test on a file's name alone, to spare the slow ones."""
    return name.endswith((".py", *DATA_SUFFIXES, *_MANIFEST_ENDS, *_LANGUAGE_OF))


def refuse_oversize(size: int, limit: int = limits.SEARCHED_BYTES) -> None:
    if size > limit:
        raise UnreadableError(f"it is larger than {limit // limits.MEGABYTE} MB")
