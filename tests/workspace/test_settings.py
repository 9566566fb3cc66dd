import pytest
from support import STALE

RETIRED = "raise Failure(-32002, 'Resource not found')"


@pytest.mark.parametrize(
    ("settings", "flags", "code"),
    [
        ("", [], 1),
        ('ignore = ["stale-error-code"]', [], 0),
        ('ignore = ["stale-error-code"]', ["--select", "stale-error-code"], 1),
        ('select = ["wrong-lane"]', [], 0),
        ('fail-on = "never"', [], 0),
        ('fail-on = "never"', ["--fail-on", "error"], 1),
        ('revision = "2025-11-25"', [], 0),
        ('revision = "2025-11-25"', ["--revision", "2026-07-28"], 1),
        ('exclude = ["vendor/"]', [], 0),
        ('exclude = ["./lib/vendor"]', [], 0),
        ('exclude = ["lib/**/*.py", "!**/client.py"]', [], 1),
        ("", ["--exclude", "lib/vendor/client.py"], 0),
        ('tests = ["lib/vendor"]\nignore = ["stale-fixture"]', [], 0),
    ],
)
def test_settings_and_the_flags_over_them(project, settings, flags, code):
    project.write({"app.py": "", "lib/vendor/client.py": STALE}).configure(settings)
    assert project.run("check", *flags).exit_code == code


def test_a_test_folder_can_be_declared_production(project):
    project.write({"tests/client.py": STALE}).configure('tests = ["!tests/"]')
    assert project.found() == ["tests/client.py:2 stale-error-code"]


@pytest.mark.parametrize(
    ("speaks", "era", "severity"),
    [
        ('"2025-11-25"', "legacy", "warning"),
        ('"2026-07-28"', "modern", "error"),
        ('"legacy", "modern"', "dual", "error"),
    ],
)
def test_speaks_sets_the_era(project, speaks, era, severity):
    document = project.write({"app.py": RETIRED}).configure(f"speaks = [{speaks}]").json()
    assert (document["era"], document["findings"][0]["severity"]) == (era, severity)


def test_paths_in_settings_count_from_the_project(project, monkeypatch):
    project.write({"lib/app.py": RETIRED, "own.toml": 'extends = "2025-11-25"'})
    project.configure('rules = "own.toml"')
    monkeypatch.chdir("lib")
    assert project.json()["revision"] == "2025-11-25"


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ('fail_on = "error"', "did you mean `fail-on`"),
        ('ignore = ["stale-fixtures"]', "did you mean `stale-fixture`"),
        ('select = "wrong-lane"', "`tool.spec-auditor.select`"),
        ('speaks = ["2026-07-29"]', "did you mean `2026-07-28`"),
        ('baseline = "absent.json"', "absent.json"),
        ("select = [", "pyproject.toml"),
        ('exclude = ["[z-a].py"]', "not a gitignore pattern: bad character range z-a"),
        ('rules = "a\\u0000.toml"', "no file can have this name"),
        pytest.param(f"select = {'9' * 5000}", "5000 digits", id="long number"),
    ],
)
def test_a_mistake_exits_with_its_cause(project, settings, complaint):
    result = project.write({"app.py": ""}).configure(settings).run("check")
    assert result.exit_code == 2
    assert complaint in result.stderr


def test_settings_as_windows_saves_them(project):
    text = project.write({"app.py": STALE}).configure('fail-on = "never"').read("pyproject.toml")
    project.write({"pyproject.toml": text.replace("\n", "\r\n").encode("utf-8-sig")})
    assert project.run("check").exit_code == 0
    result = project.write({"pyproject.toml": text.encode("utf-16")}).run("check")
    assert (result.exit_code, "UTF-8" in result.stderr) == (2, True)
