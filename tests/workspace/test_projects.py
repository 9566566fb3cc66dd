"""Many projects in one repository: each is judged alone, but imports and tests reach across."""

import json
import os
import shutil

import pytest
from support import SAMPLES, STALE, git

import auditor

LEGACY = """
def handle(request, headers):
    if request["method"] == "initialize":
        return {"protocolVersion": "2025-11-25", "id": headers["Mcp-Session-Id"]}
"""
WIRE = 'VERSION = "2026-07-28"\nCODE = -32004\n'
USER = "from {} import CODE\ndef is_unsupported_version(e):\n    return e.code == CODE\n"
RELEASED = """
VERSION = "2026-07-28"
HEADER_MISMATCH = -32020
def is_header_mismatch(error):
    return error.code == HEADER_MISMATCH
"""
LEANING = """
from gate import HEADER_MISMATCH
def test_refused(reply):
    assert reply.code == HEADER_MISMATCH
"""


def manifest(name, *needs, rest=""):
    return f'[project]\nname = "{name}"\ndependencies = {json.dumps(needs)}\n{rest}'


@pytest.fixture
def repository(project):
    (project.root / "pyproject.toml").unlink()
    git(project.root, "init")
    return project


def faults(*paths):
    found = auditor.audit(paths or ".").findings
    return [(f.project, f.place.path, f.check) for f in found if f.severity > auditor.Severity.NOTE]


def test_the_samples_give_from_their_root_what_they_give_alone(repository):
    shutil.copytree(SAMPLES, repository.root, dirs_exist_ok=True)
    shutil.copytree(SAMPLES / "stale-client", repository.root / "stale-client-again")
    shutil.rmtree(repository.root / ".git")

    def told(result):
        return [(f.place, f.related, f.check, f.severity, f.message) for f in result.findings]

    members = sorted(each for each in repository.root.iterdir() if each.is_dir())
    alone = [finding for each in members for finding in told(auditor.audit(each))]
    assert len(alone) > 100
    assert sorted(told(auditor.audit())) == sorted(alone)


@pytest.mark.parametrize(
    "marker",
    [
        {"pyproject.toml": ""},
        {"requirements.txt": "httpx"},
        {"setup.py": "from setuptools import setup\nsetup()"},
        {"setup.cfg": "[metadata]\nname = old"},
        {"spec-auditor.toml": ""},
        {"old-1.dist-info/METADATA": "Name: old"},
    ],
    ids=lambda marker: next(iter(marker)),
)
def test_a_migrated_project_does_not_lend_its_era(repository, marker):
    repository.write({"pyproject.toml": manifest("new", "mcp>=2"), "new.py": "import mcp"})
    repository.write({f"old/{name}": text for name, text in (marker | {"a.py": LEGACY}).items()})
    assert ("old", "old/a.py", "removed-feature") in faults()
    eras = {each["path"]: each["eras"] for each in repository.json()["projects"]}
    assert eras == {".": {"mcp": "dual"}, "old": {"mcp": "legacy"}}


@pytest.mark.parametrize(
    "files",
    [
        {"docs/requirements.txt": "sphinx", "docs/conf.py": ""},
        {"tests/data/demo/pyproject.toml": "", "tests/data/demo/a.py": ""},
        {"app/__init__.py": "", "app/plugin/requirements.txt": "x", "app/plugin/a.py": ""},
        {"tools/setup.py": "print('ready')"},
    ],
    ids=["docs", "fixture", "inside a package", "a script named setup"],
)
def test_not_every_manifest_makes_a_project(project, files):
    project.write({"a.py": ""} | files)
    assert [each["path"] for each in project.json()["projects"]] == ["."]


