import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from support import ROOT, STALE, commit_all, copy_checkout, copy_sample, git, published


def test_sarif_is_valid(project):
    schema = json.loads(published("sarif-schema-2.1.0.json").read_text())
    output = copy_sample("stale-client", project).run(
        "check", "--format", "sarif", "--min-severity", "note"
    )
    jsonschema.validate(json.loads(output.stdout), schema)


def test_sarif_has_what_github_needs(project):
    [run] = json.loads(
        copy_sample("stale-client", project).run("check", "--format", "sarif").stdout
    )["runs"]
    assert len(run["results"]) == 3
    for result in run["results"]:
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        assert rule["id"] == result["ruleId"]
        assert rule["help"]["text"]
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert result["partialFingerprints"]["specAuditor/v1"]
        assert result["relatedLocations"]


def test_ci_formats_count_paths_from_the_repository(project, monkeypatch):
    project.write({"my app/pyproject.toml": "", "my app/a,b:c%.py": STALE})
    git(project.root, "init")
    monkeypatch.chdir("my app")
    output = {
        form: project.run("check", "--format", form).stdout
        for form in ("sarif", "github", "gitlab")
    }
    assert '"uri": "my%20app/a%2Cb%3Ac%25.py"' in output["sarif"]
    assert output["github"].startswith(
        "::error title=stale-error-code,file=my "
        "app/a%2Cb%3Ac%25.py,line=2,endLine=2,col=26,endColumn=32::"
    )
    assert json.loads(output["gitlab"])[0]["location"] == {
        "path": "my app/a,b:c%.py",
        "lines": {"begin": 2},
    }


def test_source_text_cannot_start_a_workflow_command(project):
    project.write({"app.py": r"raise Failure(-32029, 'Slow 100%\n::add-mask::x')"})
    [line] = project.run("check", "--format", "github").stdout.splitlines()
    assert "100%25" in line


def test_gitlab_keeps_two_copies_of_a_fault_apart(project):
    issues = json.loads(
        project.write({"app.py": STALE * 2}).run("check", "--format", "gitlab").stdout
    )
    assert len({each["fingerprint"] for each in issues}) == 2


def test_the_action_passes_its_inputs_as_text(project, tmp_path):
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    assert not any("${{" in step["run"] for step in steps)
    (tmp_path / "spec-auditor").mkdir()
    (tmp_path / "spec-auditor/bin").symlink_to(Path(sys.executable).parent)
    project.write({"$(touch x) y/app.py": STALE})
    inputs = {
        "PATH": "$(touch x) y",
        "FORMAT": "sarif",
        "OUTPUT": "my out",
        "FAIL_ON": "",
        "MIN_SEVERITY": "note",
    }
    variables = {f"AUDIT_{name}": value for name, value in inputs.items()}
    assert variables.keys() == steps[-1]["env"].keys()
    done = subprocess.run(
        ["bash", "-e", "-c", steps[-1]["run"]],
        env=os.environ | variables | {"RUNNER_TEMP": str(tmp_path)},
    )
    assert done.returncode == 1
    assert "stale-error-code" in project.read("my out")
    assert not Path("x").exists()


@pytest.fixture(scope="module")
def hook_repository(tmp_path_factory):
    checkout = copy_checkout(tmp_path_factory.mktemp("hook") / "checkout")
    commit_all(checkout)
    return checkout


@pytest.mark.parametrize(
    ("sample", "code", "word"),
    [("stale-client", 1, "-32022"), ("repaired-client", 0, "Passed"), (None, 0, "Passed")],
)
def test_the_hook_under_pre_commit(project, hook_repository, tmp_path, sample, code, word):
    commit_all(copy_sample(sample, project).root if sample else project.root)
    command = [sys.executable, "-m", "pre_commit", "try-repo", hook_repository, "spec-auditor"]
    environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "pre-commit")}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, word in done.stdout) == (code, True), done.stdout
