"""The locks of uv, Poetry and PDM, and `pylock.toml`."""

import posixpath
import re

from auditor.base.dependencies import Need
from auditor.base.source import Source
from auditor.languages.python.manifests.declarations import Declarations, at, toml_table

_NAME = re.compile(r"(uv|poetry|pdm)\.lock|pylock(\.[^.]+)?\.toml")
_ENTRY = re.compile(r"""^name *= *["']([^"']+)["']""", re.MULTILINE)


def is_lock(path: str) -> bool:
    return bool(_NAME.fullmatch(posixpath.basename(path)))


def read(source: Source, declared: Declarations) -> None:
    table = toml_table(source.data)
    starts = {each[1]: each.start(1) for each in _ENTRY.finditer(source.text)}
    packages = table.get("package") or table.get("packages")
    for package in packages if isinstance(packages, list) else ():
        name, version = at(package, "name"), at(package, "version")
        if isinstance(name, str) and isinstance(version, str):
            declared.require(f"{name}=={version}", source, Need.LOCKED, start=starts.get(name, 0))
