#!/usr/bin/env python3
"""Score `spec-auditor check` against labelled releases of real projects.

The labels are model-labelled. Needs `pip install pypi-simple`.
Releases are downloaded once, unpacked, and never run. A `github:OWNER/NAME@COMMIT` case is taken
from the clone `$SPEC_AUDITOR_CLONES/OWNER+NAME/repo`.
Exits 1 when a threshold is missed, and prints the headline figures last.
"""

import argparse
import csv
import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import mean

TREES = Path.home() / ".cache" / "spec-auditor-corpus"
CODE_CHECKS = frozenset({"stale-error-code", "reserved-error-code", "stale-fixture"})


@dataclass(frozen=True)
class Case:
    name: str
    source: str
    era: str


@dataclass(frozen=True)
class Finding:
    """An error or warning. The first place is the primary one."""

    check: str
    message: str
    places: tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Label:
    case: str
    path: str
    first: int
    last: int
    expect: str
    why: str

    @property
    def is_clean(self) -> bool:
        return self.expect.startswith("clean:")

    @property
    def checks(self) -> frozenset[str]:
        name = self.expect.removeprefix("clean:")
        return CODE_CHECKS if name == "codes" else frozenset({name})

    def is_hit_by(self, finding: Finding) -> bool:
        """A fault may be named by any place of a finding; a clean span only by its primary one.

        A tautology finding lists every test that leans on the constant, so all its places accuse.
        """
        if self.expect != "unsure" and finding.check not in self.checks | {"*"}:
            return False
        only_primary = self.is_clean and finding.check != "tautological-test"
        places = finding.places[:1] if only_primary else finding.places
        return any(path == self.path and self.first <= line <= self.last for path, line in places)


@dataclass
class Score:
    found: dict[tuple[str, str], list[bool]] = field(default_factory=lambda: defaultdict(list))
    clean: int = 0
    misses: list[Label] = field(default_factory=list)
    false_alarms: list[Label] = field(default_factory=list)
    foreign: list[tuple[str, Finding]] = field(default_factory=list)
    unlabelled: list[tuple[str, Finding]] = field(default_factory=list)

    @property
    def recall(self) -> float:
        """Each (case, check) pair weighs the same, however many labels it has."""
        return mean(mean(hits) for hits in self.found.values()) if self.found else 1.0

    @property
    def false_alarm_rate(self) -> float:
        return len(self.false_alarms) / self.clean if self.clean else 0.0

    def add(self, case: Case, labels: list[Label], findings: list[Finding]) -> None:
        for label in labels:
            hit = any(label.is_hit_by(finding) for finding in findings)
            if label.is_clean:
                self.clean += 1
                if hit:
                    self.false_alarms.append(label)
            elif label.expect != "unsure":
                self.found[case.name, label.expect].append(hit)
                if not hit:
                    self.misses.append(label)
        for finding in findings:
            if case.era == "other":
                self.foreign.append((case.name, finding))
            elif not any(label.is_hit_by(finding) for label in labels):
                self.unlabelled.append((case.name, finding))

    def headline(self) -> str:
        return (
            f"recall {self.recall:.0%} over {len(self.found)} faults; "
            f"false alarms {len(self.false_alarms)}/{self.clean} ({self.false_alarm_rate:.1%}); "
            f"on other protocols {len(self.foreign)}; unlabelled {len(self.unlabelled)}"
        )


def read_rows(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def read_corpus(folder: Path) -> tuple[list[Case], list[Label]]:
    cases = [Case(*row) for row in read_rows(folder / "cases.tsv")]
    labels = [
        Label(case, path, int(first), int(last), expect, why)
        for case, path, first, last, expect, why in read_rows(folder / "labels.tsv")
    ]
    return cases, labels


def download(source: str, folder: Path) -> Path:
    """Download the archive that `pypi:NAME==VERSION:KIND` or `npm:NAME@VERSION` names."""
    registry, _, release = source.partition(":")
    if registry == "npm":
        subprocess.run(
            ["npm", "pack", "--silent", release], cwd=folder, check=True, capture_output=True
        )
        return next(folder.glob("*.tgz"))
    from pypi_simple import PyPISimple

    _, requirement, kind = source.split(":")
    name, version = requirement.split("==")
    with PyPISimple() as index:
        package = next(
            package
            for package in index.get_project_page(name).packages
            if package.version == version and package.package_type == kind
        )
        index.download_package(package, folder / package.filename)
    return folder / package.filename


def unpack(archive: Path, folder: Path) -> Path:
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            wheel.extractall(folder)
        return folder
    with tarfile.open(archive) as sdist:
        sdist.extractall(folder, [each for each in sdist if each.isfile()], filter="data")
    (top,) = folder.iterdir()
    return top


def check_out(source: str, folder: Path) -> Path:
    """Of a partial clone, the files that it has."""
    repository, commit = source.removeprefix("github:").split("@")
    clone = Path(os.environ.get("SPEC_AUDITOR_CLONES", "."), repository.replace("/", "+"), "repo")
    if not clone.is_dir():
        sys.exit(f"clone {repository} to {clone}, or set SPEC_AUDITOR_CLONES")
    folder.mkdir()
    git = ["git", "-C", str(clone), "--work-tree", str(folder)]
    index = os.environ | {"GIT_INDEX_FILE": f"{folder}.index"}
    subprocess.run([*git, "read-tree", commit], env=index, check=True)
    subprocess.run([*git, "checkout-index", "--all"], env=index, capture_output=True, check=False)
    return folder


def tree_of(case: Case) -> Path:
    tree = TREES / case.name
    if not tree.exists():
        TREES.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=TREES) as scratch:
            top = Path(scratch, "unpacked")
            if case.source.startswith("github:"):
                shutil.move(check_out(case.source, top), tree)
            else:
                shutil.move(unpack(download(case.source, Path(scratch)), top), tree)
    return tree


