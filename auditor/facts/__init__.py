"""What a program does with the protocol, as flat records. Each is derived once, on first use."""

from collections.abc import Sequence
from functools import cached_property

from auditor.facts.codes import Codes
from auditor.facts.decisions import Decision, find_decisions
from auditor.facts.drafts import Drafts
from auditor.facts.envelopes import Envelopes
from auditor.facts.era import declared_era, infer_era
from auditor.facts.fallbacks import Fallback, Fallbacks
from auditor.facts.features import Features
from auditor.facts.handshakes import Handshakes
from auditor.facts.lanes import Lanes
from auditor.facts.names import Names
from auditor.facts.oracles import Oracles
from auditor.facts.protocols import Protocols
from auditor.facts.requests import Requests
from auditor.facts.requirements import Requirements
from auditor.facts.results import Results
from auditor.facts.staleness import Staleness
from auditor.facts.unreadable import Unreadable, find_unreadable, relevant_modules
from auditor.facts.wire import WireValue, WireValues
from auditor.graph import Program
from auditor.graph.values import Outside
from auditor.spec.model import Spec
from auditor.syntax import ir
from auditor.workspace.modules import Modules


class Facts:
    def __init__(self, modules: Modules, spec: Spec, speaks: Sequence[str]) -> None:
        # Nearly all that will be needed, parsed in one parallel batch.
        relevant_modules(modules, spec)
        self._spec = spec
        self.program = program = Program(modules, Outside(spec.identity.imports, spec.constants))
        self.protocols = protocols = Protocols(program, spec)
        inferred = infer_era(program, spec, protocols)
        self.era = declared_era(speaks, inferred, spec) if speaks else inferred
        self.lanes = Lanes(program, spec)
        self.names = Names(program, spec)
        self.codes = Codes(program, spec, protocols, self.lanes)
        self.staleness = Staleness(self.codes, self.names, self.era, spec)
        self.oracles = Oracles(program, spec, protocols, self.codes, self.names)
        self.requests = Requests(program, spec, protocols, self.names)
        self.envelopes = Envelopes(program, spec, self.era, self.names, self.requests)
        self.results = Results(program, spec, self.era, self.lanes, self.names, self.requests)
        self.handshakes = spec.negotiation and Handshakes(
            program,
            spec,
            spec.negotiation,
            self.era,
            self.lanes,
            self.names,
            self.requests,
            self.results,
        )
        self.drafts = Drafts(program, spec, protocols, self.lanes, self.names, self.results)
        self.features = Features(
            program,
            spec,
            protocols,
            self.era,
            self.lanes,
            self.names,
            self.requests,
            self.envelopes,
        )
        self.requirements = Requirements(
            program, spec, protocols, self.era, self.names, self.requests, self.results
        )

    @cached_property
    def fallbacks(self) -> list[Fallback | ir.Function]:
        rules, parts = self._spec.negotiation, (self.lanes, self.codes, self.requests)
        return list(Fallbacks(self.program, self._spec, rules, *parts)) if rules else []

    @cached_property
    def decisions(self) -> list[Decision]:
        return find_decisions(self.program, self._spec, self.protocols, self.lanes, self.names)

    @cached_property
    def wire_values(self) -> list[WireValue]:
        parts = self.protocols, self.codes, self.staleness, self.names
        return list(WireValues(self.program, self._spec, *parts))

    @cached_property
    def unreadable(self) -> list[Unreadable]:
        return find_unreadable(self.program.modules, self._spec)
