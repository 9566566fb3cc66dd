import json
from collections.abc import Sequence

from auditor.base.finding import Finding, Place, Result
from auditor.base.version import VERSION


def render_json(result: Result, shown: Sequence[Finding]) -> str:
    document = {
        "format": 1,
        "version": VERSION,
        "protocol": result.protocol,
        "revision": result.revision,
        "era": result.era,
        "era_evidence": result.era_evidence,
        "files_read": result.files_read,
        "unread_languages": result.unread_languages,
        "hidden": len(result.findings) - len(shown),
        "undecided": result.undecided,
        "suppressed": result.suppressed,
        "baselined": result.baselined,
        "unmatched_in_baseline": result.unmatched_in_baseline,
        "findings": [_finding(finding) for finding in shown],
    }
    return json.dumps(document, indent=2) + "\n"


def _finding(finding: Finding) -> dict[str, object]:
    cite = finding.cite
    return {
        "check": finding.check,
        "rule": finding.rule,
        "severity": str(finding.severity),
        "message": finding.message,
        "advice": finding.advice,
        **_place(finding.place),
        "related": [{**_place(each), "message": each.message} for each in finding.related],
        "cite": cite and {"item": cite.item, "url": cite.url},
        "fixable": finding.fixable,
        "fingerprint": finding.fingerprint,
    }


def _place(place: Place) -> dict[str, object]:
    return {
        "path": place.path,
        "line": place.line,
        "column": place.column,
        "end_line": place.end_line,
        "end_column": place.end_column,
    }
