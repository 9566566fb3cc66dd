"""What a program does with the protocol, as flat records. Each is derived once, on first use."""

from collections.abc import Sequence
from functools import cached_property

from auditor.base.finding import Place
from auditor.facts.context import Context, Doubt
from auditor.facts.context.unreadable import Unreadable, find_unreadable, relevant_modules
from auditor.facts.dialects.headers import VersionHeader
from auditor.facts.dialects.leftovers import Leftovers
from auditor.facts.dialects.mismatches import Mismatches
from auditor.facts.dialects.shapes import Shapes
from auditor.facts.duties.headers import HeaderHandling
from auditor.facts.duties.migration import Migration
from auditor.facts.duties.refusals import Refusals
from auditor.facts.duties.requirements import Requirements
from auditor.facts.duties.roles import Roles
from auditor.facts.duties.serving import Serving
from auditor.facts.duties.values import KeyedValues
from auditor.facts.errors.codes import Codes
from auditor.facts.errors.misnumbering import Misnumbering
from auditor.facts.errors.staleness import Staleness
from auditor.facts.messages.dispatch import Dispatch
from auditor.facts.messages.envelopes import Envelopes
from auditor.facts.messages.keys import MetaKeys
from auditor.facts.messages.requests import Requests
from auditor.facts.messages.results import Results
from auditor.facts.messages.shortfalls import Shortfalls
from auditor.facts.negotiation.decisions import Decision, find_decisions
from auditor.facts.negotiation.fallbacks import Fallback, Fallbacks
from auditor.facts.negotiation.handshakes import Handshakes
from auditor.facts.revision.drafts import Drafts
from auditor.facts.revision.features import Features
from auditor.facts.sdk.breaks import Breaks
from auditor.facts.sdk.ports import Ports
from auditor.facts.tests.oracles import Oracles
from auditor.facts.tests.wire import WireValue, WireValues
from auditor.graph.places import Node as Node
from auditor.graph.uses import Role as Role
from auditor.spec.model import Spec
from auditor.syntax.language import Change as Change
from auditor.workspace.modules import Modules


class Facts(Context):
    def __init__(self, modules: Modules, spec: Spec, speaks: Sequence[str]) -> None:
        # Nearly all that will be needed, parsed in one parallel batch.
        relevant_modules(modules, spec)
        super().__init__(modules, spec, speaks)
        self.codes = Codes(self)
        self.staleness = Staleness(self, self.codes)
        self.oracles = Oracles(self, self.codes, self.staleness)
        self._requests, dispatch = Requests(self), Dispatch(self)
        self.envelopes = Envelopes(
            self, self._requests, lambda: (e for e in self.fallbacks if isinstance(e, Fallback))
        )
        self.meta_keys = MetaKeys(self)
        self.results = Results(self, dispatch)
        self.shortfalls = Shortfalls(self, dispatch, self.results)
        rules = spec.negotiation
        self.handshakes = rules and Handshakes(self, rules, self._requests, dispatch, self.results)
        self.drafts = Drafts(self, self.results)
        self.breaks = Breaks(self)
        self.ports = Ports(self.breaks)
        self.features = Features(self, self._requests, dispatch, self.breaks)
        self.roles = Roles(self, self._requests, dispatch)
        self.headers = (
            HeaderHandling(self, spec.headers, self.roles, dispatch) if spec.headers else None
        )
        serving = Serving(self, dispatch, self.results, self.roles)
        self.requirements = Requirements(self, dispatch, self.results, serving, self.headers)
        self.refusals = Refusals(self, self.codes, dispatch)
        self.values = KeyedValues(self)
        self.misnumbering = Misnumbering(self, self.codes)
        self.version_header = VersionHeader(self, self._requests)
        self.leftovers = Leftovers(self, dispatch, self.version_header)
        self.mismatches = Mismatches(self, dispatch, self.version_header, self.leftovers)
        self.shapes = Shapes(self, dispatch)
        self.migration = Migration(self, self.roles)

    @cached_property
    def fallbacks(self) -> list[Fallback | Doubt]:
        rules = self.spec.negotiation
        return list(Fallbacks(self, rules, self.codes, self._requests, self.roles)) if rules else []

    @cached_property
    def decisions(self) -> list[Decision]:
        return find_decisions(self)

    @cached_property
    def wire_values(self) -> list[WireValue]:
        return list(WireValues(self, self.codes, self.staleness))

    @cached_property
    def damaged(self) -> list[Place]:
        """The first syntax error of each file that matters, and that could still be read."""
        modules = (each for each in relevant_modules(self.modules, self.spec) if each.tree.damaged)
        return [each.source.place(each.tree.damaged[0], each.tree.damaged[0]) for each in modules]

    @cached_property
    def unreadable(self) -> list[Unreadable]:
        return find_unreadable(self.modules, self.spec)
