import zipfile

import pytest
from support import copy_sample


def test_a_fallback_shows_probe_guard_and_handshake(project):
    [finding] = copy_sample("stale-client", project).findings("unsafe-fallback")
    assert '"initialize"' in finding.place.excerpt
    probe, guard, turn = (each.excerpt for each in finding.related)
    assert "server/discover" in probe
    assert "== UNSUPPORTED_PROTOCOL_VERSION" in guard
    assert "if is_version_rejection" in turn


def test_a_key_that_the_whole_project_never_writes_is_reported(project):
    source = """
        def stamp(meta):
            meta["io.modelcontextprotocol/protocolVersion"] = "2026-07-28"
    """
    [finding] = project.write({"app.py": source}).findings("incomplete-envelope")
    assert "clientCapabilities" in finding.message


def test_a_test_that_holds_the_handshake_to_the_modern_revision_is_reported(project):
    test = """
        from mcp import ClientSession

        async def test_version(session: ClientSession):
            result = await session.initialize()
            assert result.protocol_version == "VERSION"
    """
    project.write({"tests/test_a.py": test.replace("VERSION", "2026-07-28")})
    assert project.found("wrong-lane") == ["tests/test_a.py:4 wrong-lane"]
    assert project.write({"tests/test_a.py": test.replace("VERSION", "2025-11-25")}).found() == []


def test_a_suite_that_enters_the_modern_lane_once_is_enough(project):
    copy_sample("draft-server", project).write({"tests/test_b.py": "send('server/discover')"})
    assert project.found("wrong-lane") == []


@pytest.mark.parametrize(
    ("requirement", "is_stale"),
    [
        ("mcp<2", True),
        ("mcp~=1.9", True),
        ("mcp==2.0.0b2", True),
        ("MCP[cli] == 1.*", True),
        ("mcp>=1.2", False),
        ("mcp", False),
        ("mcp==2.0.0rc1", False),
        ("mcp-other<2", False),
    ],
)
def test_declared_ranges(project, requirement, is_stale):
    project.write({"app.py": "", "requirements.txt": f"# pins\r\n{requirement}  # why\r\n"})
    assert project.found() == ["requirements.txt:2 stale-dependency"] * is_stale


def test_a_wheel_declares_its_range_in_its_metadata(project):
    with zipfile.ZipFile("app-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("app.py", "")
        wheel.writestr("app-1.dist-info/METADATA", "Name: app\nRequires-Dist: mcp<2\n")
    [finding] = project.json("app-1-py3-none-any.whl")["findings"]
    assert (finding["check"], finding["line"]) == ("stale-dependency", 2)


@pytest.mark.parametrize("revision", ["2025-06-18", "2025-11-25"])
def test_a_team_that_stays_on_an_older_revision_is_not_nagged(project, revision):
    copy_sample("legacy-server", project)
    project.write({"errors.py": "raise Failure(-32002, 'Resource not found')"})
    assert len(project.found()) == 4
    assert project.found(revision=revision) == []


@pytest.mark.parametrize(
    ("body", "is_served"), [("ROWS[name] = action", True), ("ROWS[name] = 1", False)]
)
def test_a_name_after_a_handler_is_served_if_the_handler_is_filed_under_it(
    project, body, is_served
):
    source = f"""
MCP_VERSION = "2025-06-18"
ROWS = {{}}

def keep(action, name):
    {body}

def set_level(params):
    return {{}}

keep(set_level, "logging/setLevel")
keep(dict, "tools/list")
"""
    project.write({"pyproject.toml": "", "app.py": source})
    assert bool(project.found("removed-feature")) is is_served
