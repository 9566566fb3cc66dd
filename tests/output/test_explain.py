import pytest
import tomli
from support import ROOT

from auditor.checks import CHECK_NAMES

MANUAL = tomli.loads((ROOT / "rules/manual.toml").read_text())


@pytest.mark.parametrize("check", CHECK_NAMES)
@pytest.mark.parametrize("example", ["bad", "good"])
def test_the_examples_are_true(project, check, example):
    findings = project.write(MANUAL[check][example]).findings(allow_empty=True)
    levels = {str(each.severity) for each in findings if each.check == check}
    assert bool(levels) == (example == "bad")


def test_a_check_is_explained(project):
    output = project.run("explain", "stale-error-code").stdout
    assert all(part in output for part in ("Bad", "Good", "minor change 12"))


@pytest.mark.parametrize("code", ["-32004", "32004"])
def test_a_code_is_explained_for_each_revision_and_neighbour(project, code):
    output = project.run("explain", code).stdout
    assert all(part in output for part in ("-32022", "2025-06-18", "A2A", "unsupported operation"))


def test_an_unknown_topic_gets_a_suggestion(project):
    result = project.run("explain", "wrong-lanes")
    assert (result.exit_code, "`wrong-lane`" in result.stderr) == (2, True)


def test_the_reference_page_has_not_drifted(project):
    assert project.run("explain", "--all").stdout == (ROOT / "docs/checks.md").read_text()
