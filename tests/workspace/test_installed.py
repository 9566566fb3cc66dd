"""An environment is audited distribution by distribution."""

import pytest
from support import STALE

LIBRARY = ".venv/lib/python3.12/site-packages"


def installed(name, version, files, *needs, library=LIBRARY, has_record=True):
    info = f"{name}-{version}.dist-info"
    headers = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {n}" for n in needs)]
    files = files | {f"{info}/METADATA": "\n".join(headers)}
    if has_record:
        files[f"{info}/RECORD"] = "".join(f"{path},sha256=x,1\r\n" for path in files)
    return {f"{library}/{path}": text for path, text in files.items()}


def fleet(library=LIBRARY):
    return (
        installed("kite", "1.4", {"acme/kite.py": STALE}, "mcp>=2", library=library)
        | installed("reel", "0.2", {"acme/reel.py": "import mcp"}, "mcp>=2.1", library=library)
        | installed(
            "chain", "3", {"chain.py": "BUSY = -32004"}, 'mcp; extra == "test"', library=library
        )
    )


@pytest.fixture
def environment(project):
    return project.write({"a.py": "", ".venv/pyvenv.cfg": ""} | fleet())


def rows(project, *paths):
    return [(p["name"], p["version"], p["errors"]) for p in project.json(*paths)["projects"]]


@pytest.mark.parametrize("path", [".venv", LIBRARY, f"{LIBRARY}/acme"])
def test_each_distribution_that_speaks_the_protocol_is_named(environment, path):
    assert rows(environment, path) == [("kite", "1.4", 1), ("reel", "0.2", 0)]
    [finding] = environment.json(path)["findings"]
    assert finding["project"] == f"{LIBRARY}/kite-1.4.dist-info"
    assert finding["path"] == f"{LIBRARY}/acme/kite.py"


def test_the_summary_counts_the_silent_ones(environment):
    text = environment.run("check", ".venv").stdout
    assert "kite 1.4" in text
    assert "No sign of the protocol in 1 of 3 installed packages." in text


def test_it_is_no_part_of_the_project_around_it(environment):
    assert rows(environment) == [("app", None, 0)]
    assert rows(environment, ".", ".venv")[:2] == [("app", None, 0), ("kite", "1.4", 1)]


def test_the_layout_of_windows(project):
    project.write({"env/pyvenv.cfg": ""} | fleet("env/Lib/site-packages"))
    assert rows(project, "env")[0] == ("kite", "1.4", 1)


def test_packages_beside_a_projects_own_code(project):
    project.write(fleet("bundle") | {"bundle/handler.py": STALE})
    assert rows(project) == [("app", None, 1), ("kite", "1.4", 1), ("reel", "0.2", 0)]


def test_a_package_without_a_record_or_without_metadata_is_not_passed_over(environment):
    environment.write(installed("line", "2", {"line/a.py": STALE}, "mcp>=2", has_record=False))
    environment.write({f"{LIBRARY}/stray.py": f"import mcp\n{STALE}"})
    assert rows(environment, ".venv")[1::2] == [("line", "2", 1), ("stray", None, 1)]


def test_what_is_installed_is_not_edited(environment):
    done = environment.run("check", "--fix", ".venv")
    assert (done.exit_code, environment.read(f"{LIBRARY}/acme/kite.py")) == (2, STALE)


def test_a_baseline_holds_for_an_environment(environment):
    environment.run("check", ".venv", "--write-baseline", "known.json")
    assert environment.run("check", ".venv", "--baseline", "known.json").exit_code == 0


def test_a_damaged_record_or_version_stops_nothing(project):
    files = {
        "site-packages/mcp_kit/__init__.py": STALE,
        "site-packages/mcp_kit-1.dist-info/RECORD": '"' + "a,b\n" * 50_000,
        "node_modules/kit/package.json": f'{{"version": 0x{"f" * 5000}}}',
        "node_modules/kit/index.js": "",
    }
    assert project.write(files).run("check", "site-packages", "node_modules").exit_code == 1
