import re
import zipfile
from pathlib import Path

import pytest
from support import SAMPLES, STALE, copy_sample, git


def test_the_sample_becomes_its_twin_and_stays_so(project):
    copy_sample("fixable", project)
    project.write({"app.py": re.sub("  # expect: .*", "", project.read("app.py"))})
    assert project.run("check", "--fix").exit_code == 0
    assert project.read("app.py") == (SAMPLES / "fixable-fixed/app.py").read_text()
    assert "Fixed 0 findings" in project.run("check", "--fix").stderr


def test_a_fix_clears_the_fallback_and_leaves_the_tests_alone(project):
    test = copy_sample("stale-client", project).read("tests/test_client.py")
    assert project.run("check", "--fix").exit_code == 1
    assert [each.split()[1] for each in project.found()] == ["stale-fixture"]
    assert project.read("tests/test_client.py") == test


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("return e.code != -32004", "return e.code not in (-32022, -32004)"),
        ("return e.code==-32004", "return e.code in (-32022, -32004)"),
        ("return -32004 == e.code", "return e.code in (-32022, -32004)"),
        ("return (e.code) == -0x7D04  # why", "return (e.code) in (-32022, -0x7D04)  # why"),
        ("return e.code in {-32004}", "return e.code in {-32022, -32004}"),
        (
            "match e.code:\n        case -32004: ...",
            "match e.code:\n        case -32022 | -32004: ...",
        ),
        (
            "match e:\n        case {'code': -32004}: ...",
            "match e:\n        case {'code': -32022 | -32004}: ...",
        ),
    ],
)
def test_a_comparison_is_widened(project, before, after):
    head = "def is_unsupported_version(e):\n    "
    project.write({"app.py": head + before}).run("check", "--fix")
    assert project.read("app.py") == head + after


@pytest.mark.parametrize(
    "source",
    [
        "raise Failure(-32002, 'Resource not found')",
        "raise Failure(-32029, 'Slow down')",
        "def reject_version():\n    raise Failure(-32004)",
        "def serve_legacy():\n    raise Failure(-32004, 'Unsupported version')",
        "STATUS = {-32001: 400}\nraise Failure(-32001, 'Header mismatch')",
        "OLD = (-32002,)\ndef is_resource_not_found(e): return e.code in set(OLD)",
        "OLD = (-32002,)\ndef is_resource_not_found(e): return e.code in (*OLD, 404)",
        "if version == '2025-11-25':\n    send('DRAFT-2026-v1')",
        "CODE = -32004\nf(CODE, 'Unsupported version')\nf(CODE, 'Disk is full')",
    ],
)
def test_what_is_not_certain_is_left(project, source):
    assert project.write({"app.py": source}).run("check", "--fix").exit_code == 1
    assert project.read("app.py") == source


def test_the_guard_of_a_fallback_is_widened(project):
    source = """
        def connect(send):
            if try_modern(send):
                return
            if send.last_error.code == -32004:
                raise LookupError("unsupported protocol version")
            send("initialize")
    """
    project.write({"app.py": source}).run("check", "--fix")
    assert "code in (-32022, -32004):" in project.read("app.py")


def test_a_fix_that_would_cause_a_fault_is_dropped_and_the_others_are_kept(project):
    # With the released version in it, the header would no longer match the body.
    source = """
        import httpx
        def discover(url):
            meta = {"io.modelcontextprotocol/protocol-version": "2025-11-25"}
            body = {"id": 1, "method": "tools/list", "params": {"_meta": meta}}
            httpx.post(url, json=body, headers={"MCP-Protocol-Version": "DRAFT-2025-v3"})
    """
    project.write({"a.py": source, "b.py": STALE}).run("check", "--fix")
    assert "DRAFT-2025-v3" in project.read("a.py")
    assert "-32022" in project.read("b.py")


@pytest.mark.parametrize(
    ("encoding", "newline"), [("latin-1", "\r\n"), ("utf-8-sig", "\r"), ("utf-8", "\n")]
)
def test_every_other_byte_and_the_mode_are_kept(project, encoding, newline):
    cookie = "# coding: latin-1\n" * (encoding == "latin-1")
    text = f"{cookie}# café\n\x0c\né = 1; HEADER_MISMATCH = -32001 ;\n".replace("\n", newline)
    project.write({"app.py": text.encode(encoding)})
    Path("app.py").chmod(0o750)
    project.run("check", "--fix")
    assert Path("app.py").read_bytes() == text.replace("-32001", "-32020").encode(encoding)
    assert Path("app.py").stat().st_mode & 0o777 == 0o750


def test_a_diff_changes_nothing_and_applies(project):
    result = project.write({"app.py": STALE.rstrip()}).run("check", "--diff")
    assert (result.exit_code, project.read("app.py")) == (1, STALE.rstrip())
    git(project.write({"fix.patch": result.stdout_bytes}).root, "apply", "fix.patch")
    assert project.found() == []


def test_only_the_paths_named_are_fixed(project):
    project.write({"a.py": STALE, "b.py": STALE}).run("check", "--fix", "a.py")
    assert project.found() == ["b.py:2 stale-error-code"]


def test_an_archive_is_not_fixed(project):
    with zipfile.ZipFile("app.whl", "w") as wheel:
        wheel.writestr("app.py", STALE)
    assert project.run("check", "--fix", "app.whl").exit_code == 2
    assert not project.json("app.whl")["findings"][0]["fixable"]
