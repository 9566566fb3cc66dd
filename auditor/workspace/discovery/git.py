"""Questions to git. None of them makes it run a program that the repository names."""

import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

_GIT = ["git", "-c", "core.fsmonitor=false", "-c", "protocol.allow=never"]
_IGNORED = ["ls-files", "-z", "--others", "--directory", "--ignored", "--exclude-standard"]
_MOST_SECONDS = 120
_INDEX = "GIT_INDEX_FILE"


class GitError(Exception):
    """Its message is git's own first line."""


def run_git(folder: Path, *arguments: str) -> bytes:
    # A hook's environment points git at the hook's own repository, which is the working directory.
    dropped = {"GIT_DIR", "GIT_WORK_TREE", *[_INDEX] * (folder != Path.cwd().resolve())}
    try:
        return subprocess.run(
            [*_GIT, *arguments],
            cwd=folder,
            env={key: value for key, value in os.environ.items() if key not in dropped},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_MOST_SECONDS,
        ).stdout
    except subprocess.CalledProcessError as error:
        first = error.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise GitError(first.removeprefix("fatal: ")) from error
    except subprocess.TimeoutExpired as error:
        raise GitError("git took too long") from error
    except OSError as error:
        raise GitError("git cannot be started") from error


def repository_of(folder: Path) -> Path | None:
    above = (folder, *folder.parents)
    return next((each for each in above if os.path.lexists(each / ".git")), None)


def is_ignored(repository: Path, folder: Path) -> bool:
    try:
        return bool(run_git(repository, "check-ignore", "--", str(folder)))
    except GitError:
        return False


def tracked(repository: Path, /) -> set[str]:
    return _paths(run_git(repository, "ls-files", "-z"))


def untracked(repository: Path, /) -> set[str]:
    """A folder stands for all that it holds. That goes for the next two as well."""
    return _paths(run_git(repository, "ls-files", "-z", "--others", "--directory"))


def ignored(repository: Path, /) -> set[str]:
    """A tracked file is never among them."""
    return _paths(run_git(repository, *_IGNORED))


def ignored_outside_git(folder: Path, /) -> set[str]:
    """What the `.gitignore` files would leave out of a new repository."""
    with TemporaryDirectory() as scratch:
        run_git(Path(scratch), "init", "--bare", "--template=")
        return _paths(run_git(folder, f"--git-dir={scratch}", "--work-tree=.", *_IGNORED))


def _paths(listing: bytes) -> set[str]:
    return {os.fsdecode(each).rstrip("/") for each in listing.split(b"\0") if each}
