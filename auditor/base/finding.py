"""What an audit returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from auditor.base.words import counted, listed


class Severity(IntEnum):
    NOTE = 1
    WARNING = 2
    ERROR = 3

    def __str__(self) -> str:
        return self.name.lower()


@dataclass(frozen=True, order=True, kw_only=True)
class Place:
    """Lines and columns count from 1, in code points; the end is one past the last."""

    path: str
    line: int
    column: int
    end_line: int
    end_column: int
    message: str = ""
    excerpt: str = ""
    """The text of the first line."""


@dataclass(frozen=True, kw_only=True)
class Citation:
    item: str
    title: str
    url: str


@dataclass(frozen=True, order=True)
class Edit:
    """Replaces a span of a file's text. The path counts from the project's root."""

    path: str
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Identity:
    """With its check and its path, what tells one fault from another when lines move."""

    rule: str = ""
    owners: tuple[str, ...] = ()
    subject: str = ""
    copy: int = 0


@dataclass(frozen=True, kw_only=True)
class Finding:
    check: str
    rule: str
    severity: Severity
    message: str
    advice: str
    place: Place
    related: tuple[Place, ...] = ()
    cite: Citation | None = None
    fingerprint: str = ""
    """The same after reformatting or moving lines, and unique within one result."""
    project: str = ""
    """The path of the project that it was found in."""
    protocol: str = ""
    _identity: Identity = field(default=Identity(), repr=False)
    _uses: tuple[Place, ...] = field(default=(), repr=False, compare=False)
    """The related places that are uses, and no mere explanation."""
    _is_repeated: bool = field(default=False, repr=False, compare=False)
    """Its first place is only one of the uses, and not their common cause."""
    _edits: tuple[Edit, ...] = field(default=(), repr=False, compare=False)
    _together: int = field(default=0, repr=False, compare=False)
    _cap: str = field(default="", repr=False, compare=False)
    _is_aside: bool = field(default=False, repr=False, compare=False)
    _is_undecided: bool = field(default=False, repr=False, compare=False)

    @property
    def fixable(self) -> bool:
        return bool(self._edits)


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """Which eras of one protocol are spoken."""

    protocol: str
    title: str
    revision: str
    era: str
    evidence: tuple[str, ...]


def spoken(verdicts: Sequence[Verdict]) -> Sequence[Verdict]:
    """Where none is, the first."""
    return [each for each in verdicts if each.era != "none"] or verdicts[:1]


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One project's row in the summary."""

    path: str
    name: str
    version: str
    verdicts: tuple[Verdict, ...]
    sdks: tuple[str, ...]
    errors: int
    warnings: int

    @property
    def era(self) -> str:
        """With the protocols' names, unless the first is the only one that is spoken."""
        first, named = self.verdicts[0], spoken(self.verdicts)
        return first.era if [*named] == [first] else ", ".join(f"{v.title} {v.era}" for v in named)

    @property
    def title(self) -> str:
        if self.version:
            return f"{self.name} {self.version}"
        return self.name if self.path == "." else self.path

    @property
    def urgency(self) -> tuple[int, int, bool, str]:
        """The worst sorts first."""
        return -self.errors, -self.warnings, self.era == "none", self.path


@dataclass(frozen=True, kw_only=True)
class Result:
    protocol: str
    revision: str
    era: str
    """One of "none", "legacy", "modern" and "dual"."""
    era_evidence: tuple[str, ...]
    findings: tuple[Finding, ...]
    """Of every severity, ordered by path, line, column and check."""
    files_read: int
    unread_languages: Mapping[str, int]
    """How many source files there are in each language that is not analysed."""
    suppressed: int = 0
    baselined: int = 0
    unmatched_in_baseline: int = 0
    _verdicts: tuple[Verdict, ...] = field(default=(), repr=False, compare=False)
    """On each protocol, over all projects. `protocol`, `revision` and `era` are the first's."""
    _projects: tuple[Standing, ...] = field(default=(), repr=False, compare=False)
    _files_by_language: Mapping[str, int] = field(default_factory=dict, repr=False, compare=False)
    _remarks: tuple[str, ...] = field(default=(), repr=False, compare=False)
    _checks_left_out: int = field(default=0, repr=False, compare=False)
    _steps: int = field(default=0, repr=False, compare=False)

    @property
    def undecided(self) -> int:
        """How many of the notes are places that may matter and could not be decided."""
        return sum(each._is_undecided for each in self.findings)

    @property
    def _files(self) -> str:
        counts = self._files_by_language.items()
        return listed([counted(count, f"{name} file") for name, count in counts] or ["0 files"])
