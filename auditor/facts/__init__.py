"""What a program does with the protocol, as flat records. Each is derived once, on first use."""

from functools import cached_property

from auditor.facts.codes import Codes
from auditor.facts.era import infer_era
from auditor.facts.lanes import Lanes
from auditor.facts.names import Names
from auditor.facts.oracles import Oracles
from auditor.facts.protocols import Protocols
from auditor.facts.staleness import Staleness
from auditor.facts.unreadable import Unreadable, find_unreadable, relevant_modules
from auditor.facts.wire import WireValue, WireValues
from auditor.program import Program
from auditor.program.modules import Modules
from auditor.program.values import Outside
from auditor.spec.model import Spec


class Facts:
    def __init__(self, modules: Modules, spec: Spec) -> None:
        # Nearly all that will be needed, parsed in one parallel batch.
        relevant_modules(modules, spec)
        self._spec = spec
        self.program = program = Program(modules, Outside(spec.identity.imports, spec.constants))
        self.protocols = protocols = Protocols(program, spec)
        self.era = infer_era(program, spec, protocols)
        self.lanes = Lanes(program, spec)
        self.names = Names(program, spec)
        self.codes = Codes(program, spec, protocols, self.lanes)
        self.staleness = Staleness(self.codes, self.era, spec)
        self.oracles = Oracles(program, spec, protocols, self.codes, self.names)

    @cached_property
    def wire_values(self) -> list[WireValue]:
        parts = self.protocols, self.codes, self.staleness, self.names
        return list(WireValues(self.program, self._spec, *parts))

    @cached_property
    def unreadable(self) -> list[Unreadable]:
        return find_unreadable(self.program.modules, self._spec)