@pytest.mark.parametrize(
    ("home", "module"),
    [
        ("lib/src/acme/__init__.py", "acme"),
        ("lib/acme/__init__.py", "acme"),
        ("lib/acme/wire/codes.py", "acme.wire.codes"),
        ("lib/codes.py", "lib.codes"),
        ("lib/codes.py", "..lib.codes"),
    ],
)
def test_an_import_leads_into_another_project(repository, home, module):
    repository.write({"lib/pyproject.toml": "", home: WIRE, "app/pyproject.toml": ""})
    repository.write({"app/client.py": USER.format(module)})
    expected = [("app", home, "stale-error-code")]
    assert faults() == faults("app") == faults("lib") == expected


def test_two_users_of_one_stale_constant_give_one_finding(repository):
    repository.write({"lib/pyproject.toml": "", "lib/acme/__init__.py": WIRE})
    for name in "ab":
        repository.write({f"{name}/pyproject.toml": "", f"{name}/c.py": USER.format("acme")})
    [finding] = repository.findings("stale-error-code")
    assert [each.path for each in finding.related] == ["a/c.py", "b/c.py"]
    repository.run("check", "--fix")
    assert "-32022" in repository.read("lib/acme/__init__.py")


@pytest.mark.parametrize(
    ("home", "needs"), [("lib/codes.py", ()), ("lib/codes/__init__.py", ("codes",))]
)
def test_a_namesake_in_a_stranger_is_not_what_is_imported(repository, home, needs):
    repository.write({"lib/pyproject.toml": manifest("lib"), home: WIRE})
    repository.write({"app/pyproject.toml": manifest("app", *needs)})
    repository.write({"app/client.py": USER.format("codes")})
    assert faults() == []


def test_a_shared_helper_lends_no_era_but_a_shared_version_does(repository):
    shared = 'VERSION = "2026-07-28"\nKEY = "io.modelcontextprotocol/protocolVersion"\nTRIES = 3'
    repository.write({"lib/pyproject.toml": "", "lib/acme/__init__.py": shared})
    repository.write({"app/pyproject.toml": ""})
    eras = []
    for name in ("TRIES", "VERSION"):
        repository.write({"app/a.py": f"from acme import {name}\n{LEGACY}"})
        eras.append(repository.json("app")["era"])
    assert eras == ["legacy", "dual"]


def test_the_range_of_a_required_sibling_holds(repository):
    repository.write(
        {"lib/pyproject.toml": manifest("acme", "mcp>=1.9"), "lib/acme/__init__.py": ""}
    )
    repository.write({"app/pyproject.toml": manifest("app", "acme")})
    repository.write({"app/a.py": "import acme\nfrom mcp.server.fastmcp import FastMCP"})
    assert faults() == [("app", "app/a.py", "stale-sdk-use")]


def test_a_test_counts_for_the_project_that_it_imports(repository):
    repository.write({"gate/pyproject.toml": "", "gate/src/gate/__init__.py": RELEASED})
    repository.write({"tests/test_gate.py": LEANING})
    leaning = [("gate", "gate/src/gate/__init__.py", "tautological-test")]
    assert faults() == faults("gate") == leaning
    pin = "def test_code(reply):\n    assert reply.code == -32020\n"
    repository.write({"other/pyproject.toml": "", "other/a.py": "", "other/tests/test_a.py": pin})
    assert faults() == leaning
    repository.write({"gate/tests/test_pin.py": pin})
    assert faults() == []


def test_a_comment_may_be_there_for_another_project(repository):
    wire = WIRE.replace("-32004", "-32004  # spec-auditor: ignore[stale-error-code] agreed")
    repository.write({"lib/pyproject.toml": "", "lib/acme/__init__.py": wire})
    repository.write({"app/pyproject.toml": "", "app/c.py": USER.format("acme")})
    assert faults() == faults("lib") == []


def test_each_project_has_its_own_settings_or_the_nearest_above(repository):
    repository.write({"spec-auditor.toml": 'exclude = ["/b/old/"]'})
    own = manifest("a", rest='[tool.spec-auditor]\nrevision = "2025-11-25"')
    repository.write({"a/pyproject.toml": own, "a/server.py": LEGACY})
    repository.write({"b/pyproject.toml": "", "b/old/server.py": LEGACY, "b/new.py": ""})
    repository.write({"c/pyproject.toml": "", "c/old/server.py": LEGACY})
    assert {project for project, _, _ in faults()} == {"c"}
    assert "against MCP 2025-11-25 and 2026-07-28" in repository.run("check").stdout


