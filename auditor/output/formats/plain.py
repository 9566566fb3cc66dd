"""A line of audited text, cut to fit and made harmless to show."""

from auditor.base.finding import Place
from auditor.base.words import inert

_EXCERPT_WIDTH = 140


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
