from collections.abc import Sequence

from auditor.base.finding import Finding, Place, Result, Standing
from auditor.base.version import VERSION
from auditor.output.formats.plain import json_text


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
        "projects": list(map(_project, result._projects)),
        "findings": [_finding(finding) for finding in shown],
    }
    return json_text(document)


def _project(project: Standing) -> dict[str, object]:
    return {
        "path": project.path,
        "name": project.name,
        "version": project.version or None,
        "eras": {each.protocol: each.era for each in project.verdicts},
        "revisions": {each.protocol: each.revision for each in project.verdicts},
        "sdks": project.sdks,
        "errors": project.errors,
        "warnings": project.warnings,
    }


def _finding(finding: Finding) -> dict[str, object]:
    cite = finding.cite
    return {
        "protocol": finding.protocol,
        "project": finding.project,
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