def test_a_settings_file_wins_over_the_table(project):
    project.configure('ignore = ["stale-error-code"]').write({"a.py": STALE})
    assert project.found() == []
    assert project.write({"spec-auditor.toml": ""}).found() == ["a.py:2 stale-error-code"]


def test_an_excluded_project_is_audited_when_it_is_named(repository):
    repository.write({"spec-auditor.toml": 'exclude = ["demos/"]', "a.py": ""})
    repository.write({"demos/x/pyproject.toml": manifest("x", "mcp>=2"), "demos/x/a.py": STALE})
    assert faults() == []
    assert faults("demos/x") == [("demos/x", "demos/x/a.py", "stale-error-code")]


def test_the_summary_and_the_report_open_with_the_worst_project(repository):
    repository.write({"a/pyproject.toml": manifest("a", "mcp>=2"), "a/a.py": "import mcp"})
    repository.write({"b/pyproject.toml": manifest("b", "mcp>=2.1"), "b/b.py": STALE})
    rows = [line.split() for line in repository.run("check").stdout.splitlines()]
    top = rows.index(["Project", "Era", "SDK", "range", "Errors", "Warnings"])
    assert rows[top + 1 : top + 3] == [
        ["b", "dual", "mcp>=2.1", "1", "0"],
        ["a", "dual", "mcp>=2", "0", "0"],
    ]
    repository.run("report", "a", "b", "--output", "all.md")
    table = "| b | dual | `mcp>=2.1` | 1 | 0 |\n| a | dual | `mcp>=2` | 0 | 0 |\n\n## b\n"
    assert table in repository.read("all.md")
    repository.run("report", "--output", "all.html")
    page = repository.read("all.html")
    assert page.index('id="projects"') < page.index('id="p1-verdict"') < page.index('id="p2"')


@pytest.mark.parametrize(("link", "target"), [("app/w.py", "../all/w.py"), ("app/w", "../all/w")])
def test_a_linked_module_is_read_once_under_its_own_name(project, link, target):
    real = "all/w.py" if link.endswith(".py") else "all/w/__init__.py"
    project.write({real: WIRE, "app/__init__.py": "", "app/c.py": USER.format(".w")})
    (project.root / link).symlink_to(target)
    assert project.found() == [f"{real}:2 stale-error-code"]


@pytest.mark.parametrize(
    ("files", "is_production"),
    [
        ({"Tests/help.py": STALE, "Tests/test_a.py": ""}, False),
        (
            {"qa/conftest.py": "", "qa/a/test_a.py": "", "qa/a/test_b.py": "", "qa/b/c.py": STALE},
            False,
        ),
        ({"fn/conftest.py": "", "fn/a/help.py": STALE, "fn/a/test/test_a.py": ""}, True),
    ],
)
def test_what_a_folder_holds_decides_whether_it_is_tests(project, files, is_production):
    assert bool(project.write(files).found("stale-error-code")) is is_production


@pytest.mark.parametrize("flags", [[], ["--no-cache"], ["agent-card.json"]], ids=str)
@pytest.mark.parametrize(("size", "cause"), [(100_000_001, "larger than 100 MB"), (30, "decoded")])
def test_an_agent_card_that_cannot_be_read_is_reported(project, flags, size, cause):
    project.write({"a.py": "", "agent-card.json": b'{"supportedInterfaces": ["\xff"]}'})
    os.truncate("agent-card.json", size)
    [finding] = project.json("--min-severity", "note", *flags)["findings"]
    assert finding["check"] == "unreadable-file"
    assert "agent-card.json" in str(finding)
    assert cause in finding["message"]
