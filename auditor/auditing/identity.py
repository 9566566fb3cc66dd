"""Telling findings apart, and reshaping one for another project or for some of its places."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace

from auditor.base.finding import Finding, Place


def order(finding: Finding) -> tuple[str, int, int, str, str]:
    place = finding.place
    return place.path, place.line, place.column, finding.check, finding.message


def fingerprint(finding: Finding, path: str) -> str:
    """Stored baselines hold this, so what is hashed must never change."""
    own = finding._identity
    text = repr((finding.check, own.rule, path, list(own.owners), own.subject))
    return hashlib.sha256(
        (text + f"-{own.copy}" * bool(own.copy)).encode(errors="replace")
    ).hexdigest()[:20]


def numbered(findings: Iterable[Finding]) -> Iterator[Finding]:
    """A second copy of a fault gets a fingerprint of its own. A note never shifts a fault's."""
    seen: Counter[object] = Counter()
    for finding in sorted(findings, key=lambda each: (-each.severity, order(each))):
        key = finding.check, finding.place.path, finding._identity
        finding = replace(finding, _identity=replace(finding._identity, copy=seen[key]))
        seen[key] += 1
        yield replace(finding, fingerprint=fingerprint(finding, finding.place.path))


def moved(finding: Finding, path_of: Callable[[str], str]) -> Finding:
    def move(place: Place) -> Place:
        return replace(place, path=path_of(place.path))

    related, uses = tuple(map(move, finding.related)), tuple(map(move, finding._uses))
    return replace(finding, place=move(finding.place), related=related, _uses=uses)


def outside(
    finding: Finding, paths: Collection[str], *, is_accepted: bool = True
) -> Finding | None:
    """What is left of it without its uses in those files."""
    places = dict.fromkeys((finding.place, *finding._uses))
    left = [each for each in places if each.path not in paths]
    if len(left) in (0, len(places)):
        return finding if left else None
    first, *rest = left
    related = [each for each in finding.related if each not in places]
    if first != finding.place and not is_accepted:
        first = replace(first, message=finding.place.message)
    elif first != finding.place:
        related.insert(0, replace(finding.place, message="accepted here"))
        first = replace(first, message="this use is not accepted")
    return replace(finding, place=first, related=(*rest, *related), _uses=tuple(rest), _edits=())
