"""The schema of a rules file. `docs/rules.md` describes each key for those who write one."""

from collections.abc import Iterator, Mapping
from datetime import date
from functools import cached_property
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta as Limits
from msgspec import Struct, field, structs
from packaging.ranges import VersionRange
from packaging.version import Version

from auditor.base.dependencies import releases, since
from auditor.base.words import words_of

_WIDEST_SPAN = 10_000

# JSON-RPC itself sets these, whichever protocol rides on it.
JSON_RPC_ERRORS = range(-32768, -31999)
JSON_RPC_SERVER_ERRORS = JSON_RPC_ERRORS[-100:]
JSON_RPC_CODES = JSON_RPC_ERRORS[:-100]

RoleName = Literal["server", "client", "proxy"]
Transport = Literal["stdio", "http"]
Integer = Annotated[int, Limits(ge=-(2**63), le=2**63 - 1)]
"""As TOML bounds it. Its reader takes any size."""
Constants = dict[str, Integer | str | tuple[str, ...]]
Phrases = tuple[tuple[str, ...], ...]
"""Alternatives, each a set of word stems that must all occur in one name or message."""


class Table(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab", omit_defaults=True):
    pass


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


class Marks(Table, frozen=True):
    """What shows, in source code, that a protocol or an era is meant."""

    imports: tuple[str, ...] = ()
    strings: tuple[str, ...] = ()
    words: tuple[str, ...] = ()


class Neighbour(Marks, frozen=True, kw_only=True):
    title: str
    codes: dict[Integer, str] = {}


class Era(Marks, frozen=True):
    versions: tuple[str, ...] = ()
    drafts: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    servers: tuple[str, ...] = ()


class OptIn(Table, frozen=True):
    """How code asks an SDK for the revision, where it otherwise speaks only older ones."""

    names: tuple[str, ...] = ()
    idle: tuple[str, ...] = ()


class Sdk(Table, frozen=True):
    speaks_from: str = ""
    successors: tuple[str, ...] = ()
    registry: Literal["pypi", "npm"] = "pypi"
    final_from: str = ""
    latest: str = ""
    cite: str = ""
    same_as: str = ""
    needs: dict[str, dict[str, str]] = {}
    uncapped: str = ""
    changes: tuple[str, ...] = ()
    package: str = ""
    serves_older: bool = True
    opt_in: OptIn | None = None
    constants: Constants = {}

    def __post_init__(self) -> None:
        if bool(self.speaks_from) == bool(self.successors):
            raise ValueError("give either `speaks-from` or `successors`")
        for release in (self.speaks_from or "0", self.final_from or "0"):
            Version(release)
        releases(self.uncapped)
        for spans in self.needs.values():
            for specifiers in (*spans, *spans.values()):
                releases(specifiers)

    @property
    def new_releases(self) -> VersionRange:
        """From the first pre-release of the one that speaks the revision."""
        return since(self.speaks_from) if self.speaks_from else VersionRange.empty()


class Timeline(Table, frozen=True):
    draft: date | None = None
    candidate: date | None = None
    final: date | None = None


class Negotiation(Table, frozen=True):
    probe: str
    handshake: str
    offer: str
    rejection: str
    legacy_answers: tuple[Integer, ...]
    cite: str
    handshake_cite: str
    rejection_status: Integer
    handshake_words: Phrases = ()
    receivers: tuple[str, ...] = ()
    probe_calls: tuple[str, ...] = ()
    handshake_calls: tuple[str, ...] = ()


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


class Status(Table, frozen=True):
    status: Integer
    cite: str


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


class Provisional(Table, frozen=True):
    kind: Literal["text", "field", "data", "required"]
    was: tuple[str, ...]
    cite: str
    now: str = ""
    under: str = ""
    until: date | None = None
    within: tuple[str, ...] = ()
    released_in: str = ""


class Feature(Table, frozen=True):
    title: str
    cite: str
    instead: str = ""
    removable: str = ""
    methods: tuple[str, ...] = ()
    requests: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    values: dict[str, tuple[str, ...]] = {}
    fails_on: str | tuple[str, ...] = ()
    guards: tuple[str, ...] = ()
    instead_in_server: str = ""
    instead_with: dict[str, str] = {}
    is_legacy_lane: bool = False

    @property
    def failing(self) -> tuple[str, ...]:
        return (self.fails_on,) if isinstance(self.fails_on, str) else self.fails_on


class Versioning(Table, frozen=True):
    """For versions that are plain numbers, and mean nothing by themselves."""

    words: Phrases
    header: str = ""
    absent: str = ""
    cite: str = ""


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


class Renaming(Table, frozen=True, eq=False):
    title: str
    kind: Literal["method", "header", "path", "key", "value", "tag"]
    to: Annotated[dict[str, str], Limits(min_length=1)]
    cite: str
    under: str = ""
    within: tuple[str, ...] = ()
    telling: tuple[str, ...] = ()
    instead: str = ""
    is_mild: bool = False
    unless_imports: tuple[str, ...] = ()

    @property
    def successors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, self.to.values())))


