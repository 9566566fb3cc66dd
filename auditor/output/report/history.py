"""When wire values, fixtures and negotiation were written, against the specification's dates."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path

from msgspec import Struct, field

from auditor.base.finding import Finding, Place
from auditor.base.source import Source
from auditor.output.report.blame import Blame, NoHistoryError
from auditor.output.report.values import ValueRow
from auditor.spec.model import Spec

KINDS = ("wire value", "negotiation", "fixture")
_WEEK = timedelta(days=7)
_MARGIN = timedelta(days=30)


class Dated(Struct, frozen=True):
    kind: str
    what: str
    place: Place
    day: date | None
    """None while it is not committed."""
    is_unknown: bool = False


class History(Struct, frozen=True):
    absent: str = ""
    """Why there is none."""
    milestones: Sequence[tuple[date, str]] = ()
    lines: Sequence[Dated] = ()
    provisional: Sequence[Dated] = ()
    """The literals written while the revision was a draft, those of unknown meaning first."""
    one_week: Mapping[str, tuple[date, date]] = field(default_factory=dict)
    """The behaviours whose fixtures were all written in a single week before the final."""

    def period(self, day: date | None) -> str:
        if day is None or not self.milestones:
            return ""
        passed = [name for start, name in self.milestones if start <= day]
        return f"after the {passed[-1]}" if passed else f"before the {self.milestones[0][1]}"

    def tally(self) -> dict[str, list[int]]:
        """For each period, how many lines of each kind were written in it."""
        counts = Counter((self.period(each.day), each.kind) for each in self.lines)
        starts = [date.min, *(day for day, _ in self.milestones)]
        return {
            f"{self.period(day).capitalize()}{f', from {day}' * (day > date.min)}": [
                counts[self.period(day), kind] for kind in KINDS
            ]
            for day in starts
        }

    def position(self, day: date) -> float:
        """Along the timeline, in percent. Days far outside the draft's time gather at the ends."""
        first, last = self.milestones[0][0] - _MARGIN, self.milestones[-1][0] + _MARGIN
        return round(min(max((day - first) / (last - first), 0.01), 0.99) * 100, 1)


def read_history(
    root: Path | None,
    sources: Mapping[str, Source],
    rows: Sequence[ValueRow],
    branches: Sequence[Finding],
    spec: Spec,
) -> History:
    def dated(kind: str, what: str, place: Place, is_unknown: bool = False) -> Dated:
        return Dated(kind, what, place, blame.written(sources[place.path], place.line), is_unknown)

    values, negotiation, fixture = KINDS
    try:
        blame = Blame(root)
        literals = [
            dated(values, _title(r), place, r.is_unknown) for r in rows for place in r.literals
        ]
        fixtures = {_title(r): [dated(fixture, _title(r), place) for place in r.pins] for r in rows}
        decisions = [dated(negotiation, each.check, each.place) for each in branches]
    except NoHistoryError as error:
        return History(absent=str(error))
    milestones, final = _milestones(spec), spec.timeline.final or date.min
    starts = [each.since for error in spec.errors.values() for each in error.was]
    opened = min(filter(None, [spec.timeline.draft, *starts]), default=final)
    in_window = (each for each in literals if each.day and opened <= each.day < final)
    one_week = {}
    for what, held in fixtures.items():
        days = sorted(each.day or date.max for each in held)
        if days and days[-1] < final and days[-1] - days[0] <= _WEEK:
            one_week[what] = days[0], days[-1]
    lines = [*literals, *decisions, *(each for held in fixtures.values() for each in held)]
    return History(
        milestones=milestones,
        lines=sorted(lines, key=lambda each: (each.day or date.max, each.place)),
        provisional=sorted(in_window, key=lambda each: (not each.is_unknown, each.day, each.place)),
        one_week=one_week,
    )


def _title(row: ValueRow) -> str:
    return f"{row.value} ({row.meaning})"


def _milestones(spec: Spec) -> list[tuple[date, str]]:
    moves = [each.until for error in spec.errors.values() for each in error.was if each.is_draft]
    named = {
        "draft": spec.timeline.draft,
        "release candidate": spec.timeline.candidate,
        "renumbering": max(filter(None, moves), default=None),
        "final": spec.timeline.final,
    }
    return sorted((day, name) for name, day in named.items() if day)