def run_auditor(command: str, protocol: str, tree: Path) -> list[Finding]:
    argv = [*shlex.split(command), "check", ".", "--format", "json", "--allow-empty"]
    done = subprocess.run(argv, cwd=tree, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(f"{tree.name}: exit {done.returncode}: {done.stderr.strip()[-300:]}")
    return [
        Finding(
            found["check"],
            found["message"],
            tuple((place["path"], place["line"]) for place in [found, *found["related"]]),
        )
        for found in json.loads(done.stdout)["findings"]
        if found["severity"] != "note" and found.get("protocol", "mcp") == protocol
    ]


def score(
    cases: Iterable[Case],
    labels: list[Label],
    audit: Callable[[Path], list[Finding]],
    checks: frozenset[str] = frozenset(),
) -> Score:
    """Score `audit` on the cases; `checks`, when given, limits both labels and findings."""
    if checks:
        labels = [label for label in labels if label.expect == "unsure" or label.checks & checks]
    total = Score()
    for case in cases:
        findings = [found for found in audit(tree_of(case)) if not checks or found.check in checks]
        total.add(case, [label for label in labels if label.case == case.name], findings)
    return total


def print_details(total: Score) -> None:
    for title, labels in (("MISS", total.misses), ("FALSE ALARM", total.false_alarms)):
        for label in labels:
            print(f"{title} {label.case}/{label.path}:{label.first} {label.expect}: {label.why}")
    for title, findings in (("OTHER PROTOCOL", total.foreign), ("UNLABELLED", total.unlabelled)):
        for case, finding in findings:
            path, line = finding.places[0]
            print(f"{title} {case}/{path}:{line} {finding.check}: {finding.message}")


def print_table(total: Score) -> None:
    unlabelled = Counter(finding.check for _, finding in total.unlabelled)
    print(f"{'check':<24}{'labels found':>14}{'unlabelled':>12}")
    for check in sorted({check for _, check in total.found} | set(unlabelled)):
        hits = [hit for (_, name), hits in total.found.items() if name == check for hit in hits]
        print(f"{check:<24}{f'{sum(hits)}/{len(hits)}':>14}{unlabelled[check]:>12}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help="only cases whose name starts with one of these")
    parser.add_argument("--corpus", type=Path, default=Path(__file__).parent)
    parser.add_argument("--command", default="spec-auditor")
    parser.add_argument("--protocol", default="mcp", help="whose findings count")
    parser.add_argument("--checks", default="", help="comma-separated; default: all")
    parser.add_argument("--min-recall", type=float, default=0.90)
    parser.add_argument("--max-false-alarms", type=float, default=0.01)
    parser.add_argument("--max-unlabelled", type=float, default=10, help="a tree, on average")
    parser.add_argument("--details", action="store_true", help="list every disagreement")
    args = parser.parse_args()

    cases, labels = read_corpus(args.corpus)
    cases = [case for case in cases if case.name.startswith(tuple(args.cases) or "")]
    if not cases:
        parser.error("no such case")
    checks = frozenset(filter(None, args.checks.split(",")))
    total = score(cases, labels, partial(run_auditor, args.command, args.protocol), checks)
    if args.details:
        print_details(total)
    print_table(total)
    print(total.headline())
    holds = total.recall >= args.min_recall and total.false_alarm_rate <= args.max_false_alarms
    quiet = not total.foreign and len(total.unlabelled) <= args.max_unlabelled * len(cases)
    return 0 if holds and quiet else 1


if __name__ == "__main__":
    sys.exit(main())
