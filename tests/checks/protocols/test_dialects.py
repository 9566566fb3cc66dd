import re

import pytest
import tomli
from support import ROOT

import auditor

CASES = tomli.loads((ROOT / "tests/checks/protocols/dialects.toml").read_text())
SIGNS = {auditor.Severity.ERROR: "!", auditor.Severity.WARNING: "?"}


@pytest.mark.parametrize("name", CASES)
def test_findings_are_exactly_the_marked_ones(project, name):
    (project.root / "pyproject.toml").unlink()
    marked = [
        (path, number, mark)
        for path, text in CASES[name].items()
        for number, line in enumerate(text.split("\n"), 1)
        for mark in re.findall(r"(?<= )[!?][a-z]+-[a-z-]+", line)
    ]
    found = [
        (each.place.path, each.place.line, SIGNS[each.severity] + each.check)
        for each in project.write(CASES[name]).findings()
        if each.severity in SIGNS
    ]
    assert sorted(found) == sorted(marked)
