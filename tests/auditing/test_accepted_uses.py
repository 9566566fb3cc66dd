"""A baseline or a comment accepts the uses that were there, and no new one in another file."""

import json

import pytest
from support import STALE, git

USE = 'def session(headers):\n    return headers["Mcp-Session-Id"]'
OLD = {"pyproject.toml": "", "version.py": 'MCP_VERSION = "2025-11-25"', "m.py": USE}
KNOWN = ("--baseline", "known.json")


def places(project, *arguments):
    return [(each["path"], each["check"]) for each in project.json(*arguments)["findings"]]


@pytest.mark.parametrize("name", ["a.py", "z.py"])
def test_a_new_file_with_a_removed_feature(project, name):
    project.write(OLD).run("check", "--write-baseline", "known.json")
    assert places(project, *KNOWN) == []
    assert places(project.write({name: USE}), *KNOWN) == [(name, "removed-feature")]


def test_the_other_uses_stay_accepted_when_the_first_goes(project):
    project.write(OLD | {"z.py": USE}).run("check", "--write-baseline", "known.json")
    found = project.write({"m.py": ""}).json(*KNOWN)
    assert (found["findings"], found["unmatched_in_baseline"]) == ([], 0)


def test_a_new_file_that_uses_an_accepted_constant(project):
    user = "from wire import CODE\n" + STALE.replace("-32004", "CODE")
    project.write({"wire.py": "CODE = -32004", "a.py": user})
    project.run("check", "--write-baseline", "known.json")
    assert places(project.write({"b.py": user}), *KNOWN) == [("b.py", "stale-error-code")]


def test_a_comment_on_a_use_covers_its_own_file(project):
    commented = f"{USE}  # spec-auditor: ignore[removed-feature] until 3.0"
    assert places(project.write(OLD | {"m.py": commented})) == []
    assert places(project.write({"a.py": USE})) == [("a.py", "removed-feature")]
    assert places(project.write({"a.py": commented})) == []


def test_an_entry_that_names_no_files_accepts_every_use_in_every_member(project):
    project.write(OLD).run("check", "--write-baseline", "known.json")
    [entry] = json.loads(project.read("known.json"))["findings"]
    plain = {key: entry[key] for key in ("path", "check", "rule", "fingerprint")}
    project.write({"known.json": json.dumps({"format": 1, "findings": [plain]}), "z.py": USE})
    project.write({f"member/{name}": text for name, text in OLD.items()})
    assert len(places(project)) == 2
    assert places(project, *KNOWN) == []


def test_one_baseline_serves_a_repository_and_each_member(project):
    git(project.root, "init")
    needs = project.read("pyproject.toml")
    project.write({"a/pyproject.toml": needs, "a/x.py": STALE, "b/pyproject.toml": needs})
    project.run("check", "--write-baseline", "known.json")
    assert places(project, "a", *KNOWN) == []
    assert places(project.write({"b/x.py": STALE}), *KNOWN) == [("b/x.py", "stale-error-code")]
    project.run("check", "b", "--write-baseline", "known.json")
    assert places(project, *KNOWN) == []


def test_a_baseline_that_hides_everything_is_mentioned(project):
    project.write({"a.py": STALE}).run("check", "--write-baseline", "known.json")
    assert "No findings outside the baseline" in project.run("check", *KNOWN).stdout
    assert "1 finding in the baseline" in project.run("check", "--diff", *KNOWN).stderr
