import os
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from auditor.base.errors import AuditError
from auditor.base.revisions import DEFAULT_PROTOCOL, split_revision
from auditor.base.toml import convert, read_toml, suggestion
from auditor.base.words import words_of
from auditor.spec.idle import idle_rules
from auditor.spec.model import Spec

SHIPPED_FOLDER = Path(str(files("auditor.rules")))


@cache
def shipped() -> dict[str, dict[str, Path]]:
    """The rules files that come with the package: the default protocol first, and the newest."""
    found: dict[str, dict[str, Path]] = {DEFAULT_PROTOCOL: {}}
    for path in sorted(SHIPPED_FOLDER.glob("*/[0-9]*.toml"), key=_age, reverse=True):
        found.setdefault(path.parent.name, {})[path.stem] = path
    return found


def _age(path: Path) -> list[int]:
    return [int(word) for word in words_of(path.stem) if word.isdigit()]


def shipped_file(protocol: str = DEFAULT_PROTOCOL, revision: str = "") -> Path:
    """By default, that of the newest revision."""
    known = shipped()
    if protocol not in known:
        raise AuditError(f"no rules for protocol `{protocol}`{suggestion(protocol, list(known))}")
    if revision and revision not in known[protocol]:
        others = [f"{name}:{revision}" for name, each in known.items() if revision in each]
        hint = suggestion(others[0] if others else revision, others or list(known[protocol]))
        raise AuditError(f"no rules for revision `{revision}` of {protocol}{hint}")
    return known[protocol][revision or next(iter(known[protocol]))]


def load_spec(path: Path | None = None) -> Spec:
    """By default, the newest shipped revision of the default protocol."""
    path = path or shipped_file()
    spec = convert(_read(path, ()), Spec, str(path))
    for key, table, name in spec.references():
        if name not in getattr(spec, table):
            raise AuditError(f"{path}: `{key}`: there is no table `{table}.{name}`")
    if spec.format > 1 and (cause := next(idle_rules(spec), None)):
        raise AuditError(f"{path}: {cause}")
    return spec


def _read(path: Path, extended_by: tuple[Path, ...]) -> dict[str, Any]:
    """The file's tables, laid over those of the file or shipped revision that it extends."""
    table = read_toml(path)
    if path.resolve() in extended_by:
        raise AuditError(f"{path}: `extends` leads back to this file")
    _anchor_changes(table, path)
    table = _merged(_neighbours(table.pop("beside", ()), table.get("protocol"), path), table)
    if not (base := convert(table.pop("extends", ""), str, str(path), "extends")):
        return table
    protocol, revision = split_revision(base)
    base_path = shipped().get(protocol, {}).get(revision) or path.parent / base
    if not os.path.isfile(base_path):  # noqa: PTH113 (Path.is_file raises on some errors)
        raise AuditError(f"{path}: `extends`: `{base}` is neither a file nor a shipped revision")
    return _merged(_read(base_path, (*extended_by, path.resolve())), table)


def _neighbours(names: object, own: object, path: Path) -> dict[str, Any]:
    """The shipped protocols that a file stands `beside`, and their neighbours, as its own."""
    found: dict[str, Any] = {}
    for name in convert(names, tuple[str, ...], str(path), "beside"):
        if name not in shipped():
            raise AuditError(f"{path}: `beside`: `{name}`{suggestion(name, list(shipped()))}")
        other = read_toml(SHIPPED_FOLDER / name / "common.toml")
        codes = {each["code"]: each["title"] for each in other.get("errors", {}).values()}
        found[name] = other["identity"] | {"title": other["title"], "codes": codes}
        found = other.get("neighbours", {}) | found
    return {"neighbours": {name: each for name, each in found.items() if name != own}}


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
