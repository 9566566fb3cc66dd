"""Error codes, and what they mean."""

from datetime import date

from msgspec import field

from auditor.spec.model.table import Integer, Phrases, Table

_WIDEST_SPAN = 10_000

# JSON-RPC itself sets these, whichever protocol rides on it.
JSON_RPC_ERRORS = range(-32768, -31999)
JSON_RPC_SERVER_ERRORS = JSON_RPC_ERRORS[-100:]
JSON_RPC_CODES = JSON_RPC_ERRORS[:-100]


class Span(Table, frozen=True):
    low: Integer
    high: Integer

    def __post_init__(self) -> None:
        if self.low > self.high:
            raise ValueError("`low` is above `high`")
        if self.high - self.low > _WIDEST_SPAN:
            raise ValueError(f"a range may hold at most {_WIDEST_SPAN:,} codes")

    @property
    def members(self) -> range:
        return range(self.low, self.high + 1)

    def __contains__(self, code: object) -> bool:
        return isinstance(code, int) and self.low <= code <= self.high

    def __str__(self) -> str:
        near, far = sorted((self.low, self.high), key=abs)
        return f"{near}..{far}"


class Codes(Table, frozen=True):
    watched: Span
    reserved: Span | None = None
    advice: str = ""
    cite: str = ""
    standard: dict[str, Integer] = {}

    @property
    def edges(self) -> set[int]:
        """The numbers by which code may spell out the ends of the ranges."""
        ends = [
            end for span in (self.watched, self.reserved) if span for end in (span.low, span.high)
        ]
        return {end + step for end in ends for step in (0, 1)}


class FormerCode(Table, frozen=True):
    code: Integer
    source: str = field(name="in")
    since: date | None = None
    until: date | None = None
    accept: bool = False

    @property
    def is_draft(self) -> bool:
        return self.source == "draft"


class Error(Table, frozen=True):
    title: str
    words: Phrases
    cite: str
    code: Integer | None = None
    was: tuple[FormerCode, ...] = ()
    about: Phrases = ()
    qualifiers: tuple[str, ...] = ()
    data: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    instead: str = ""
    causes: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    is_demanded: bool = False

    def __post_init__(self) -> None:
        if not self.words or not all(self.words):
            raise ValueError("`words` needs at least one phrase, and a word in each")

    def former(self, code: object) -> FormerCode | None:
        return next((former for former in self.was if former.code == code), None)


class Status(Table, frozen=True):
    status: Integer
    cite: str
