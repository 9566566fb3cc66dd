from importlib.resources import files
from pathlib import Path

from auditor.errors import AuditError
from auditor.spec.model import Spec
from auditor.toml import convert, parse_toml, suggestion


def shipped() -> dict[str, Path]:
    """The rules files that come with the package, by revision, oldest first."""
    folder = Path(str(files("auditor.rules")))
    return {path.stem: path for path in sorted(folder.glob("*/[0-9]*.toml"))}


def load_spec(revision: str | None = None, rules: Path | None = None) -> Spec:
    """A user's rules file, a shipped revision, or by default the newest one."""
    if rules and revision:
        raise AuditError("give either a revision or a rules file, not both")
    path = rules or _shipped_file(revision)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise AuditError(f"{path}: {error.strerror}") from error
    spec = convert(parse_toml(data, str(path)), Spec, str(path))
    for key, item in spec.citations():
        if item not in spec.changelog:
            raise AuditError(f"{path}: `{key}`: there is no table `changelog.{item}`")
    return spec


def _shipped_file(revision: str | None) -> Path:
    known = shipped()
    if revision and revision not in known:
        raise AuditError(f"no rules for revision `{revision}`{suggestion(revision, list(known))}")
    return known[revision or max(known)]
