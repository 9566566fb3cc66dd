import json

import pytest
from support import STALE


@pytest.fixture
def accepted(project):
    project.write({"lib/client.py": STALE})
    assert project.run("check", "--write-baseline", "known.json").exit_code == 0
    return project.configure('baseline = "known.json"')


def test_format_1_stays_readable(project):
    entry = {
        "path": "lib/client.py",
        "check": "stale-error-code",
        "rule": "unsupported-protocol-version",
        "fingerprint": "71f5837819c06450527f",
    }
    project.write(
        {"lib/client.py": STALE, "known.json": json.dumps({"format": 1, "findings": [entry]})}
    )
    assert project.found(baseline="known.json") == []


def test_an_entry_survives_reformatting_moving_and_another_folder(accepted, monkeypatch):
    moved = (
        "import os\n\n\ndef is_unsupported_version(e):\n\treturn (\n  e['code']\n  == -32_004)\n"
    )
    accepted.write({"lib/client.py": moved})
    monkeypatch.chdir("lib")
    document = accepted.json()
    assert (document["findings"], document["baselined"]) == ([], 1)


def test_a_second_copy_is_new(accepted):
    accepted.write({"lib/client.py": STALE + "    return error.code == -32004\n"})
    assert accepted.found() == ["lib/client.py:3 stale-error-code"]


def test_entries_that_no_longer_match_are_counted(accepted):
    assert "1 no longer found" in accepted.write({"lib/client.py": ""}).run("check").stdout


@pytest.mark.parametrize("form", ["sarif", "github", "gitlab"])
def test_accepted_findings_stay_out_of_ci_formats(accepted, form):
    result = accepted.run("check", "--format", form)
    assert result.exit_code == 0
    assert "client.py" not in result.stdout


def test_writing_again_keeps_what_was_accepted_and_sorts_it(accepted):
    accepted.write({"a.py": STALE}).run("check", "--write-baseline", "known.json")
    entries = json.loads(accepted.read("known.json"))["findings"]
    assert [each["path"] for each in entries] == ["a.py", "lib/client.py"]


def test_writing_for_one_path_keeps_the_entries_of_others(accepted):
    accepted.write({"a.py": STALE}).run("check", "a.py", "--write-baseline", "known.json")
    assert accepted.found() == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_as_windows_saves_it(accepted, encoding):
    accepted.write(
        {"known.json": accepted.read("known.json").replace("\n", "\r\n").encode(encoding)}
    )
    assert accepted.found() == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 2}', "needs a later"),
        ("<<<<<<< HEAD", "not valid JSON"),
        ("[]", "Expected `object`"),
        ('{"format": 1, "\\ud800": []}', "half of a surrogate pair"),
    ],
)
def test_a_bad_baseline_names_its_cause(accepted, text, cause):
    result = accepted.write({"known.json": text}).run("check")
    assert (result.exit_code, cause in result.stderr) == (2, True)
