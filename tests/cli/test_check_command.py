import tarfile
import zipfile

import pytest
from support import STALE


def test_json_has_the_promised_shape(project):
    document = project.write({"src/client.py": STALE}).json()
    assert (document["format"], document["protocol"]) == (1, "mcp")
    assert (document["revision"], document["era"]) == ("2026-07-28", "dual")
    [finding] = document["findings"]
    assert set(finding) >= {
        "check",
        "rule",
        "severity",
        "message",
        "advice",
        "related",
        "fixable",
        "fingerprint",
    }
    assert [finding[key] for key in ("path", "line", "column", "end_line", "end_column")] == [
        "src/client.py",
        2,
        26,
        2,
        32,
    ]
    assert finding["cite"]["item"] == "minor-12"


def test_text_marks_the_span_and_sums_up(project):
    project.write({"client.py": STALE + "TIMEOUT = -32001\n", "web/app.ts": ""})
    output = project.run("check").stdout
    assert "error[stale-error-code]" in output
    assert "2 | return error.code == -32004\n  |                      ^^^^^^" in output
    for part in ("minor change 12", "1 error in 1 Python file", "1 note", "1 TypeScript file"):
        assert part in output
    assert "\x1b" not in output


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([], 1),
        (["--fail-on", "never"], 0),
        (["--ignore", "stale-error-code"], 0),
        (["--select", "reserved-error-code,unreadable-file"], 0),
        (["other.py"], 0),
        (["other.py", "--fail-on", "note"], 1),
    ],
)
def test_exit_codes(project, arguments, code):
    project.write({"client.py": STALE, "other.py": "TIMEOUT = -32001"})
    assert project.run("check", *arguments).exit_code == code


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "nowhere: no such file"),
        (["broken.whl"], "not a readable archive"),
        (["--select", "stale-eror-code"], "did you mean `stale-error-code`"),
        (["--revision", "2026-07-27"], "did you mean `2026-07-28`"),
        (["--rules", "absent.toml"], "absent.toml"),
        ([], "no source file"),
    ],
)
def test_a_refusal_is_one_line_with_its_cause(project, arguments, cause):
    result = project.write({"broken.whl": "no zip"}).run("check", "--fail-on", "never", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1


def test_a_named_file_that_is_not_read_does_not_pass(project):
    assert project.write({"app.py": "", "script": STALE}).run("check", "script").exit_code == 2


def test_a_file_is_reported_once_however_it_is_reached(project):
    project.write({"inner/pyproject.toml": "", "inner/app.py": STALE})
    (project.root / "link.py").symlink_to("inner/app.py")
    assert [each["path"] for each in project.json(".", "inner")["findings"]] == ["inner/app.py"]


def test_an_empty_project_may_be_allowed(project):
    assert project.run("check", "--allow-empty").exit_code == 0


def test_output_goes_to_a_file(project):
    result = project.write({"client.py": STALE}).run("check", "--output", "out.txt")
    assert result.stdout == ""
    assert "stale-error-code" in project.read("out.txt")


def test_ignored_and_installed_files_are_passed_over(project):
    folders = ("generated", "env/lib", "build/lib", "node_modules/x", "app")
    project.write({f"{folder}/client.py": STALE for folder in folders})
    project.write({".gitignore": "generated/\r\n", "env/pyvenv.cfg": ""})
    assert project.found() == ["app/client.py:2 stale-error-code"]


def test_a_syntax_error_is_a_finding_and_the_rest_is_audited(project):
    project.write({"a.py": "import mcp\ndef (:\nx = -32004", "b.py": STALE, "c.py": "def (:"})
    assert project.found() == ["a.py:2 unreadable-file", "b.py:2 stale-error-code"]


def test_archives_are_read_in_place(project):
    project.write({"app/client.py": STALE})
    with zipfile.ZipFile("app-1-py3-none-any.whl", "w") as wheel:
        wheel.write("app/client.py")
    with tarfile.open("app-1.tar.gz", "w:gz") as sdist:
        sdist.add("app", "app-1/app")
    for archive in ("app-1-py3-none-any.whl", "app-1.tar.gz"):
        assert [each["path"] for each in project.json(archive)["findings"]] == ["app/client.py"]


def test_paths_are_relative_to_the_working_directory(project, monkeypatch):
    project.write({"app/client.py": STALE, "docs/conf.py": ""})
    monkeypatch.chdir("docs")
    assert [each["path"] for each in project.json("..")["findings"]] == ["../app/client.py"]
