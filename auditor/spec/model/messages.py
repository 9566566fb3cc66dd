"""What requests, results and other records must hold."""

from typing import Annotated

from msgspec import Meta as Limits

from auditor.base.words import words_of
from auditor.spec.model.table import Integer, Phrases, Table


class Meta(Table, frozen=True):
    field: str
    prefix: str
    version: str
    required: tuple[str, ...]
    code: Integer
    cite: str
    optional: tuple[str, ...] = ()

    @property
    def keys(self) -> tuple[str, ...]:
        return (*self.required, *self.optional)

    @property
    def mark(self) -> str:
        """The word of the prefix that survives any misspelling of the rest."""
        return max(words_of(self.prefix), key=len, default=self.prefix)

    def is_named_by(self, name: str) -> bool:
        return set(words_of(self.field)) <= set(words_of(name))


class Headers(Table, frozen=True):
    version: str
    method: str
    name: str
    code: Integer
    cite: str
    status: Integer
    named: dict[str, str] = {}
    plain: tuple[str, ...] = ()
    encoded: tuple[str, ...] = ()
    codecs: tuple[str, ...] = ()
    accept: tuple[str, ...] = ()


class Values(Table, frozen=True):
    cite: str
    allowed: tuple[str, ...] = ()
    minimum: Integer | None = None
    extended: tuple[str, ...] = ()
    needs: dict[str, tuple[str, ...]] = {}
    elsewhere: dict[str, str] = {}

    def __post_init__(self) -> None:
        if bool(self.allowed) == (self.minimum is not None):
            raise ValueError("give either `allowed` or `minimum`")

    def allows(self, value: object) -> bool:
        if self.minimum is not None:
            return isinstance(value, int | float) and value >= self.minimum and value % 1 == 0
        is_prefixed = bool(self.extended) and "/" in str(value)
        return value in (*self.allowed, *self.extended) or is_prefixed


class ResultShape(Table, frozen=True):
    mark: str
    required: tuple[str, ...]
    cite: str


class ResultKind(Table, frozen=True):
    field: str
    final: str


class RecordKind(Table, frozen=True, eq=False):
    title: str
    marks: Phrases = ()
    under: tuple[str, ...] = ()
    has: tuple[str, ...] = ()
    one_of: tuple[str, ...] = ()
    unlike: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    cite: str = ""


class Wrapper(Table, frozen=True):
    one_of: Annotated[dict[str, str], Limits(min_length=1)]
    cite: str
    bare_in: tuple[str, ...] = ()
    """The methods whose result is the first member itself."""
