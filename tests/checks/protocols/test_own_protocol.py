"""A team's own protocol: the example in the manual, and a draft from a .proto file."""

import re

import pytest
import tomli
from support import ROOT

MANUAL = (ROOT / "docs/rules.md").read_text()
RULES, CODE = re.findall(r"```\w+\n(.*?)```", MANUAL.partition("## Your own protocol")[2], re.S)[:2]


def test_the_example_finds_what_its_comments_say(project):
    expected = [
        f"app.py:{number} {line.partition('# ')[2]}"
        for number, line in enumerate(CODE.split("\n"), 1)
        if "# " in line
    ]
    assert len(expected) == 3
    assert project.write({"oven.toml": RULES, "app.py": CODE}).found(rules="oven.toml") == expected


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("high = -31000", "high = -31090", "`errors.door-open` can never fire: `codes.watched`"),
        ('under = "mode"\n', "", "`renamed.modes` can never fire: it needs `under`"),
        ('marks = [["mode", "minutes"]]\n', "", "`records.programme` can never fire"),
    ],
)
def test_a_rule_that_can_never_fire_is_refused(project, old, new, cause):
    rules = RULES.replace(old, new)
    project.write({"oven.toml": rules, "app.py": CODE})
    result = project.run("check", "--rules", "oven.toml")
    assert (result.exit_code, cause in result.stderr) == (2, True)
    project.write({"oven.toml": rules.replace("format = 2", "format = 1")})
    assert project.run("check", "--rules", "oven.toml").exit_code == 1


OLD = """
syntax = "proto3";
service Oven { rpc Heat(Programme) returns (Tray); }
enum Mode { FAN = 0; GRILL = 1; }
message Programme {
  Mode mode = 1 [(google.api.field_behavior) = REQUIRED];
  int32 cook_minutes = 2 [(google.api.field_behavior) = REQUIRED];
}
message Tray { string id = 1; }
"""
NEW = (
    OLD.replace("Heat(Programme) returns (Tray)", "Bake(Programme) returns (Outcome)")
    .replace("FAN = 0; GRILL", "MODE_FAN = 0; MODE_GRILL")
    .replace("message Tray", "message Outcome { oneof it { Tray tray = 1; } }\nmessage Tray")
)
CHANGELOG = """
## [2.0.0](https://oven.example) (2026-02-01)
### Breaking changes
* `Heat` is now `Bake` (#4)
* Each `mode` has a prefix (#5)
### Features
* Each `mode` has a prefix (#5) (abc1234)
## 1.0.0 (2025-01-01)
### Features
* The first release
"""
PUBLISHED = "--changelog", "changes.md", "--schema", "new.proto"


@pytest.fixture
def drafted(project):
    project.write({"old.proto": OLD, "new.proto": NEW, "changes.md": CHANGELOG})
    options = "--protocol", "oven", "--revision", "2.0", "--previous", "old.proto"
    project.run("rules", "derive", *options, *PUBLISHED, "--output", "oven.toml")
    return project


def test_a_draft_from_a_proto_file_drives_the_checks(drafted):
    table = tomli.loads(drafted.read("oven.toml"))
    assert list(table["changelog"]) == ["breaking-1", "breaking-2"]
    assert table["wrappers"]["Bake"]["one-of"] == {"tray": "tray"}
    assert table["renamed"]["programme-mode"]["to"] == {"FAN": "MODE_FAN", "GRILL": "MODE_GRILL"}
    drafted.write({"app.py": 'import oven\n\noven.send({"mode": "FAN", "cookMinutes": 5})\n'})
    assert drafted.found(rules="oven.toml") == ["app.py:3 removed-feature"]


def test_rules_are_held_to_a_proto_file(drafted):
    assert drafted.run("rules", "verify", "oven.toml", *PUBLISHED).exit_code == 0
    drafted.write({"oven.toml": drafted.read("oven.toml").replace("MODE_FAN", "MODE_AIR")})
    result = drafted.run("rules", "verify", "oven.toml", *PUBLISHED)
    assert (result.exit_code, "MODE_AIR" in result.stdout) == (1, True)


def test_a_broken_proto_file_is_refused(drafted):
    drafted.write({"new.proto": NEW.replace("string id = 1;", "string id")})
    result = drafted.run("rules", "verify", "oven.toml", *PUBLISHED)
    assert (result.exit_code, "new.proto: line 9" in result.stderr) == (2, True)
