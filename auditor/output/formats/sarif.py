"""SARIF 2.1.0, as GitHub code scanning takes it."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from auditor.base.finding import Finding, Place, Result
from auditor.base.version import VERSION
from auditor.base.words import inert
from auditor.output.formats.plain import json_text
from auditor.spec.manual import Page, load_manual

_MOST_RESULTS = 25_000
_MOST_RELATED = 99
_MOST_LINKED = 10


def render_sarif(result: Result, shown: Sequence[Finding]) -> str:
    manual = load_manual()
    kept = sorted(shown, key=lambda each: -each.severity)[:_MOST_RESULTS]
    notices = []
    if left_out := len(shown) - len(kept):
        text = f"{left_out} findings of the lowest severity are left out, to stay within the limit."
        notices.append({"level": "warning", "message": {"text": text}})
    run = {
        "tool": {
            "driver": {
                "name": "spec-auditor",
                "version": VERSION,
                "rules": [_rule(name, page) for name, page in manual.items()],
            }
        },
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notices}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, list(manual).index(each.check)) for each in kept],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json_text({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _rule(name: str, page: Page) -> dict[str, object]:
    return {
        "id": name,
        "shortDescription": {"text": page.summary},
        "fullDescription": {"text": page.why[:1024]},
        "help": {"text": f"{page.summary}\n\n{page.why}", "markdown": page.markdown()},
        "defaultConfiguration": {"level": page.severity},
        "properties": {"precision": "high"},
    }


def _result(finding: Finding, rule_index: int) -> dict[str, object]:
    cite = f"See {finding.cite.title}." if finding.cite else ""
    related = list(enumerate(finding.related[:_MOST_RELATED], 1))
    # Code scanning shows a related place only where the message links to it.
    links = (
        f"[{_escaped(f'{p.path}:{p.line}')}]({number})" for number, p in related[:_MOST_LINKED]
    )
    text = _escaped(" ".join(filter(None, (finding.message, finding.advice, cite))))
    return {
        "ruleId": finding.check,
        "ruleIndex": rule_index,
        "level": str(finding.severity),
        "message": {"text": f"{text} Related: {', '.join(links)}." if related else text},
        "locations": [_location(finding.place)],
        "relatedLocations": [
            {"id": number, **_location(place), "message": {"text": _escaped(place.message)}}
            for number, place in related
        ],
        # GitHub's own `primaryLocationLineHash` is left for `upload-sarif` to work out.
        "partialFingerprints": {"specAuditor/v1": finding.fingerprint},
        "properties": {"protocol": finding.protocol},
    }


def _escaped(text: str) -> str:
    """In SARIF, square brackets make a link, and braces a placeholder."""
    return re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[][\\]", r"\\\g<0>", inert(text)))


def _location(place: Place) -> dict[str, object]:
    # An alert shows on a pull request only if all its lines are in the diff, so one line is given.
    end = place.end_column if place.end_line == place.line else len(place.excerpt) + 1
    region = {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.line,
        "endColumn": end,
    }
    artifact = {"uri": quote(place.path, errors="surrogateescape"), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}
