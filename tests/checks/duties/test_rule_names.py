"""Rules by name: in options, settings, comments and `explain`; and the tables that name checks."""

import re

import pytest
import tomli
from support import ROOT, SAMPLES

import auditor

SCOPE, LIFETIME = "invalid-wire-value:cacheScope", "invalid-wire-value:ttlMs"
APP = 'REVISION = "2026-07-28"\nHINTS = {"ttlMs": -1, "cacheScope": "session"}'


def names(project, *arguments):
    return [f"{each['check']}:{each['rule']}" for each in project.json(*arguments)["findings"]]


@pytest.mark.parametrize(
    ("arguments", "settings", "left"),
    [
        ([], "", [LIFETIME, SCOPE]),
        (["--select", SCOPE], "", [SCOPE]),
        (["--select", f"{SCOPE},{LIFETIME}"], "", [LIFETIME, SCOPE]),
        (["--ignore", SCOPE], "", [LIFETIME]),
        (["--select", "invalid-wire-value", "--ignore", LIFETIME], "", [SCOPE]),
        (["--select", SCOPE, "--ignore", "invalid-wire-value"], "", []),
        ([], f'select = ["{SCOPE}"]', [SCOPE]),
        ([], f'ignore = ["{SCOPE}"]', [LIFETIME]),
    ],
)
def test_options_and_settings_take_a_rule(project, arguments, settings, left):
    assert names(project.write({"app.py": APP}).configure(settings), *arguments) == left


@pytest.mark.parametrize(
    ("arguments", "settings"),
    [
        (["--select", f"{SCOPE}s"], ""),
        (["--ignore", f"{SCOPE}s"], ""),
        ([], f'ignore = ["{SCOPE}s"]'),
    ],
)
def test_an_unknown_rule_is_refused_with_the_nearest(project, arguments, settings):
    result = project.write({"app.py": APP}).configure(settings).run("check", *arguments)
    assert result.exit_code == 2
    assert "`cacheScopes`" in result.stderr
    assert "`cacheScope`" in result.stderr


@pytest.mark.parametrize(
    ("comment", "left"),
    [
        (f"ignore[{SCOPE}]", [LIFETIME]),
        (f"ignore-file[{LIFETIME}]", [SCOPE]),
        (f"ignore[{SCOPE}, {LIFETIME}]", []),
    ],
)
def test_a_comment_silences_just_its_rules(project, comment, left):
    assert names(project.write({"app.py": f"{APP}  # spec-auditor: {comment}"})) == left


@pytest.mark.parametrize(
    ("rule", "cause"), [("resultType", "finds nothing here"), ("colour", "no rule `colour`")]
)
def test_a_comment_for_another_rule_is_unused(project, rule, cause):
    project.write({"app.py": f"{APP}  # spec-auditor: ignore[invalid-wire-value:{rule}]"})
    *kept, unused = project.findings()
    assert [each.rule for each in kept] == ["ttlMs", "cacheScope"]
    assert cause in unused.message


@pytest.mark.parametrize("name", [SCOPE, "invalid-wire-value"])
def test_a_comment_is_not_unused_while_its_rule_is_ignored(project, name):
    source = APP.replace("-1", "0") + f"  # spec-auditor: ignore[{name}]"
    assert names(project.write({"app.py": source}), "--ignore", SCOPE) == []


@pytest.mark.parametrize(
    ("topic", "parts"),
    [
        ("cacheScope", [SCOPE, '"private" or "public"', "minor change 5"]),
        (LIFETIME, ["at least 0"]),
        ("sampling", ["deprecated-feature:sampling", "Call a model provider"]),
        ("missing-requirement:name-decoding", ["=?base64?", "streamable-http"]),
    ],
)
def test_explain_takes_a_rule(project, topic, parts):
    output = project.run("explain", topic).stdout
    assert [each for each in parts if each not in output] == []


@pytest.mark.parametrize("topic", ["cacheScopes", "wrong-lane:cacheScope"])
def test_explain_refuses_what_is_no_rule(project, topic):
    result = project.run("explain", topic)
    assert result.exit_code == 2
    assert "no code, check or rule" in result.stderr


def test_each_rule_that_the_samples_report_can_be_named(project):
    samples = (each.parent for each in SAMPLES.glob("*/pyproject.toml"))
    found = {f"{f.check}:{f.rule}" for each in samples for f in auditor.audit(each).findings}
    assert len(found) > 30
    result = project.write({"app.py": ""}).run("check", "--select", ",".join(found))
    assert result.exit_code == 0, result.stderr


def test_obligations_name_real_checks(project):
    guidance = tomli.loads((ROOT / "rules/mcp/2026-07-28/guidance.toml").read_text("utf-8"))
    named = {name for each in guidance["obligations"].values() for name in each.get("checks", ())}
    documented = re.findall(r"^## `?([\w-]+)", project.run("explain", "--all").stdout, re.MULTILINE)
    assert named
    assert named <= set(documented)
