"""Findings that a team has accepted for now, in a file that diffs well."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

import msgspec

from auditor.auditing.identity import fingerprint, outside
from auditor.auditing.job import Job
from auditor.base.errors import AuditError
from auditor.base.finding import Finding
from auditor.base.revisions import DEFAULT_PROTOCOL
from auditor.base.source import is_below, joined, seen_from
from auditor.base.toml import convert, read_json
from auditor.workspace.discovery.targets import PROJECT_MARKERS, holds


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    path: str
    check: str
    rule: str
    fingerprint: str
    subject: str = ""
    files: tuple[str, ...] = ()
    """Those whose uses are accepted. An entry without them accepts every use."""
    protocol: str = ""
    """Empty for the default one, and in a file from before there were several."""


class _Baseline(msgspec.Struct):
    format: Literal[1]
    findings: tuple[Entry, ...]


def read_baseline(path: Path) -> tuple[Entry, ...]:
    document = read_json(path)
    found = document.get("format") if isinstance(document, dict) else None
    if isinstance(found, int) and found > 1:
        raise AuditError(f"{path}: baseline format {found} needs a later spec-auditor")
    return convert(document, _Baseline, str(path)).findings


def baseline_text(entries: Iterable[Entry]) -> str:
    document = _Baseline(1, tuple(sorted(entries, key=msgspec.structs.astuple)))
    return json.dumps(msgspec.to_builtins(document), indent=2) + "\n"


class Baseline:
    """One file, as one project sees it."""

    def __init__(self, file: Path, entries: Sequence[Entry], job: Job) -> None:
        self._entries, self._job = entries, job
        folder, home = job.root, job.project.home
        holding = (each for each in (home, *home.parents) if file.resolve().is_relative_to(each))
        above = (each for each in holding if each == home or holds(each, PROJECT_MARKERS))
        self._base = next(above, home) if job.target.files.root else home
        self._prefix = "/".join(folder.relative_to(self._base).parts)
        # An entry without `files` counts from whichever project its writer was run on.
        self._older_prefixes = {"", self._prefix, "/".join(folder.relative_to(home).parts)}
        self._by_rule: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        self._by_fingerprint: dict[str, list[Entry]] = defaultdict(list)
        for each in entries:
            self._by_rule[each.check, each.rule].append(each)
            self._by_fingerprint[each.fingerprint].append(each)

    def entry_of(self, finding: Finding) -> Entry:
        path, *others = (joined(self._prefix, p.path) for p in (finding.place, *finding._uses))
        subject = finding._identity.subject if finding._is_repeated else ""
        files = tuple(sorted({path, *others}))
        protocol = "" if finding.protocol == DEFAULT_PROTOCOL else finding.protocol
        mark = fingerprint(finding, path)
        return Entry(path, finding.check, finding.rule, mark, subject, files, protocol)

    def matches(self, finding: Finding) -> set[Entry]:
        own = self.entry_of(finding)
        found = set(self._by_fingerprint[own.fingerprint])
        for prefix in self._older_prefixes:
            older = fingerprint(finding, joined(prefix, finding.place.path))
            found.update(each for each in self._by_fingerprint[older] if not each.files)
        for each in self._by_rule[own.check, own.rule] if own.subject else ():
            if each.subject == own.subject and not set(each.files).isdisjoint(own.files):
                found.add(each)
            elif not each.files and not is_below(each.path, self._prefix):
                found.add(each)  # it stood for the uses in all the projects below
        return found

    def remainder(self, finding: Finding) -> Finding | None:
        """What of it is not accepted."""
        entries = self.matches(finding)
        if not all(each.files for each in entries):
            return None
        return outside(
            finding, {seen_from(self._prefix, p) for each in entries for p in each.files}
        )

    def judged(self) -> set[Entry]:
        """Those whose fault this run would find again, if it is still there."""
        job = self._job
        named = [(job.target.files.root or Path()) / each for each in job.target.named]
        chosen = {each.protocol for each in job.choice.chosen}
        return {
            each
            for each in self._entries
            if (each.protocol or job.choice.unnamed) in chosen
            if is_below(each.path, self._prefix) and job.selection.has(each.check, each.rule)
            if any(map((self._base / each.path).is_relative_to, named))
        }
