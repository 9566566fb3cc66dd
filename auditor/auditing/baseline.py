"""Findings that a team has accepted for now, in a file that diffs well."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

import msgspec

from auditor.base.errors import AuditError
from auditor.base.finding import Finding
from auditor.base.toml import convert, read_json


class Entry(msgspec.Struct, frozen=True, order=True):
    """The fingerprint alone is matched. The rest is for those who review the file."""

    path: str
    check: str
    rule: str
    fingerprint: str


class _Baseline(msgspec.Struct):
    format: Literal[1]
    findings: tuple[Entry, ...]


def read_baseline(path: Path) -> tuple[Entry, ...]:
    document = read_json(path)
    found = document.get("format") if isinstance(document, dict) else None
    if isinstance(found, int) and found > 1:
        raise AuditError(f"{path}: baseline format {found} needs a later spec-auditor")
    return convert(document, _Baseline, str(path)).findings


def entry_of(finding: Finding) -> Entry:
    return Entry(finding.place.path, finding.check, finding.rule, finding.fingerprint)


def baseline_text(entries: Iterable[Entry]) -> str:
    document = msgspec.to_builtins(_Baseline(1, tuple(sorted(entries))))
    return json.dumps(document, indent=2) + "\n"