class Claim(Table, frozen=True):
    key: str
    within: tuple[str, ...]
    method: str
    cite: str
    when: dict[str, str] = {}


class Wrapper(Table, frozen=True):
    one_of: Annotated[dict[str, str], Limits(min_length=1)]
    cite: str
    bare_in: tuple[str, ...] = ()
    """The methods whose result is the first member itself."""


class Requirement(Table, frozen=True):
    kind: Literal["served", "read", "entry", "heeded", "sent", "decoded", "listed", "answered"]
    when: Annotated[tuple[str, ...], Limits(min_length=1)]
    needs: str
    otherwise: str
    cite: str
    symbols: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()
    role: RoleName | None = None
    transport: Transport | None = None
    after: str = ""
    under: Phrases = ()
    instead: str = ""


class Step(Table, frozen=True):
    role: RoleName
    do: str
    page: str
    transport: Transport | None = None
    at: tuple[str, ...] = ()
    done: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _demand_address("page", self.page)


class Obligation(Table, frozen=True):
    says: str
    page: str
    checks: tuple[str, ...] = ()
    review: str = ""
    why: str = ""

    def __post_init__(self) -> None:
        _demand_address("page", self.page)
        if not self.checks and not (self.review and self.why):
            raise ValueError("give `checks`, or a `review` and `why` no check can decide it")


class ChangelogItem(Table, frozen=True):
    summary: str
    review: str = ""
    page: str = "changelog"
    section: str = ""


