import pytest
from support import copy_sample

import auditor

TOY = """
format = 1
protocol = "kettle"
title = "Kettle"
revision = "2"
url = "https://kettle.example/"
identity = { imports = ["kettle"] }
codes = { watched = { low = 400, high = 499 }, reserved = { low = 450, high = 499 } }

[errors.no-water]
title = "no water"
code = 451
was = [{ code = 418, in = "draft" }]
words = [["water"]]
cite = "minor-1"

[changelog.minor-1]
summary = "The codes moved."
"""
SOURCE = """
import kettle

NO_WATER = 418
LID_OPEN = 460
UNSUPPORTED_PROTOCOL_VERSION = -32004
"""


def test_a_toy_protocol_is_audited_by_its_own_rules_alone(project):
    project.write({"kettle.toml": TOY, "app.py": SOURCE})
    findings = project.findings(rules="kettle.toml")
    assert [(each.place.line, each.check) for each in findings] == [
        (3, "stale-error-code"),
        (4, "reserved-error-code"),
    ]
    assert "451" in findings[0].message
    assert "MCP" not in project.run("check", "--rules", "kettle.toml").stdout


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("words =", "wrods =", "unknown key `errors.no-water.wrods`; did you mean `words`"),
        ("code = 451", 'code = "451"', "`errors.no-water.code`"),
        ('cite = "minor-1"', 'cite = "minor-2"', "`errors.no-water.cite`"),
        ("low = 400", "low = 600", "`codes.watched`"),
        ("format = 1", "format = 3", "`format`"),
        ("kettle.example", "[kettle.example", "`url` is no valid address"),
        ("[errors.no-water]", "[errors.no-water", "line 9"),
        pytest.param("= 451", f"= {'9' * 5000}", "5000 digits", id="long number"),
        pytest.param("= 451", f"= 0x{'f' * 5000}", "`errors.no-water.code`", id="long code"),
        ("low = 400, high = 499", f"low = {2**63}, high = {2**63}", "`codes.watched.low`"),
        pytest.param("format = 1", f"extends = '{'a' * 300}'", "neither a file", id="long name"),
        ("format = 1", "format = 1\nsdks.a = { speaks-from = '2', uncapped = '2' }", "`sdks.a`"),
        pytest.param(
            "format = 1",
            f"format = 1\nsdks.kettle = {{ speaks-from = '2', uncapped = '>={'9' * 5000}' }}",
            "`sdks.kettle`",
            id="long release",
        ),
    ],
)
def test_a_mistake_names_the_file_and_key(project, old, new, complaint):
    project.write({"kettle.toml": TOY.replace(old, new), "app.py": SOURCE})
    with pytest.raises(auditor.AuditError, match=r"kettle\.toml") as refusal:
        project.findings(rules="kettle.toml")
    assert complaint in str(refusal.value)


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ("steps.a = { role = 'server', do = 'b', page = '//[' }", "`page` is no valid address"),
        ("obligations.a = { says = 'b', page = '//[' }", "`page` is no valid address"),
    ],
)
def test_a_value_that_no_check_could_use_is_refused(project, table, complaint):
    project.write({"kettle.toml": table + TOY, "app.py": SOURCE})
    result = project.run("check", "--rules", "kettle.toml")
    assert (result.exit_code, complaint in result.stderr) == (2, True)


@pytest.mark.parametrize(
    "line",
    [
        "meta.required = []",
        "headers.encoded = []",
        "provisional.draft-version.was = []",
        "values.resultType.needs.input_required = []",
        "statuses.-32601.status = 499",
        'results."tools/list".required = []',
        "records.pot = { title = 'pot', required = ['lid'], marks = [[]], cite = 'minor-1' }",
    ],
)
def test_an_emptied_or_unusual_value_is_taken_as_it_is(project, line):
    copy_sample("dual-era-server", project).write(
        {
            "own.toml": f'extends = "2026-07-28"\n{line}',
            "sender.py": """
                import httpx
                def send(name):
                    headers = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Name": name}
                    return httpx.post("u", headers=headers)
                """,
        }
    )
    assert project.run("check", "--rules", "own.toml").exit_code == 1
    assert project.run("explain", "--rules", "own.toml", "tools/list").exit_code == 0
