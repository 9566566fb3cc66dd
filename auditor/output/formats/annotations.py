"""GitHub's workflow commands and GitLab's Code Quality report."""

from collections.abc import Sequence

from auditor.base.finding import Finding, Result, Severity
from auditor.base.words import inert
from auditor.output.formats.plain import json_text

_GITHUB_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_GITLAB_LEVELS = {Severity.ERROR: "major", Severity.WARNING: "minor", Severity.NOTE: "info"}
_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {":": "%3A", ",": "%2C"}


def render_github(result: Result, shown: Sequence[Finding]) -> str:
    """The worst come first, since only about ten are displayed."""
    return "".join(map(_command, sorted(shown, key=lambda each: -each.severity)))


def render_gitlab(result: Result, shown: Sequence[Finding]) -> str:
    issues = [
        {
            "description": inert(f"{each.message} {each.advice}".strip()),
            "check_name": each.check,
            "fingerprint": each.fingerprint,
            "severity": _GITLAB_LEVELS[each.severity],
            "location": {"path": each.place.path, "lines": {"begin": each.place.line}},
        }
        for each in shown
    ]
    return json_text(issues)


def _command(finding: Finding) -> str:
    place = finding.place
    properties = {
        "title": finding.check,
        "file": place.path,
        "line": place.line,
        "endLine": place.end_line,
    }
    if place.line == place.end_line:  # GitHub takes columns within one line only
        properties |= {"col": place.column, "endColumn": place.end_column}
    written = ",".join(
        f"{key}={_escaped(str(value), _IN_PROPERTY)}" for key, value in properties.items()
    )
    lines = [finding.message, finding.advice, finding.cite.url if finding.cite else ""]
    message = _escaped("\n".join(map(inert, filter(None, lines))), _IN_MESSAGE)
    return f"::{_GITHUB_LEVELS[finding.severity]} {written}::{message}\n"


def _escaped(text: str, table: dict[str, str]) -> str:
    return inert(text.translate(str.maketrans(table)))