class Spec(Table, frozen=True, dict=True):
    format: Literal[1, 2]
    protocol: str
    revision: str
    title: str
    url: str
    codes: Codes
    identity: Marks = Marks()
    stated_signs: tuple[str, ...] = field(default=(), name="signs")
    modern: Era = Era()
    legacy: Era = Era()
    errors: dict[str, Error] = {}
    neighbours: dict[str, Neighbour] = {}
    sdks: dict[str, Sdk] = {}
    constants: Constants = {}
    methods: tuple[str, ...] = ()
    timeline: Timeline = Timeline()
    negotiation: Negotiation | None = None
    meta: Meta | None = None
    headers: Headers | None = None
    result_kind: ResultKind | None = None
    results: dict[str, ResultShape] = {}
    provisional: dict[str, Provisional] = {}
    features: dict[str, Feature] = {}
    renamed: dict[str, Renaming] = {}
    version: Versioning | None = None
    records: dict[str, RecordKind] = {}
    claims: dict[str, Claim] = {}
    wrappers: dict[str, Wrapper] = {}
    requirements: dict[str, Requirement] = {}
    values: dict[str, Values] = {}
    statuses: dict[Integer, Status] = {}
    steps: dict[str, Step] = {}
    obligations: dict[str, Obligation] = {}
    changelog: dict[str, ChangelogItem] = {}
    undecided: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        _demand_address("url", self.url)

    @property
    def name(self) -> str:
        return f"{self.title} {self.revision}"

    def for_registry(self, registry: str) -> "Spec":
        """Two registries may each have a package of one name."""
        sdks = {name: each for name, each in self.sdks.items() if each.registry == registry}
        own = {name: value for each in sdks.values() for name, value in each.constants.items()}
        features = self.features | {
            rule: structs.replace(each, instead=advice)
            for rule, each in self.features.items()
            for sdk, advice in each.instead_with.items()
            if sdk in sdks
        }
        return structs.replace(self, sdks=sdks, constants=self.constants | own, features=features)

    @cached_property
    def requests(self) -> tuple[str, ...]:
        """With those of extensions whose headers the revision settles."""
        return tuple(dict.fromkeys((*self.methods, *(self.headers.named if self.headers else ()))))

    @cached_property
    def modern_versions(self) -> frozenset[str]:
        """Drafts included: code that sends one means to speak the revision."""
        return frozenset((self.revision, *self.modern.versions, *self.modern.drafts))

    @cached_property
    def versions(self) -> tuple[str, ...]:
        return (*sorted(self.modern_versions), *self.legacy.versions)

    @cached_property
    def renamed_methods(self) -> dict[str, str]:
        methods = (each.to for each in self.renamed.values() if each.kind == "method")
        return {old: new for each in methods for old, new in each.items()}

    @property
    def removals(self) -> dict[str, Feature | Renaming]:
        """The rules of `removed-feature`."""
        return {**{k: v for k, v in self.features.items() if not v.removable}, **self.renamed}

    def package_of(self, sdk: str) -> str:
        """A scoped package is imported by its own name."""
        stated = self.sdks[sdk].package if sdk in self.sdks else ""
        return stated or (sdk if "/" in sdk else sdk.replace("-", "_"))

    @cached_property
    def telltales(self) -> frozenset[bytes]:
        """In lower case, the strings that make a file worth reading."""
        texts = (*self.modern.strings, *(() if self.version else self.versions))
        return frozenset(text.lower().encode() for text in texts)

    @property
    def signs(self) -> tuple[str, ...]:
        """A project that speaks the protocol has one of these somewhere in its bytes."""
        own, versions = self.identity, () if self.version else self.versions
        if self.stated_signs:
            return (*own.imports, *own.words, *self.stated_signs)
        prefix = [self.meta.mark] if self.meta else []
        drafts = (text for each in self.provisional.values() if not each.under for text in each.was)
        marks = (
            each.mark for method, each in self.results.items() if method in self.modern.strings
        )
        return (
            *own.imports,
            *own.words,
            *own.strings,
            *self.modern.strings,
            *versions,
            *prefix,
            *drafts,
            *marks,
        )

    @cached_property
    def header_names(self) -> tuple[str, ...]:
        own = self.headers
        removed = (name for feature in self.features.values() for name in feature.headers)
        lone = [self.version.header] if self.version and self.version.header else []
        renamed = (each for each in self.renamed.values() if each.kind == "header")
        pairs = (name for each in renamed for name in (*each.to, *each.successors))
        return (*((own.version, own.method, own.name) if own else ()), *lone, *removed, *pairs)

    def reserves(self, code: int) -> bool:
        return self.codes.reserved is not None and code in self.codes.reserved

    def errors_numbered(self, code: object) -> dict[str, Error]:
        """The errors that have, or ever had, this number."""
        return {
            rule: error
            for rule, error in self.errors.items()
            if error.code == code or error.former(code)
        }

    def retired(self, code: int) -> Error | None:
        """The error that had this number in a released revision, and no longer does."""
        formers = ((error, error.former(code)) for error in self.errors.values())
        return next((error for error, was in formers if was and not was.is_draft), None)

    def rule_of(self, error: Error) -> str:
        return next(rule for rule, each in self.errors.items() if each is error)

    def item_title(self, item: str) -> str:
        section, _, number = item.rpartition("-")
        if number_of_section := self.changelog[item].section:
            return f"{self.name}, section {number_of_section}"
        if not is_listed(item):
            return f"{self.name}, not in the changelog"
        return f"{self.name} changelog, {section} change {number}"

    def references(self) -> Iterator[tuple[str, str, str]]:
        """Each (key, table, name) by which one part of the rules points at another."""
        yield from ((key, "changelog", item) for key, item in _citations(self, ""))
        if self.negotiation:
            yield "negotiation.rejection", "errors", self.negotiation.rejection
        for rule, each in self.provisional.items():
            if table := {"field": "results", "data": "errors"}.get(each.kind):
                yield f"provisional.{rule}.under", table, each.under
        for name, sdk in self.sdks.items():
            others = (*sdk.needs, *sdk.successors, sdk.same_as or name)
            yield from ((f"sdks.{name}", "sdks", each) for each in others)
        for rule, feature in self.features.items():
            yield from ((f"features.{rule}.fails-on", "sdks", each) for each in feature.failing)
            yield from ((f"features.{rule}.instead-with", "sdks", e) for e in feature.instead_with)
        placed: dict[str, Mapping[str, Renaming | Claim | Provisional]] = {
            "renamed": self.renamed,
            "claims": self.claims,
            "provisional": self.provisional,
        }
        for table, rules in placed.items():
            for rule, held in rules.items():
                yield from ((f"{table}.{rule}.within", "records", each) for each in held.within)
        for method, wrapper in self.wrappers.items():
            yield from ((f"wrappers.{method}", "records", each) for each in wrapper.one_of.values())

    @cached_property
    def cited(self) -> frozenset[str]:
        """The changelog items that some rule stands on."""
        return frozenset(item for _, item in _citations(self, ""))


def is_listed(item: str) -> bool:
    """Whether the published changelog has the item."""
    return not item.startswith("unlisted-")


def _demand_address(key: str, text: str) -> None:
    try:
        urlsplit(text)
    except ValueError as error:
        raise ValueError(f"`{key}` is no valid address ({error})") from error


def _citations(value: object, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, Table):
        names = zip(value.__struct_fields__, value.__struct_encode_fields__, strict=True)
        value = {written: getattr(value, name) for name, written in names}
    if isinstance(value, dict):
        for name, part in value.items():
            if str(name).endswith("cite") and part and isinstance(part, str):
                yield f"{key}{name}", part
            yield from _citations(part, f"{key}{name}.")
