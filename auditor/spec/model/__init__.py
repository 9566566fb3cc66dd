"""The schema of a rules file. `docs/rules.md` describes each key for those who write one."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Literal

from msgspec import field, structs

from auditor.spec.model.changes import ChangelogItem, Feature, Provisional, Renaming
from auditor.spec.model.codes import (
    Codes,
    Error,
    Status,
)
from auditor.spec.model.duties import Obligation, Requirement, Step
from auditor.spec.model.eras import (
    Claim,
    Era,
    Marks,
    Negotiation,
    Neighbour,
    Sdk,
    Timeline,
    Versioning,
)
from auditor.spec.model.messages import (
    Headers,
    Meta,
    RecordKind,
    ResultKind,
    ResultShape,
    Values,
    Wrapper,
)
from auditor.spec.model.table import Constants, Integer, Table, demand_address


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
        demand_address("url", self.url)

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


def _citations(value: object, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, Table):
        names = zip(value.__struct_fields__, value.__struct_encode_fields__, strict=True)
        value = {written: getattr(value, name) for name, written in names}
    if isinstance(value, dict):
        for name, part in value.items():
            if str(name).endswith("cite") and part and isinstance(part, str):
                yield f"{key}{name}", part
            yield from _citations(part, f"{key}{name}.")
