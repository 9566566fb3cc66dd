"""The lines that end a text report: what was judged, and what could not be decided."""

import pytest
from support import STALE

RELEASED = "def is_unsupported_version(error):\n    return error.code == -32022\n"
UNEXPLAINED = "def first(error):\n    return error.code == -32004\n"
TIMEOUT = "REQUEST_TIMEOUT = -32001\n"
OPEN_RESULT = """
    import elsewhere

    def discover():
        return {"supportedVersions": ["2026-07-28"], "capabilities": {}, **elsewhere.extra()}
"""


def lines(project, *arguments):
    return project.run("check", *arguments).stdout.splitlines()


@pytest.mark.parametrize(
    ("speaks", "era"),
    [
        ('["2025-11-25"]', "legacy-only"),
        ('["2026-07-28"]', "modern-only"),
        ('["2025-11-25", "2026-07-28"]', "dual-era"),
    ],
)
def test_an_all_clear_is_one_line_with_the_files_the_revision_and_the_era(project, speaks, era):
    project.configure(f"speaks = {speaks}").write({"app.py": "", "other.py": ""})
    assert lines(project) == [
        f"No findings in 2 Python files, against MCP 2026-07-28, judged as a {era} project."
    ]


def test_an_all_clear_says_when_the_protocol_was_not_seen(project):
    project.write({"pyproject.toml": '[project]\nname = "app"\n', "app.py": ""})
    assert lines(project, "--revision", "2025-11-25") == [
        "No findings in 1 Python file, against MCP 2025-11-25, "
        "with no sign of the protocol in production code."
    ]


def test_findings_come_with_the_evidence_for_the_era(project):
    project.write({"app.py": STALE})
    assert lines(project)[-2:] == [
        "1 error in 1 Python file, against MCP 2026-07-28.",
        "Era: dual (pyproject.toml requires mcp>=2).",
    ]


@pytest.mark.parametrize("code", [RELEASED, STALE], ids=["all clear", "with an error"])
def test_hidden_undecided_places_are_counted_with_the_way_to_list_them(project, code):
    project.write({"app.py": code, "a.py": UNEXPLAINED, "b.py": OPEN_RESULT, "c.py": TIMEOUT})
    assert (
        "Undecided: 2 places to check by hand "
        '(--min-severity note lists them, with "status: undecided").'
    ) in lines(project)
    assert project.json()["undecided"] == 2


def test_undecided_places_stand_out_from_other_notes(project):
    project.write({"a.py": OPEN_RESULT, "b.py": TIMEOUT})
    output = project.run("check", "--min-severity", "note").stdout
    undecided, decided, summary = output.split("\n\n")
    assert "a.py:4" in undecided and "= status: undecided" in undecided
    assert "b.py:1" in decided and "undecided" not in decided
    assert "Undecided: 1 place to check by hand (above," in summary


def test_a_note_that_was_decided_is_not_counted(project):
    project.write({"app.py": TIMEOUT})
    assert lines(project)[1:] == ["Hidden: 1 note (--min-severity note shows them)."]
    assert project.json()["undecided"] == 0


@pytest.mark.parametrize("name", ["audit.html", "audit.md"])
def test_the_report_counts_undecided_places(project, name):
    project.write({"app.py": TIMEOUT}).run("report", "--output", name)
    assert "could not be decided" not in project.read(name)
    project.write({"a.py": UNEXPLAINED}).run("report", "--output", name)
    assert "The notes include 1 place that could not be decided." in project.read(name)
