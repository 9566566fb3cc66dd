from collections.abc import Iterator

from auditor.base.finding import Place, Severity
from auditor.checks.report import Report, undecided
from auditor.facts import Facts
from auditor.facts.context import TOO_LONG, Doubt
from auditor.spec.model import Spec


def unreadable_file(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A file that may matter could not be analysed."""
    for file in facts.unreadable:
        yield Report(
            at=Place(path=file.path, line=file.line, column=1, end_line=file.line, end_column=1),
            # A fixture is often malformed on purpose.
            severity=Severity.WARNING if file.is_code else Severity.NOTE,
            message=f"This file was not audited: {file.cause}.",
            advice="Repair the file, or exclude it.",
            is_aside=True,
        )
    for place in facts.damaged:
        yield Report(
            at=place,
            severity=Severity.NOTE,
            message="The parser found a syntax error here, so this part was read only in pieces.",
            advice="Check this by hand.",
            is_undecided=True,
        )
    for node in dict.fromkeys(facts.graph.abandoned):
        yield undecided(Doubt(node, "What this value is", TOO_LONG))
