"""When each line was written, from git.

Only committed objects are read. Blaming the working tree would run the repository's own filters.
"""

import os
import shutil
from datetime import date, datetime, timezone
from difflib import SequenceMatcher
from pathlib import Path

from auditor.base.source import Source
from auditor.workspace.discovery.git import GitError, run_git

_BLAME = ["blame", "--line-porcelain", "-w", "-M", "-C", "--no-textconv", "--no-ignore-revs-file"]


class NoHistoryError(Exception):
    """Its message completes "There is no history: ..."."""


class Blame:
    def __init__(self, root: Path | None) -> None:
        if root is None:
            raise NoHistoryError("an archive has none")
        self._root = root
        shallow = self._git(
            "this is not a git repository, or git will not read it",
            "rev-parse",
            "--is-shallow-repository",
        )
        if shallow.strip() != b"false":
            raise NoHistoryError("this is a shallow clone, whose dates would be wrong")
        names = self._git("nothing is committed yet", "ls-tree", "-r", "-z", "--name-only", "HEAD")
        self._committed = set(map(os.fsdecode, names.split(b"\0")))
        self._dates: dict[str, dict[int, date]] = {}

    def written(self, source: Source, line: int) -> date | None:
        """None for a line that is not committed."""
        if source.path not in self._dates:
            self._dates[source.path] = self._blame(source) if source.path in self._committed else {}
        return self._dates[source.path].get(line)

    def _blame(self, source: Source) -> dict[int, date]:
        days: list[date] = []
        committed: list[str] = []
        output = self._git(f"git cannot blame {source.path}", *_BLAME, "HEAD", "--", source.path)
        for row in output.split(b"\n"):
            if row.startswith(b"author-time "):
                day = datetime.fromtimestamp(int(row.split()[1]), timezone.utc).date()
            elif row.startswith(b"\t"):
                for part in row.rstrip(b"\r").split(b"\r"):  # git ends no line at a lone CR
                    days.append(day)
                    committed.append(_essence(part.decode("latin-1")))
        current = list(map(_essence, source.lines))
        blocks = SequenceMatcher(None, committed, current).get_matching_blocks()
        return {new + at + 1: days[old + at] for old, new, size in blocks for at in range(size)}

    def _git(self, failure: str, *arguments: str) -> bytes:
        try:
            return run_git(self._root, "--literal-pathspecs", *arguments)
        except GitError as error:
            raise NoHistoryError(failure if shutil.which("git") else str(error)) from error


def _essence(line: str) -> str:
    """What stays the same in any encoding and indentation."""
    return "".join(each for each in line if "!" <= each <= "~")
