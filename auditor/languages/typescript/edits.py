"""The text edits for an intended change. There are none where the spelling is not the plain one."""

from auditor.base.finding import Edit
from auditor.base.source import Source
from auditor.syntax.language import Change


def spell(change: Change, source: Source) -> list[Edit]:
    return []
