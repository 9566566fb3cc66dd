import pytest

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
        ("[errors.no-water]", "[errors.no-water", "line 9"),
    ],
)
def test_a_mistake_names_the_file_and_key(project, old, new, complaint):
    project.write({"kettle.toml": TOY.replace(old, new), "app.py": SOURCE})
    with pytest.raises(auditor.AuditError, match=r"kettle\.toml") as refusal:
        project.findings(rules="kettle.toml")
    assert complaint in str(refusal.value)
