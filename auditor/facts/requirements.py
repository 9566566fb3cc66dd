"""What the revision requires and the project provably lacks."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.base.source import Source
from auditor.facts.era import Era
from auditor.facts.names import Names
from auditor.facts.protocols import Protocols
from auditor.facts.requests import Requests
from auditor.facts.results import Results
from auditor.graph import Program
from auditor.graph.flow import Role
from auditor.spec.model import Requirement, Spec
from auditor.syntax import ir
from auditor.workspace.module import Module, scope_of
from auditor.workspace.modules import Part


class Lack(Struct, frozen=True):
    node: ir.Syntax
    is_hint: bool = False


class Requirements(Struct, frozen=True):
    program: Program
    spec: Spec
    protocols: Protocols
    era: Era
    names: Names
    requests: Requests
    results: Results

    def lacks(self, rule: Requirement) -> list[Lack]:
        find = {"served": self._unserved, "read": self._unread, "entry": self._unwritten}[rule.kind]
        return (
            [each for each in find(rule) if self.protocols.is_own(each.node)]
            if self.era.name != "none"
            else []
        )

    def _unserved(self, rule: Requirement) -> Iterator[Lack]:
        """A server that dispatches by hand and claims the revision never names the method."""
        if self.names.literals(rule.needs) or (
            rule.needs in self.spec.results and self.results.of(rule.needs)
        ):
            return
        answered = (
            each for each in rule.when if each in self.spec.results and self.results.of(each)
        )
        served = (site for method in answered for site in self.results.modern_dispatches(method))
        if site := next(served, None):
            yield Lack(site.node, is_hint=self.era.has_modern_sdk)

    def _unread(self, rule: Requirement) -> Iterator[Lack]:
        """The first text is sent and one function reads the others, but nothing reads the key."""
        sent, *read = rule.when
        senders = [
            each
            for each in self.names.sites(sent)
            if each.role is Role.SENT and each.is_single and isinstance(each.consumer, ir.Entry)
        ]
        if not senders or not read:
            return
        wanted = {text.encode() for text in read}

        def may_hold(source: Source) -> bool:
            return wanted <= source.strings

        for module in self.program.modules.where(may_hold, Part.PRODUCTION, near=may_hold):
            reads = [self._reads(module, text) for text in read]
            callback = next(
                (node for scope, node in reads[0].items() if all(scope in each for each in reads)),
                None,
            )
            if callback and not module.strings.get(rule.needs) and not module.names.get(rule.needs):
                is_apart = all(ir.path_of(each.node) != module.source.path for each in senders)
                is_unsure = not self.protocols.is_own_nearby(callback, 1) or self.names.literals(
                    rule.needs
                )
                yield Lack(callback, is_hint=is_apart or bool(is_unsure))

    def _reads(self, module: Module, text: str) -> dict[ir.Scope, ir.Syntax]:
        literals = module.strings.get(text, ())
        found = (
            each
            for each in literals
            if isinstance(each.parent, ir.Get) and not isinstance(each.parent.parent, ir.Assert)
        )
        return {
            scope_of(each): each
            for each in found
            if self.program.sites(each)[0].role is Role.LOOKED_UP
        }

    def _unwritten(self, rule: Requirement) -> Iterator[Lack]:
        """A closed record with all the telling keys is posted without this one."""
        for site in self.names.sites(rule.when[0]):
            record = site.consumer.parent
            if site.role is not Role.KEYED or not isinstance(record, ir.Record):
                continue
            for argument, _ in self.requests.postings(record):
                shape = self.program.shapes.of(argument)
                is_telling = set(rule.when) <= shape.entries.keys()
                if is_telling and shape.is_closed and rule.needs not in shape.entries:
                    yield Lack(
                        record, is_hint=shape.is_shared and bool(self.names.writes(rule.needs))
                    )
                    break
