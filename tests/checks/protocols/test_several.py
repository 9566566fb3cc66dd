"""One run, on a project that speaks both MCP and A2A."""

import json

import pytest
from support import STALE

import auditor

AGENT = """
import httpx

TASK_NOT_FOUND = -32001

def send(url, params):
    body = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": params}
    return httpx.post(url, json=body).json()["error"]["code"] == TASK_NOT_FOUND
"""
OF_MCP, OF_A2A = "client.py:2 stale-error-code", "agent.py:6 removed-feature"


@pytest.fixture
def both(project):
    return project.write({"client.py": STALE, "agent.py": AGENT})


def test_each_finding_and_project_names_its_protocols(both):
    document = both.json()
    assert [(f["protocol"], f["path"]) for f in document["findings"]] == [
        ("a2a", "agent.py"),
        ("mcp", "client.py"),
    ]
    assert (document["protocol"], document["era"]) == ("mcp", "dual")
    assert document["projects"][0]["eras"] == {"mcp": "dual", "a2a": "legacy"}
    sarif = json.loads(both.run("check", "--format", "sarif").stdout)
    assert {r["properties"]["protocol"] for r in sarif["runs"][0]["results"]} == {"mcp", "a2a"}


def test_a_protocol_that_is_not_spoken_leaves_no_trace(project):
    project.write({"client.py": STALE, "sums.py": 'SUM = "0a2a9f"\nVERSION = "1.0"\n'})
    assert project.json()["projects"][0]["eras"] == {"mcp": "dual"}
    assert "A2A" not in project.run("check").stdout


def test_a_code_is_noted_once_by_the_protocol_that_has_it(both):
    found = both.findings("hardcoded-error-code", "stale-error-code")
    assert [(each.protocol, each.place.path) for each in found] == [
        ("a2a", "agent.py"),
        ("mcp", "client.py"),
    ]


def test_the_summary_and_the_report_speak_of_both(both):
    text = both.run("check").stdout
    assert "against MCP 2026-07-28 and A2A 1.0" in text
    assert "A2A era: legacy" in text
    both.run("report", "--output", "audit.md")
    assert all(each in both.read("audit.md") for each in ("## app (MCP)", "## app (A2A)"))


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"protocol": "a2a"}, [OF_A2A]),
        ({"protocol": ["mcp"]}, [OF_MCP]),
        ({"revision": "a2a:0.3"}, [OF_MCP]),
        ({"revision": "2025-11-25"}, [OF_A2A]),
        ({"revision": ["mcp:2025-11-25", "a2a:0.3"]}, []),
        ({"ignore": "removed-feature:methods"}, [OF_MCP]),
        ({"protocol": "mcp", "ignore": "removed-feature:methods"}, [OF_MCP]),
    ],
)
def test_options_choose_protocols_and_revisions(both, options, expected):
    assert both.found(**options) == expected


def test_rules_files_stand_alone_and_add_up(both):
    both.write({"m.toml": 'extends = "2026-07-28"', "a.toml": 'extends = "a2a:1.0"'})
    assert both.found(rules="a.toml") == [OF_A2A]
    assert both.json("--rules", "a.toml")["protocol"] == "a2a"
    assert len(both.json("--rules", "a.toml", "--rules", "m.toml")["findings"]) == 2


def test_a_flag_replaces_only_its_own_protocols_setting(both):
    both.configure('revision = ["a2a:0.3", "2026-07-28"]')
    assert both.found() == [OF_MCP]
    assert both.found(revision="2025-11-25") == []


def test_speaks_is_told_for_each_protocol(both):
    both.configure('speaks = ["2026-07-28", "a2a:0.3", "a2a:1.0"]')
    assert both.json()["projects"][0]["eras"] == {"mcp": "modern", "a2a": "dual"}


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--protocol", "a2b"], "did you mean `a2a`"),
        (["--revision", "1.0"], "did you mean `a2a:1.0`"),
        (["--revision", "a2a:0.3", "--revision", "a2a:1.0"], "two revisions of A2A"),
    ],
)
def test_a_wrong_choice_is_refused(both, arguments, complaint):
    result = both.run("check", *arguments)
    assert (result.exit_code, complaint in result.stderr) == (2, True)


def test_a_comment_for_one_protocol_is_not_unused_under_the_other(both):
    comment = "params}  # spec-auditor: ignore[removed-feature] old agents\n"
    both.write({"agent.py": AGENT.replace("params}\n", comment)})
    assert both.found() == both.found(protocol="mcp") == [OF_MCP]


def test_a_baseline_keeps_the_entries_of_a_protocol_that_is_left_out(both):
    both.run("check", "--write-baseline", "accepted.json")
    written = both.read("accepted.json")
    for protocol in ("mcp", "a2a"):
        both.run("check", "--protocol", protocol, "--write-baseline", "accepted.json")
        assert both.read("accepted.json") == written
    result = auditor.audit(baseline="accepted.json")
    assert (result.baselined, result.unmatched_in_baseline) == (2, 0)


def test_pin_and_explain_know_the_second_protocol(both):
    assert "assert agent.TASK_NOT_FOUND == -32001" in both.run("pin").stdout
    assert "A2A 1.0, section 5.5" in both.run("explain", "roles").stdout
    assert "MCP" not in both.run("explain", "--protocol", "a2a", "task-not-found").stdout


def test_a_card_may_be_named_alone_and_no_other_data_file(project):
    card = '{"name": "echo", "url": "/", "defaultInputModes": ["text"]}'
    project.write({"app.py": "", "agent-card.json": card, "other.json": card})
    assert [each["path"] for each in project.json("agent-card.json")["findings"]] == [
        "agent-card.json"
    ]
    assert project.run("check", "other.json").exit_code == 2
