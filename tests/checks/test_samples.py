"""Each sample marks its findings with `expect: check` in a comment, and any other finding fails.

A note is marked `check=note`. Notes are compared only for checks that the sample marks so.
"""

import re

import pytest
from support import SAMPLES

import auditor

MARKED = (".py", ".toml", ".yaml", ".ts", ".js")
MANIFESTS = sorted([*SAMPLES.glob("*/pyproject.toml"), *SAMPLES.glob("*/package.json")])


def marks(sample):
    for path in (each for each in sample.rglob("*") if each.suffix in MARKED):
        for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
            for names in re.findall(r"(?:#|//) expect: (.*)", line):
                for name in names.split(", "):
                    yield path.relative_to(sample).as_posix(), number, name


@pytest.mark.parametrize("sample", MANIFESTS, ids=lambda p: p.parent.name)
def test_findings_are_exactly_the_marked_ones(sample, monkeypatch):
    monkeypatch.chdir(sample.parent)
    expected = sorted(marks(sample.parent))
    marked = {name for _, _, name in expected}
    found = []
    for finding in auditor.audit().findings:
        is_note = finding.severity is auditor.Severity.NOTE
        name = f"{finding.check}=note" if is_note else finding.check
        if not is_note or name in marked:
            found.append((finding.place.path, finding.place.line, name))
    assert sorted(found) == expected
