"""Enums, bounds and required members go from a schema into a draft, and are held to it."""

import json

import pytest
import tomli

CODE = {"properties": {"code": {"const": -32031}, "data": {"required": ["litres", "minimum"]}}}
FIELDS = {
    "heatLevel": {"$ref": "#/$defs/Heat"},
    "waitMs": {"type": "integer", "minimum": 1},
    "mode": {"type": "string", "enum": ["eco"]},
    "lidState": {"type": "string", "enum": ["open"]},
}
OLD = {
    "BoilRequest": {"properties": {"method": {"const": "kettle/boil"}}},
    "NoWaterError": {"properties": {"code": {"const": -32005}}},
}
NEW = OLD | {
    "NoWaterError": CODE,
    "Heat": {"type": "string", "enum": ["warm", "hot"]},
    "BoilResult": {"properties": FIELDS},
    "Lid": {"properties": {"lidState": {"type": "string"}}},
}
INPUTS = ["--changelog", "changes.md", "--schema", "new.json"]


@pytest.fixture
def drafted(project):
    project.write(
        {
            "changes.md": "## Changes\n\n1. Add `heatLevel` and `waitMs`; `-32005` is `-32031`.",
            "old.json": json.dumps({"$defs": OLD}),
            "new.json": json.dumps({"$defs": NEW}),
        }
    )
    result = project.run("rules", "derive", "--revision", "next", "--previous", "old.json", *INPUTS)
    return project.write({"draft.toml": result.stdout})


def test_a_draft_has_the_limits_of_particular_fields_on_which_all_types_agree(drafted):
    draft = tomli.loads(drafted.read("draft.toml"))
    assert draft["values"] == {
        "heatLevel": {"allowed": ["hot", "warm"], "cite": "changes-1"},
        "waitMs": {"minimum": 1, "cite": "changes-1"},
    }
    assert draft["errors"]["no-water"]["requires"] == ["litres", "minimum"]
    assert drafted.run("rules", "verify", "draft.toml", *INPUTS).exit_code == 0


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"hot"', '"boiling"', "`values.heatLevel` is not the schema's"),
        ('"minimum": 1', '"minimum": 0', "`values.waitMs` is not the schema's"),
        ("waitMs", "delayMs", "`values.waitMs` is no field"),
        ('"litres", ', "", "`errors.no-water.requires` is not the schema's"),
    ],
)
def test_verify_fails_when_the_schema_says_otherwise(drafted, old, new, complaint):
    drafted.write({"new.json": drafted.read("new.json").replace(old, new)})
    result = drafted.run("rules", "verify", "draft.toml", *INPUTS)
    assert result.exit_code == 1
    assert complaint in result.stdout
