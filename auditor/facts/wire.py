"""The wire values that production code spells out, and what a test should hold each one to."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.base.words import says
from auditor.facts.codes import Code, Codes
from auditor.facts.names import Names
from auditor.facts.protocols import Protocols
from auditor.facts.staleness import Staleness
from auditor.graph import Program
from auditor.graph.flow import Site
from auditor.spec.model import Spec
from auditor.syntax import ir
from auditor.workspace.modules import Part

UNSTATED = "not stated"


class WireValue(Struct, frozen=True):
    node: ir.Syntax
    value: int | str
    meaning: str
    sites: tuple[Site, ...]
    released: int | str | None = None
    """What the specification wants here. None for an own value, or an old one kept on purpose."""
    rule: str = ""
    cite: str = ""

    @property
    def constant(self) -> ir.Bind | None:
        """Its name, where that can be imported."""
        holder = self.sites[0].origin_name if self.sites else None
        if isinstance(holder, ir.Bind) and not ir.enclosing(holder, ir.Function):
            return holder
        return None


class WireValues(Struct, frozen=True):
    program: Program
    spec: Spec
    protocols: Protocols
    codes: Codes
    staleness: Staleness
    names: Names

    def __iter__(self) -> Iterator[WireValue]:
        for each in (*self._codes(), *self._standard_codes(), *self._versions(), *self._names()):
            if not self.program.is_test(each.node) and not self.protocols.is_foreign(each.node):
                yield each

    def _codes(self) -> Iterator[WireValue]:
        for code in self.codes.watched():
            if not code.is_bound and not code.is_test:
                yield self._code(code)

    def _code(self, code: Code) -> WireValue:
        sites, uses = self.program.sites(code.node), (code.definition, *code.uses)
        rule = next((use.rule for use in uses if use.rule and not use.is_test), None)
        if rule is None:
            own = next((use.own_meaning for use in uses if use.own_meaning), "")
            meaning = f"own code: {own[:60].strip(' :')}" if own else UNSTATED
            return WireValue(code.node, code.value, meaning, sites)
        error = self.spec.errors[rule]
        is_kept = error.code != code.value and not self.staleness.is_fault(code)
        released = None if is_kept else error.code or code.value
        return WireValue(code.node, code.value, error.title, sites, released, rule, error.cite)

    def _standard_codes(self) -> Iterator[WireValue]:
        """JSON-RPC fixes these. One is the specification's where its name gives it that meaning."""
        if not self.program.modules.is_spoken:
            return
        for title, value in self.spec.codes.standard.items():
            for node in self.program.modules.numbers(range(value, value + 1), Part.PRODUCTION):
                sites = self.program.sites(node)
                name = ir.name_of(sites[0].origin_name) if sites else ""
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
                sites = self.program.sites(node)
                yield WireValue(node, version, "protocol version", sites, released)

    def _names(self) -> Iterator[WireValue]:
        for name in self.spec.header_names:
            for node in filter(self.protocols.is_own, self.names.literals(name)):
                text = self.program.text(node)
                cite = self.spec.headers.cite if self.spec.headers else ""
                yield WireValue(
                    node, text, "header name", self.program.sites(node), text, cite=cite
                )
        if not (meta := self.spec.meta):
            return
        for node in self.names.prefixed(Part.PRODUCTION):
            text = self.program.text(node)
            if key := text if text in meta.keys else self.names.intended_key(text):
                is_kept = key != text and self.names.is_second_choice(node, key)
                sites, released = self.program.sites(node), None if is_kept else key
                yield WireValue(node, text, f"{meta.field} key", sites, released, cite=meta.cite)
