"""The wire values that production code spells out, and what a test should hold each one to."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.base.words import says
from auditor.facts.context import Context, Topic
from auditor.facts.errors.codes import Code, Codes
from auditor.facts.errors.staleness import Staleness
from auditor.graph import places
from auditor.graph.places import Definition, Node
from auditor.graph.uses import Site
from auditor.syntax.language import Pin
from auditor.workspace.modules import Part

UNSTATED = "not stated"


class WireValue(Struct, frozen=True):
    node: Node
    value: int | str
    meaning: str
    sites: tuple[Site, ...]
    released: int | str | None = None
    """What the specification wants here. None for an own value, or an old one kept on purpose."""
    rule: str = ""
    cite: str = ""
    is_past: bool = False
    """Only older revisions have it, and the project has moved on."""

    @property
    def constant(self) -> Definition | None:
        """Its name, where that can be imported."""
        return places.constant_around(self.node)

    def pin(self, source: str = "") -> Pin:
        assert self.constant
        return Pin(
            self.constant, self.node, self.value if self.released is None else self.released, source
        )


class WireValues(Topic):
    def __init__(self, context: Context, codes: Codes, staleness: Staleness) -> None:
        super().__init__(context)
        self._codes = codes
        self._staleness = staleness

    def __iter__(self) -> Iterator[WireValue]:
        codes = (
            self._code(each)
            for each in self._codes.watched
            if not each.is_bound and not each.is_test
        )
        for each in (
            *codes,
            *self._standard_codes(),
            *self._versions(),
            *self._headers(),
            *self._keys(),
        ):
            if not self.protocols.is_foreign(each.node) and not self.modules.is_borrowed(each.node):
                yield each

    def _code(self, code: Code) -> WireValue:
        sites, uses = self.graph.uses(code.node), (code.definition, *code.uses)
        rule = next((use.rule for use in uses if use.rule and not use.is_test), None)
        if rule is None:
            own = next((use.own_meaning for use in uses if use.own_meaning), "")
            meaning = f"own code: {own[:60].strip(' :')}" if own else UNSTATED
            return WireValue(code.node, code.value, meaning, sites)
        error = self.spec.errors[rule]
        is_kept = error.code != code.value and not self._staleness.is_fault(code)
        released = None if is_kept else error.code or code.value
        return WireValue(code.node, code.value, error.title, sites, released, rule, error.cite)

    def _standard_codes(self) -> Iterator[WireValue]:
        """JSON-RPC fixes these. One is the specification's where its name gives it that meaning."""
        for title, value in self.spec.codes.standard.items() if self.modules.is_spoken else ():
            for node in self._codes.literals(value):
                sites = self.graph.uses(node)
                name = places.name_of(sites[0].origin_name) if sites else ""
                for rule, error in self.spec.errors_numbered(value).items():
                    if error.code == value and says(name, error.words):
                        yield WireValue(node, value, error.title, sites, value, rule, error.cite)
                        break
                else:
                    yield WireValue(node, value, title, sites)

    def _versions(self) -> Iterator[WireValue]:
        spec = self.spec
        for version in (*sorted(spec.modern_versions), *spec.legacy.versions):
            for node in filter(self.protocols.is_own, self.names.literals(version)):
                released: str | None = version
                if version in spec.modern.drafts:
                    released = None if self.names.literals(spec.revision) else spec.revision
                is_past = bool(self.era.modern) and version in spec.legacy.versions
                yield WireValue(
                    node,
                    version,
                    "protocol version",
                    self.graph.uses(node),
                    released,
                    is_past=is_past,
                )

    def _headers(self) -> Iterator[WireValue]:
        cite = self.spec.headers.cite if self.spec.headers else ""
        for name in self.spec.header_names:
            is_past = any(name in each.headers for each in self.spec.features.values())
            is_past |= any(name in each.to for each in self.spec.renamed.values())
            for node in filter(self.protocols.is_own, self.names.literals(name)):
                text, sites = self.graph.origins(node).text, self.graph.uses(node)
                yield WireValue(node, text, "header name", sites, text, cite=cite, is_past=is_past)

    def _keys(self) -> Iterator[WireValue]:
        meta = self.spec.meta
        for node in self.names.prefixed(Part.PRODUCTION):
            text = self.graph.origins(node).text
            if meta and (key := text if text in meta.keys else self.names.intended_key(text)):
                is_kept = key != text and self.names.is_second_choice(node, key)
                sites, released = self.graph.uses(node), None if is_kept else key
                yield WireValue(node, text, f"{meta.field} key", sites, released, cite=meta.cite)
