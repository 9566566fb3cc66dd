"""`[tool.spec-auditor]`, and the flags that override it."""

from pathlib import Path
from typing import Literal

from msgspec import Struct, structs
from pathspec import GitIgnoreSpec

from auditor.base.errors import AuditError
from auditor.base.toml import convert, parse_toml, read_file

_TABLE = "spec-auditor"


class Settings(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """What is empty is not set."""

    revision: str = ""
    rules: str = ""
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
            given |= {"revision": flags.revision, "rules": flags.rules}
        given.setdefault("ignore", tuple(each for each in self.ignore if each not in flags.select))
        return structs.replace(self, **given)


def read_settings(root: Path | None) -> Settings:
    """Those of the project in the folder. The paths in them count from there."""
    if root is None or not (path := root / "pyproject.toml").is_file():
        return Settings()
    data = read_file(path)
    if _TABLE.encode() not in data.replace(b"\0", b"").replace(b"_", b"-"):
        return Settings()  # then a fault in the file is a finding, not a refusal
    tools = convert(
        parse_toml(data, str(path)).get("tool", {}), dict[str, object], str(path), "tool"
    )
    if _TABLE.replace("-", "_") in tools:
        raise AuditError(f"{path}: the table is named `tool.{_TABLE}`, with a hyphen")
    settings = convert(tools.get(_TABLE, {}), Settings, str(path), f"tool.{_TABLE}")
    paths = {
        key: str(root / name) for key in ("rules", "baseline") if (name := getattr(settings, key))
    }
    return structs.replace(settings, **paths)


def patterns(lines: tuple[str, ...]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(
            "/" + line[2:] if line.startswith("./") else line for line in lines
        )
    except ValueError as error:
        raise AuditError(f"not a gitignore pattern: {error}") from error
