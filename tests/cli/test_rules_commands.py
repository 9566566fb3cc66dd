import json

import pytest
import tomli
from support import ROOT, STALE, published

CHANGELOG = """
    ## Major changes

    1. Remove `kettle/whistle`.
    2. Tidy the prose,
       over two lines.

    ## Minor changes

    1. Renumber `NoWater` `-32005` → `-32031`; `-32030` to `-32099` is reserved.
"""


def schema(code, methods, required):
    types = {
        "NoWaterError": {"properties": {"code": {"const": code}}},
        "BoilResult": {"required": required},
    }
    for name in methods:
        types[f"{name.title()}Request"] = {"properties": {"method": {"const": f"kettle/{name}"}}}
    return json.dumps({"$defs": types})


@pytest.fixture
def kettle(project):
    return project.write(
        {
            "changes.md": CHANGELOG,
            "final.json": schema(-32031, ["boil"], ["litres", "degrees"]),
            "old.json": schema(-32005, ["boil", "whistle"], ["litres"]),
            "app.py": "import kettle\nif dry: raise Failure(-32005, 'no water')\n"
            "send('kettle/whistle')",
        }
    )


def derive(project, changelog="changes.md", final="final.json", previous="old.json", *more):
    inputs = ["--changelog", changelog, "--schema", final, "--previous", previous]
    result = project.run("rules", "derive", "--revision", "next", *inputs, *more)
    assert result.exit_code == 0
    project.write({"draft.toml": result.stdout})
    return tomli.loads(result.stdout)


def verify(project):
    return project.run(
        "rules", "verify", "draft.toml", "--changelog", "changes.md", "--schema", "final.json"
    )


def test_a_draft_follows_its_input_and_drives_checks(kettle):
    draft = derive(kettle, "changes.md", "final.json", "old.json", "--protocol", "kettle")
    assert draft["errors"]["no-water"]["code"] == -32031
    assert draft["codes"]["reserved"] == {"low": -32099, "high": -32030}
    assert draft["results"]["kettle/boil"]["required"] == ["degrees"]
    assert (
        "does not mention" in draft["changelog"][draft["results"]["kettle/boil"]["cite"]]["summary"]
    )
    assert [item for item, entry in draft["changelog"].items() if "review" in entry] == ["major-2"]
    assert kettle.found(rules="draft.toml") == [
        "app.py:2 stale-error-code",
        "app.py:3 removed-feature",
    ]
    assert verify(kettle).exit_code == 0


@pytest.mark.parametrize(
    ("path", "old", "new", "complaint"),
    [
        ("final.json", "-32031", "-32032", "the schema has -32032"),
        ("final.json", "degrees", "kelvin", "requires degrees"),
        ("final.json", "kettle/boil", "kettle/whistle", "still has it"),
        ("changes.md", "## Minor", "3. More.\n\n## Minor", "`changelog.major-3` is missing"),
        ("draft.toml", "code = -32005", "code = -32077", "has -32077"),
        ("draft.toml", "high = -32030", "high = -32040", "`codes.reserved`"),
        ("draft.toml", "review =", "page =", "has no `review`"),
    ],
)
def test_verify_fails_on_a_disagreement(kettle, path, old, new, complaint):
    derive(kettle)
    result = verify(kettle.write({path: kettle.read(path).replace(old, new)}))
    assert result.exit_code == 1
    assert complaint in result.stdout


def test_list_shows_each_revision(project):
    lines = project.run("rules", "list").stdout.splitlines()
    assert [line.split()[1].rstrip(":") for line in lines] == [
        "2026-07-28",
        "2025-11-25",
        "2025-06-18",
        "1.0",
        "0.3",
    ]


def test_own_rules_may_extend_a_shipped_revision(project):
    own = 'extends = "2026-07-28"\n[errors.unsupported-protocol-version]\nwords = [["vintage"]]'
    project.write({"own.toml": own, "app.py": "WRONG_VINTAGE = -32004"})
    assert project.found() == []
    assert project.found(rules="own.toml") == ["app.py:1 stale-error-code"]


def test_rules_that_extend_themselves_are_refused(project):
    result = project.write({"own.toml": 'extends = "own.toml"', "app.py": ""}).run(
        "check", "--rules", "own.toml"
    )
    assert result.exit_code == 2
    assert "leads back" in result.stderr


@pytest.mark.parametrize("path", sorted(ROOT.glob("rules/mcp/2*.toml")), ids=lambda path: path.stem)
def test_each_shipped_file_agrees_with_what_was_published(project, path):
    folder = published(path.stem)
    result = project.run(
        "rules",
        "verify",
        path,
        "--changelog",
        folder / "changelog.mdx",
        "--schema",
        folder / "schema.json",
    )
    assert result.exit_code == 0, result.stdout


def test_a_draft_from_the_published_files_finds_the_shipped_defect(project):
    final, candidate = published("2026-07-28"), published("2026-07-28-RC/schema.json")
    previous = published("2025-11-25/schema.json")
    draft = derive(
        project, final / "changelog.mdx", final / "schema.json", previous, "--candidate", candidate
    )
    moves = {each["was"][0]["code"]: each.get("code") for each in draft["errors"].values()}
    assert moves == {-32001: -32020, -32003: -32021, -32004: -32022, -32002: -32602, -32042: None}
    [moved] = [each for each in draft["provisional"].values() if each["was"] == ["serverInfo"]]
    assert moved["cite"].startswith("unlisted-")
    project.write({"app.py": STALE.replace("version", "protocol_version")})
    assert project.found(rules="draft.toml") == ["app.py:2 stale-error-code"]
