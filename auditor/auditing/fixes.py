"""Applies the fixes that findings carry, and keeps only those that a second audit approves."""

import difflib
import io
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from auditor.auditing.survey import Outcome, Survey
from auditor.base.errors import AuditError
from auditor.base.finding import Edit, Finding, Severity
from auditor.base.source import Source

_Fault = tuple[str, str, str]


class Repair(Struct, frozen=True):
    before: Survey
    after: Survey
    files: Mapping[str, bytes]
    """The new content of each changed file."""
    count: int

    def diff(self) -> Iterator[bytes]:
        for path, data in sorted(self.files.items()):
            name = os.fsencode(self.before.target.display(path))
            old, new = (io.BytesIO(each).readlines() for each in (self.original(path), data))
            for line in difflib.diff_bytes(
                difflib.unified_diff, old, new, b"a/" + name, b"b/" + name
            ):
                yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"

    def original(self, path: str) -> bytes:
        return self.before.sources[path].data


def write_repairs(repairs: Sequence[Repair]) -> None:
    """All files or none. Each is written in place, which keeps its owner, mode and hard links."""
    changes = [change for repair in repairs for change in _changes(repair)]
    for done, (name, path, _, new) in enumerate(changes, 1):
        try:
            _overwrite(path, new)
        except OSError as error:
            for _, written, old, _ in changes[:done]:
                with suppress(OSError):
                    _overwrite(written, old)
            raise AuditError(f"nothing is fixed, since {name}: {error.strerror}") from error


def _changes(repair: Repair) -> Iterator[tuple[str, Path, bytes, bytes]]:
    target = repair.before.target
    assert target.files.root  # no repair is planned for an archive
    for path, new in sorted(repair.files.items()):
        name, real = target.display(path), (target.files.root / path).resolve()
        old = repair.original(path)
        if not real.is_relative_to(target.files.root) or target.files.read(path) != old:
            raise AuditError(f"nothing is fixed, since {name} has changed or lies elsewhere")
        yield name, real, old, new


def _overwrite(path: Path, data: bytes) -> None:
    """The file is cut only afterwards, so that on a full disk the old content still fits."""
    with path.open("r+b") as file:
        file.write(data)
        file.truncate()


def plan_repair(survey: Survey, outcomes: Sequence[Outcome]) -> Repair:
    """Nothing is written. All fixes are tried at once, and what fails is tried in parts."""
    if survey.target.files.root is None:
        raise AuditError("an archive cannot be fixed; unpack it first")
    if survey.installed and not any(job.is_editable for job in survey.jobs):
        raise AuditError("an installed package cannot be fixed; fix its source, or upgrade it")
    groups = [group for each in outcomes if each.job.is_editable for group in _groups(each)]
    best, faults = Repair(survey, survey, {}, 0), _faults(survey) if groups else Counter()
    approved: list[Finding] = []
    pending = [groups] if groups else []
    while pending:
        batch = pending.pop()
        fixes = [each for group in batch for each in group]
        if repair := _attempt(survey, faults, approved + fixes):
            best, approved = repair, approved + fixes
        elif len(batch) > 1:
            pending += reversed(_split(batch))
    return best


def _split(batch: list[list[Finding]]) -> list[list[list[Finding]]]:
    """By their kind, since a fix seldom fails for its place alone; within one kind, in halves."""
    kinds = defaultdict(list)
    for group in batch:
        kinds[group[0].check, group[0].rule].append(group)
    middle = len(batch) // 2
    return list(kinds.values()) if len(kinds) > 1 else [batch[:middle], batch[middle:]]


def _groups(outcome: Outcome) -> list[list[Finding]]:
    """The fixes that go together, with paths from the root of the set of files."""
    job = outcome.job
    fixable = [
        replace(
            each,
            place=replace(each.place, path=job.whole(each.place.path)),
            _edits=tuple(replace(edit, path=job.whole(edit.path)) for edit in each._edits),
        )
        for each in outcome.findings
        if each.fixable and all(job.covers(edit.path) for edit in each._edits)
    ]
    port = [each for each in fixable if each._together]
    groups = [[each] for each in fixable if not each._together]
    return groups + [port] * bool(port and len(port) == port[0]._together)


def _attempt(before: Survey, faults: Counter[_Fault], findings: Sequence[Finding]) -> Repair | None:
    edits, sources, files = defaultdict(list), before.sources, {}
    for edit in sorted({edit for each in findings for edit in each._edits}):
        edits[edit.path].append(edit)
    for path, own in edits.items():
        if (data := _spliced(sources[path], own)) is None:
            return None
        files[path] = data
    after = before.with_files(files)
    for job in after.jobs:
        changed = [each for path, each in job.inventory.sources.items() if job.whole(path) in files]
        if len(job.modules.load(changed)) < len(changed):
            return None
    mended = Counter(_fault(f, f.place.path) for f in findings if f.severity > Severity.NOTE)
    return (
        None if _faults(after) - (faults - mended) else Repair(before, after, files, len(findings))
    )


def _faults(survey: Survey) -> Counter[_Fault]:
    """Those of production code. A fix may rightly show up a test, which it must not edit."""
    return Counter(
        _fault(each, outcome.job.whole(each.place.path))
        for outcome in survey.run(use_baseline=False)
        for each in outcome.findings
        if each.severity > Severity.NOTE
        and each.place.path not in outcome.job.inventory.tests
        and each.check != "tautological-test"
    )


def _fault(finding: Finding, path: str) -> _Fault:
    return finding.check, finding.rule, path


def _spliced(source: Source, edits: Sequence[Edit]) -> bytes | None:
    """None where the edits overlap, or where other bytes would not survive."""
    encoding = source.encoding
    text = source.data.decode(encoding)
    if text.encode(encoding) != source.data:
        return None
    line_starts = [0, *(each.end() for each in re.finditer(r"\r\n?|\n", text))]
    limit = len(text)
    for edit in reversed(edits):
        start, end = (
            line_starts[line - 1] + column - 1
            for line, column in map(source.position, (edit.start, edit.end))
        )
        if end > limit or "\n" in edit.text:
            return None
        text, limit = text[:start] + edit.text + text[end:], start
    return text.encode(encoding)
