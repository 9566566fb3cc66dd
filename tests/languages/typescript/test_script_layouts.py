"""Which scripts count, wherever they lie, and what the summary says of the others."""

import json
import tarfile
from pathlib import Path

import pytest
from npm_support import SERVER, STALE_SCRIPT, as_package
from support import STALE

BUNDLE = (
    f"// node_modules/peer/dist/index.js\n{STALE_SCRIPT.replace('isUn', 'wasUn')}"
    f"// src/index.ts\n{STALE_SCRIPT}"
)


def paths(project, *arguments):
    return [each["path"] for each in project.json(*arguments)["findings"]]


@pytest.mark.parametrize(
    ("read", "passed_over"),
    [
        ("src/index.ts", ["dist/index.js", "dist/index.d.ts"]),
        ("src/index.js", ["build/index.js"]),
        ("src/index.ts", ["lib/index.js"]),
        ("index.ts", ["index.js"]),
        ("dist/index.js", ["dist/index.d.ts"]),
        ("dist/index.mjs", ["dist/index.js", "dist/index.cjs"]),
        ("dist/esm/index.js", ["dist/cjs/index.js"]),
        ("lib/index.js", ["lib/index.min.js"]),
    ],
)
def test_a_copy_is_passed_over_and_counted(project, read, passed_over):
    as_package(project, dict.fromkeys((read, *passed_over), STALE_SCRIPT))
    assert paths(project) == [read]
    assert f"Passed over: {len(passed_over)} file" in project.run("check").stdout


def test_a_launcher_does_not_hide_the_build_that_it_starts(project):
    files = {"bin/cli.js": 'require("../dist");', "dist/index.js": STALE_SCRIPT}
    assert as_package(project, files).found() == ["dist/index.js:2 stale-error-code"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("head", ["// ", "//#region "])
def test_a_bundled_dependency_is_passed_over_and_counted(project, head, line_end, encoding):
    data = BUNDLE.replace("// ", head).replace("\n", line_end).encode(encoding)
    assert as_package(project, {"dist/cli.js": data}).found() == ["dist/cli.js:7 stale-error-code"]
    assert "the dependencies that are bundled into 1 file" in project.run("check").stdout


def test_a_tarball_is_audited_from_its_root(project):
    as_package(project, {"dist/index.js": STALE_SCRIPT, "dist/index.d.ts": STALE_SCRIPT})
    with tarfile.open("app-1.0.0.tgz", "w:gz") as archive:
        archive.add("package.json", "package/package.json")
        archive.add("dist", "package/dist")
    assert paths(project, "app-1.0.0.tgz") == ["dist/index.js"]


def install(project, folder, name):
    manifest = json.dumps({"name": name, "version": "1.0.0", "dependencies": {SERVER: "^2.0.0"}})
    project.write({f"{folder}/package.json": manifest, f"{folder}/dist/index.js": STALE_SCRIPT})


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("node_modules/gate", "gate"),
        ("node_modules/@acme/gate", "@acme/gate"),
        ("node_modules/outer/node_modules/gate", "gate"),
        ("node_modules/.pnpm/@acme+gate@1.0.0/node_modules/@acme/gate", "@acme/gate"),
    ],
)
def test_installed_packages_are_audited_only_when_named(project, folder, name):
    install(as_package(project, {"index.js": ""}), folder, name)
    assert paths(project) == []
    result = project.json("node_modules")
    assert [each["path"] for each in result["findings"]] == [f"{folder}/dist/index.js"]
    assert [each["name"] for each in result["projects"]] == [name]


def test_a_package_that_pnpm_links_to_is_audited_once(project):
    stored = ".pnpm/gate@1.0.0/node_modules/gate"
    install(as_package(project, {}), f"node_modules/{stored}", "gate")
    Path("node_modules/gate").symlink_to(stored, target_is_directory=True)
    assert paths(project, "node_modules") == [f"node_modules/{stored}/dist/index.js"]
    assert len(paths(project, "node_modules/gate")) == 1


@pytest.mark.parametrize(("server", "client"), [("", ""), ("server/", "client/"), ("", "web/")])
def test_a_python_server_and_a_typescript_client_are_both_audited(project, server, client):
    (project.root / "pyproject.toml").unlink()
    project.write({f"{server}pyproject.toml": '[project]\nname = "server"', f"{server}a.py": STALE})
    project.write({f"{client}package.json": '{"name": "client"}', f"{client}a.ts": STALE_SCRIPT})
    assert sorted(paths(project)) == sorted([f"{server}a.py", f"{client}a.ts"])
    assert "1 Python file and 1 TypeScript" in project.run("check").stdout


def test_a_python_test_does_not_pin_the_constant_of_a_script(project):
    project.write(
        {
            "package.json": "{}",
            "wire.ts": 'export const MCP = "2026-07-28", HEADER_MISMATCH = -32020;',
            "wire.test.ts": """
                import { HEADER_MISMATCH } from "./wire";
                it("refuses", () => expect(ask().code).toBe(HEADER_MISMATCH));
            """,
            "tests/test_wire.py": "def test_mismatch(reply):\n    assert reply.code == -32020",
        }
    )
    assert project.found() == ["wire.ts:1 tautological-test"]


@pytest.mark.parametrize("name", ["audit.html", "audit.md"])
def test_the_report_shows_a_finding_in_a_script(project, name):
    as_package(project, {"src/client.ts": STALE_SCRIPT}).run("report", "--output", name)
    assert "src/client.ts" in project.read(name)
    assert "error.code === " in project.read(name)
