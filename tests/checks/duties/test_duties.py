"""Each duty of a server, a client or a proxy, kept and broken in several styles."""

import re

import pytest
from variants import FAULTS, PROGRAMS, reported, source, table

CURES = table("cures")
SPELLINGS = table("spellings")
HEAD = SPELLINGS.pop("head")


def pairs(tables):
    return [(name, each) for name in tables for each in tables[name] if each != "reports"]


@pytest.mark.parametrize("program", PROGRAMS)
def test_a_correct_program_is_clean(project, program):
    assert reported(project, source(program)) == set()


@pytest.mark.parametrize(("fault", "program"), pairs(FAULTS))
def test_a_fault_is_reported_under_its_rule_alone(project, fault, program):
    [name] = reported(project, source(program, FAULTS[fault][program]))
    assert FAULTS[fault]["reports"] in (name, name.partition(":")[0])


@pytest.mark.parametrize(("cure", "program"), pairs(CURES))
def test_another_way_to_be_right_is_clean(project, cure, program):
    assert reported(project, source(program, CURES[cure][program])) == set()


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_cure_takes_away_just_its_finding(project, name):
    text = HEAD + SPELLINGS[name]["source"]
    wrong, right = (reported(project, re.sub("«(.*?)¦(.*?)»", s, text)) for s in (r"\1", r"\2"))
    assert wrong - right == {SPELLINGS[name]["reports"]}
    assert right <= wrong


def test_what_an_sdk_may_do_is_only_a_note(project):
    edits = FAULTS["method-header-unchecked"]["starlette_server"]
    project.write({"app.py": source("starlette_server", edits)})
    [finding] = project.findings("missing-requirement")
    assert (finding.rule, finding.severity.name) == ("method-header-check", "NOTE")


def test_a_bad_value_that_only_a_test_passes_is_no_fault(project):
    helper = HEAD + "def hints(scope):\n    return {'ttlMs': 5, 'cacheScope': scope}"
    test = "from app import hints\n\ndef test_hints():\n    assert hints('any')"
    project.write({"app.py": helper, "tests/test_app.py": test})
    assert project.found("invalid-wire-value") == []


def test_a_key_counts_only_in_a_file_that_shows_the_protocol(project):
    metrics = "def is_series(data):\n    return data['resultType'] == 'matrix'\n"
    project.write({"app.py": f"import metrics\n{HEAD}", "metrics.py": metrics})
    assert project.found("invalid-wire-value") == []
    [finding] = project.write({"app.py": metrics + HEAD}).findings("invalid-wire-value")
    assert (finding.place.path, finding.severity.name) == ("app.py", "WARNING")
