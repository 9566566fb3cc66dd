"""Plain lines: a finding in one, and audited text that is cut to fit and harmless to show."""

import json
from collections.abc import Sequence

from auditor.base.finding import Finding, Place, Result
from auditor.base.words import inert

_EXCERPT_WIDTH = 140


def render_concise(result: Result, shown: Sequence[Finding]) -> str:
    lines = (
        f"{f.place.path}:{f.place.line}:{f.place.column}: {f.severity}[{f.check}] {f.message}"
        for f in shown
    )
    return "".join(f"{inert(each)}\n" for each in lines)


def json_text(document: object) -> str:
    """With no `##[`, which a CI runner would take for a command."""
    return json.dumps(document, indent=2).replace("##", "#\\u0023") + "\n"


def excerpt_parts(place: Place) -> tuple[str, str, str]:
    """The first line before, inside and after the span: unindented, and cut to fit a screen."""
    line, start = place.excerpt, place.column - 1
    end = place.end_column - 1 if place.end_line == place.line else len(line)
    before, marked, after = line[:start].lstrip(), line[start:end], line[end:].rstrip()
    if len(before) + len(marked) + len(after) > _EXCERPT_WIDTH:
        side = _EXCERPT_WIDTH // 3
        before = f"...{before[-side:]}" if len(before) > side else before
        if len(marked) > 2 * side:
            marked, after = f"{marked[: 2 * side]}...", ""
        after = f"{after[:side]}..." if len(after) > side else after
    before, marked, after = (inert(part.replace("\t", " ")) for part in (before, marked, after))
    return before, marked, after
