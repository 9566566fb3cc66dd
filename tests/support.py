import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tomli

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "samples"
COMMAND = [sys.executable, "-m", "auditor"]
STALE = "def is_unsupported_version(error):\n    return error.code == -32004\n"


def copy_sample(name, project):
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(SAMPLES / name, project.root, dirs_exist_ok=True, ignore=caches)
    return project


def copy_checkout(target):
    names = ".git", ".venv", "venv", "build", "*.egg-info", "__pycache__", ".*_cache", "samples"
    return shutil.copytree(ROOT, target, ignore=shutil.ignore_patterns(*names))


def git(folder, *arguments, date="2026-08-01"):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    moment = f"{date}T12:00:00Z"
    dates = {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
    command = ["git", *identity, "-c", "commit.gpgsign=false", *map(str, arguments)]
    subprocess.run(command, cwd=folder, env=os.environ | dates, check=True, capture_output=True)


def commit_all(folder, date="2026-08-01"):
    git(folder, "init")
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "Change", date=date)


def published(path):
    """A file of the published specifications, which are no part of this project."""
    folder = os.environ.get("SPEC_AUDITOR_SPEC_DIR")
    if not folder:
        pytest.skip("SPEC_AUDITOR_SPEC_DIR is not set")
    return Path(folder, path)


def marked_cases(path):
    """Small projects, by name. `!check` marks the first place of an error, `?check` a warning."""
    cases = tomli.loads((ROOT / "tests" / path).read_text())
    return pytest.mark.parametrize("files", cases.values(), ids=cases)


def assert_findings_are_the_marked_ones(project, files):
    (project.root / "pyproject.toml").unlink()
    signs = {"error": "!", "warning": "?"}
    marked = [
        (path, number, mark)
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        for mark in re.findall(r"(?<= )[!?][a-z]+-[a-z-]+", line)
    ]
    found = [
        (each.place.path, each.place.line, signs[str(each.severity)] + each.check)
        for each in project.write(files).findings()
        if str(each.severity) in signs
    ]
    assert sorted(found) == sorted(marked)
