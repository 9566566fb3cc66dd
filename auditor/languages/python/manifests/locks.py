"""The locks of uv, Poetry and PDM, and `pylock.toml`."""

import posixpath
import re
from collections import defaultdict

from msgspec import Struct

from auditor.base.dependencies import Need
from auditor.base.source import Source
from auditor.languages.python.manifests.declarations import Declarations, toml_table

_NAME = re.compile(r"(uv|poetry|pdm|.+\.py)\.lock|pylock(\.[^.]+)?\.toml")
_ENTRY = re.compile(r"""^[ \t]*["']?name["']?[ \t]*=[ \t]*["']([^"']+)["']""", re.MULTILINE)


class _Package(Struct):
    name: str
    version: str = ""
    """A folder or a repository may have none."""


def is_lock(path: str) -> bool:
    return bool(_NAME.fullmatch(posixpath.basename(path)))


def read(source: Source, declared: Declarations) -> None:
    table = toml_table(source.data)
    script = source.path.removesuffix(".lock") if source.path.endswith(".py.lock") else None
    starts = defaultdict(list)
    for entry in _ENTRY.finditer(source.text):
        starts[entry[1]].append(entry.start(1))
    key = "packages" if source.path.endswith(".toml") else "package"
    for package in declared.typed(source, table, [key], list[_Package]):
        start = starts[package.name].pop(0) if starts[package.name] else 0
        if package.version:
            text = f"{package.name}=={package.version}"
            declared.require(text, source, Need.LOCKED, start=start, home=script)
    for each in declared.dependencies:
        if each.problem:
            declared.complain(each.source, each.problem, each.start)
