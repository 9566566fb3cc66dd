from importlib.resources import files
from pathlib import Path
from typing import Any

from auditor.base.errors import AuditError
from auditor.base.toml import convert, read_toml, suggestion
from auditor.spec.model import Spec

SHIPPED_FOLDER = Path(str(files("auditor.rules")))


def shipped() -> dict[str, Path]:
    """The rules files that come with the package, by revision, oldest first."""
    return {path.stem: path for path in sorted(SHIPPED_FOLDER.glob("*/[0-9]*.toml"))}


def load_spec(revision: str | None = None, rules: Path | None = None) -> Spec:
    """A user's rules file, a shipped revision, or by default the newest one."""
    if rules and revision:
        raise AuditError("give either a revision or a rules file, not both")
    path = rules or _shipped_file(revision)
    spec = convert(_read(path, ()), Spec, str(path))
    for key, table, name in spec.references():
        if name not in getattr(spec, table):
            raise AuditError(f"{path}: `{key}`: there is no table `{table}.{name}`")
    return spec


def _read(path: Path, extended_by: tuple[Path, ...]) -> dict[str, Any]:
    """The file's tables, laid over those of the file or shipped revision that it extends."""
    if path.resolve() in extended_by:
        raise AuditError(f"{path}: `extends` leads back to this file")
    table = read_toml(path)
    _anchor_changes(table, path)
    if not (base := convert(table.pop("extends", ""), str, str(path), "extends")):
        return table
    base_path = shipped().get(base) or path.parent / base
    if not base_path.is_file():
        raise AuditError(f"{path}: `extends`: `{base}` is neither a file nor a shipped revision")
    return _merged(_read(base_path, (*extended_by, path.resolve())), table)


def _anchor_changes(table: dict[str, Any], path: Path) -> None:
    """An SDK's tables are named from the folder of the file that names them."""
    for name, sdk in convert(table.get("sdks", {}), dict[str, Any], str(path), "sdks").items():
        if isinstance(sdk, dict) and "changes" in sdk:
            files = convert(sdk["changes"], tuple[str, ...], str(path), f"sdks.{name}.changes")
            sdk["changes"] = [str(path.parent / each) for each in files]


def _merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    shared = [
        key for key in over if isinstance(base.get(key), dict) and isinstance(over[key], dict)
    ]
    return base | over | {key: _merged(base[key], over[key]) for key in shared}


def _shipped_file(revision: str | None) -> Path:
    known = shipped()
    if revision and revision not in known:
        raise AuditError(f"no rules for revision `{revision}`{suggestion(revision, list(known))}")
    return known[revision or max(known)]
