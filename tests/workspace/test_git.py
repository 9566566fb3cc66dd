"""In a repository, git says which files count."""

import os

import pytest
from support import STALE, git

FOUND = ["data/a.py:2 stale-error-code"]


@pytest.fixture
def repository(project):
    git(project.root, "init")
    return project.write({"main.py": "", "data/a.py": STALE})


@pytest.mark.parametrize("folder", ["data", "build", "dist"])
def test_a_tracked_file_always_counts(repository, folder):
    (repository.root / "data").rename(repository.root / folder)
    assert repository.write({".gitignore": f"{folder}/"}).found() == []
    git(repository.root, "add", "--force", folder)
    assert repository.found() == [f"{folder}/a.py:2 stale-error-code"]


@pytest.mark.parametrize("rules", ["data/**\n!data/a.py", "*\n!*/\n!*.py\n!*.toml"])
@pytest.mark.parametrize("is_repository", [True, False])
def test_a_pattern_may_take_a_file_back(project, rules, is_repository):
    if is_repository:
        git(project.root, "init")
    assert project.write({".gitignore": rules, "data/a.py": STALE}).found() == FOUND


def test_a_private_exclusion_holds_unless_the_path_is_named(repository):
    assert repository.write({".git/info/exclude": "data/"}).found() == []
    assert repository.run("check", "data").exit_code == 1


def test_an_inner_repository_has_its_own_say(repository):
    repository.write(
        {".gitignore": "a.py", "data/pyproject.toml": repository.read("pyproject.toml")}
    )
    git(repository.root / "data", "init")
    assert repository.found() == FOUND


def test_an_untracked_file_neither_blocks_nor_excuses_a_commit(repository):
    git(repository.root, "add", "pyproject.toml", "main.py")
    assert repository.run("check", "--tracked").exit_code == 0
    held = "def test_unsupported_version(reply):\n    assert reply.code == {}\n"
    repository.write({"tests/test_old.py": held.format(-32004)})
    git(repository.root, "add", "tests")
    repository.write({"tests/test_new.py": held.format(-32022)})
    assert repository.found("stale-fixture") == []
    assert [each["check"] for each in repository.json("--tracked")["findings"]] == ["stale-fixture"]


def test_a_partial_commit_has_an_index_of_its_own(repository, monkeypatch):
    git(repository.root, "add", "--all")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/next-index")
    git(repository.root, "add", "pyproject.toml", "main.py")
    assert repository.run("check", "--tracked").exit_code == 0


def test_tracked_files_need_a_repository(project):
    done = project.write({"a.py": ""}).run("check", "--tracked")
    assert (done.exit_code, "git tracks nothing here" in done.stderr) == (2, True)


def test_without_git_nothing_is_left_out_and_the_summary_says_so(repository, monkeypatch):
    repository.write({".gitignore": "data/"})
    monkeypatch.setenv("PATH", "")
    done = repository.run("check")
    assert done.exit_code == 1
    assert "Files that git ignores were read too: git cannot be started." in done.stdout


def test_a_folder_that_cannot_be_listed_costs_only_itself(repository, monkeypatch):
    def scandir(path, plain=os.scandir):
        if str(path).endswith("/volume"):
            raise PermissionError(13, "Permission denied")
        return plain(path)

    repository.write({"volume/x.py": ""})
    monkeypatch.setattr(os, "scandir", scandir)
    assert repository.found() == [*FOUND, "volume:1 unreadable-file"]
    assert repository.configure('exclude = ["volume/"]').found() == FOUND
