"""Logs, consoles and file systems as CI runners, containers and Windows have them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import COMMAND, ROOT, STALE

from auditor.cli import console, main

LOUD = """
from mcp import MCPError
def limit():
    raise MCPError(-32050, "Slow {0} down ##[error]a ##vso[task.complete] ::error ::b")
"""


def test_concise_is_one_line_a_finding(project):
    [line] = project.write({"a.py": STALE}).run("check", "--format", "concise").stdout.splitlines()
    assert line.startswith("a.py:2:26: error[stale-error-code] MCP 2026-07-28 peers send -32022")


@pytest.mark.parametrize("form", ["text", "concise", "json", "sarif", "github", "gitlab"])
def test_audited_text_is_no_command_to_a_runner(project, form):
    printed = project.write({"a.py": LOUD}).run("check", "--format", form).stdout
    assert "Slow" in printed
    assert "##[" not in printed
    assert "##vso[" not in printed
    assert form == "json" or " ::error" not in printed


def test_sarif_doubles_braces_and_links_related_places(project):
    project.write({"a.py": LOUD, "b.py": "CODE = -32004\n" + STALE.replace("-32004", "CODE")})
    results = json.loads(project.run("check", "--format", "sarif").stdout)["runs"][0]["results"]
    loud, stale = (each["message"]["text"] for each in results)
    assert "Slow {{0}} down" in loud
    assert stale.endswith("Related: [b.py:3](1).")
    assert "primaryLocationLineHash" not in results[0]["partialFingerprints"]


def test_redirected_output_is_utf8_under_any_code_page(project):
    project.write({"größe/__init__.py": "", "größe/wire.py": "HEADER_MISMATCH = -32020"})
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*COMMAND, "pin"], env=environment, capture_output=True, check=True)
    assert "größe.wire" in done.stdout.decode()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_no_finding(project):
    project.write({"a.py": ""})
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, "check"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr == "Error: standard output: No space left on device\n"


def test_a_path_on_another_drive_is_shown_whole(project, monkeypatch):
    def relpath(*_):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    project.write({"a.py": STALE})
    monkeypatch.setattr(os.path, "relpath", relpath)
    assert [each.place.path for each in project.findings()] == [f"{project.root.as_posix()}/a.py"]


def test_on_windows_paths_are_expanded_and_patterns_are_not(project, monkeypatch):
    project.write({"a.py": "", "b.py": "", "[c].py": ""})
    asked = {}
    monkeypatch.setattr("click.Group.main", lambda _, **options: asked.update(options))
    main.main()
    assert asked == {"windows_expand_args": False}
    monkeypatch.setattr(sys, "platform", "win32")
    paths = console._expanded([Path("?.py"), Path("[c].py"), Path("none*")])
    assert list(map(str, paths)) == ["a.py", "b.py", "[c].py", "none*"]


def test_a_fix_keeps_the_file_itself(project):
    path = project.write({"a.py": STALE}).root / "a.py"
    path.chmod(0o750)
    before = path.stat()
    project.run("check", "--fix")
    assert "-32022" in project.read("a.py")
    assert path.stat()[:6] == before[:6]  # mode, inode, device, links, owner and group


def test_a_fix_that_cannot_be_written_changes_nothing(project, monkeypatch):
    def guarded(path, mode="r", plain=Path.open, **options):
        if path.name == "b.py" and "+" in mode:
            raise PermissionError(13, "Permission denied")
        return plain(path, mode, **options)

    project.write({"a.py": STALE, "b.py": STALE, "c.py": STALE})
    monkeypatch.setattr(Path, "open", guarded)
    done = project.run("check", "--fix")
    assert done.exit_code == 2
    assert "nothing is fixed, since b.py: Permission denied" in done.stderr
    assert {project.read(f"{name}.py") for name in "abc"} == {STALE}


def test_adjacent_template_strings_are_read(project):
    project.write({"a.py": STALE + 'query = (t"a {1} "\n         rt"b")\n'})
    assert project.found() == ["a.py:2 stale-error-code"]


def test_the_hook_runs_on_commits_and_reads_what_is_tracked():
    hook = (ROOT / ".pre-commit-hooks.yaml").read_text(encoding="utf-8")
    assert "--tracked" in hook
    assert "stages: [pre-commit" in hook
