"""Applies the fixes that findings carry, and keeps only those that a second audit approves."""

import difflib
import io
import os
import re
import shutil
import tempfile
import tokenize
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from auditor.auditing.pipeline import Job, Outcome
from auditor.base.errors import AuditError
from auditor.base.finding import Edit, Finding, Severity
from auditor.base.source import Source


class Repair(Struct, frozen=True):
    before: Outcome
    after: Outcome
    files: Mapping[str, bytes]
    """The new content of each changed file."""
    count: int

    def diff(self) -> Iterator[bytes]:
        for path, data in sorted(self.files.items()):
            name = os.fsencode(self.before.job.target.display(path))
            old, new = (io.BytesIO(each).readlines() for each in (self._original(path), data))
            for line in difflib.diff_bytes(
                difflib.unified_diff, old, new, b"a/" + name, b"b/" + name
            ):
                yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"

    def write(self) -> None:
        root = self.before.job.target.project.root
        assert root  # no repair is planned for an archive
        paths = {name: (root / name).resolve() for name in self.files}
        try:
            for name, path in paths.items():
                if not path.is_relative_to(root) or path.read_bytes() != self._original(name):
                    raise AuditError(
                        f"nothing is fixed, since {name} has changed or lies elsewhere"
                    )
            for name, path in paths.items():
                with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                    draft = Path(scratch, "draft")
                    draft.write_bytes(self.files[name])
                    shutil.copymode(path, draft)
                    draft.replace(path)
        except OSError as error:
            raise AuditError(f"{name}: not fixed ({error.strerror})") from error

    def _original(self, path: str) -> bytes:
        return self.before.job.inventory.sources[path].data


def plan_repair(outcome: Outcome) -> Repair:
    """Nothing is written. All fixes are tried at once, and only then one by one."""
    if outcome.job.target.project.root is None:
        raise AuditError("an archive cannot be fixed; unpack it first")
    covers = outcome.job.target.covers
    fixable = [f for f in outcome.findings if f.fixable and all(covers(e.path) for e in f._edits)]
    port = [each for each in fixable if each._together]
    groups = [[each] for each in fixable if not each._together]
    groups += [port] * bool(port and len(port) == port[0]._together)
    best = Repair(outcome, outcome, {}, 0)
    if not groups:
        return best
    unfiltered = outcome.job.run(use_baseline=False) if outcome.baselined else outcome
    if whole := _attempt(outcome, unfiltered, [f for group in groups for f in group]):
        return whole
    approved: list[Finding] = []
    for group in groups:
        if repair := _attempt(outcome, unfiltered, approved + group):
            best, approved = repair, approved + group
    return best


def _attempt(before: Outcome, unfiltered: Outcome, findings: Sequence[Finding]) -> Repair | None:
    job, edits = before.job, sorted({edit for each in findings for edit in each._edits})
    files = {}
    for path in {edit.path for edit in edits}:
        data = _spliced(job.inventory.sources[path], [each for each in edits if each.path == path])
        if data is None:
            return None
        files[path] = data
    project = job.target.project
    readers = project.readers | {path: partial(bytes, data) for path, data in files.items()}
    again = Job(
        replace(job.target, project=replace(project, readers=readers)), job.settings, job.trees
    )
    after = again.run(use_baseline=False)
    is_parsed = len(after.facts.modules.load(again.inventory.sources[p] for p in files)) == len(
        files
    )
    tests = job.inventory.tests
    expected = _tally(unfiltered.findings, tests) - _tally(findings, tests)
    if not is_parsed or _tally(after.findings, tests) - expected:
        return None
    return Repair(before, again.run() if job.settings.baseline else after, files, len(findings))


def _tally(findings: Sequence[Finding], tests: frozenset[str]) -> Counter[tuple[str, str, str]]:
    """The faults of production code. A fix may rightly show up a test, which it must not edit."""
    return Counter(
        (each.check, each.rule, each.place.path)
        for each in findings
        if each.severity > Severity.NOTE
        and each.place.path not in tests
        and each.check != "tautological-test"
    )


def _spliced(source: Source, edits: Sequence[Edit]) -> bytes | None:
    """None where the edits overlap, or where other bytes would not survive."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(source.data).readline)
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
