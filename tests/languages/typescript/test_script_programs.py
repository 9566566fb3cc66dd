"""Sound programs in many authors' styles are silent, and each fault put into one is reported.

A program in `programs/` has `files`, and `faults` as [check, old text, new text].
"""

from pathlib import Path

import pytest
import tomli

import auditor

PROGRAMS = {
    name: program
    for path in sorted(Path(__file__).with_name("programs").glob("*.toml"))
    for name, program in tomli.loads(path.read_text(encoding="utf-8")).items()
}
FAULTS = [(name, fault) for name, each in PROGRAMS.items() for fault in each.get("faults", ())]
SOUND = "sound"


def files_of(name, fault):
    files = {"package.json": '{"name": "app"}'} | PROGRAMS[name]["files"]
    if fault == SOUND:
        return files
    _, old, new = PROGRAMS[name]["faults"][fault]
    assert sum(text.count(old) for text in files.values()) == 1, (name, fault)
    return {path: text.replace(old, new) for path, text in files.items()}


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    """The errors and warnings of each program, with each of its faults and with none."""
    root = tmp_path_factory.mktemp("programs")
    found = {each: [] for each in (*FAULTS, *((name, SOUND) for name in PROGRAMS))}
    for name, fault in found:
        for path, text in files_of(name, fault).items():
            (target := root / name / fault / path).parent.mkdir(parents=True, exist_ok=True)
            target.write_text(text, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        findings = auditor.audit([f"{name}/{fault}" for name, fault in found]).findings
    for each in findings:
        if each.severity > auditor.Severity.NOTE:
            name, fault, _ = each.place.path.split("/", 2)
            found[name, fault].append((each.check, each.place.line, each.message))
    return found


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_sound_program_is_silent(reported, name):
    assert reported[name, SOUND] == []


@pytest.mark.parametrize(("name", "fault"), FAULTS)
def test_a_fault_is_reported(reported, name, fault):
    wanted, _, _ = PROGRAMS[name]["faults"][fault]
    assert wanted in {check for check, _, _ in reported[name, fault]}
