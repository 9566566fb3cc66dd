"""`spec-auditor.toml` or `[tool.spec-auditor]`, and the flags that override it."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs
from pathspec import GitIgnoreSpec

from auditor.base.errors import AuditError
from auditor.base.revisions import split_revision
from auditor.base.source import joined
from auditor.base.toml import convert, parse_toml, read_file, read_toml
from auditor.workspace.discovery.files import SETTINGS_FILE

_TABLE = "spec-auditor"

Several = str | tuple[str, ...]


def several(names: str | Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, [names])) if isinstance(names, str) else tuple(names)


class Settings(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """What is empty is not set."""

    protocol: Several = ()
    revision: Several = ()
    rules: Several = ()
    speaks: tuple[str, ...] = ()
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    fail_on: Literal["note", "warning", "error", "never"] | None = None
    baseline: str = ""

    def overridden_by(self, flags: "Settings") -> "Settings":
        given = {name: value for name, value in structs.asdict(flags).items() if value}
        if flags.revision or flags.rules:
            named = {split_revision(each)[0] for each in several(flags.revision)}
            kept = (each for each in several(self.revision) if split_revision(each)[0] not in named)
            revisions = (*several(flags.revision), *(() if flags.rules else kept))
            given |= {"revision": revisions, "rules": flags.rules}
        if flags.rules:
            given["protocol"] = flags.protocol
        given.setdefault("ignore", tuple(each for each in self.ignore if each not in flags.select))
        return structs.replace(self, **given)


def nearest_settings(folder: Path) -> tuple[Settings, Path]:
    """With the folder that has them, from which the paths in them count. Tables are not merged."""
    for each in (folder, *folder.parents):
        if (settings := _read_settings(each)) is not None:
            rules = tuple(str(each / name) for name in several(settings.rules))
            baseline = settings.baseline and str(each / settings.baseline)
            return structs.replace(settings, rules=rules, baseline=baseline), each
        if os.path.lexists(each / ".git"):
            break
    return Settings(), folder


def _read_settings(folder: Path) -> Settings | None:
    if (path := folder / SETTINGS_FILE).is_file():
        return convert(read_toml(path), Settings, str(path))
    if not (path := folder / "pyproject.toml").is_file():
        return None
    data = read_file(path)
    if _TABLE.encode() not in data.replace(b"\0", b"").replace(b"_", b"-"):
        return None  # then a fault in the file is a finding, not a refusal
    tools = convert(
        parse_toml(data, str(path)).get("tool", {}), dict[str, object], str(path), "tool"
    )
    if _TABLE.replace("-", "_") in tools:
        raise AuditError(f"{path}: the table is named `tool.{_TABLE}`, with a hyphen")
    if _TABLE not in tools:
        return None
    return convert(tools[_TABLE], Settings, str(path), f"tool.{_TABLE}")


class Patterns:
    """As in `.gitignore`. `prefix` leads from where they were written to the project."""

    def __init__(self, lines: tuple[str, ...] = (), prefix: str = "") -> None:
        self._prefix = prefix
        try:
            self._spec = GitIgnoreSpec.from_lines(
                "/" + line[2:] if line.startswith("./") else line for line in lines
            )
        except (ValueError, re.error) as error:
            raise AuditError(f"not a gitignore pattern: {error}") from error

    def verdict(self, path: str) -> bool | None:
        """None where no pattern speaks of the path."""
        return self._spec.check_file(joined(self._prefix, path)).include if self._spec else None
