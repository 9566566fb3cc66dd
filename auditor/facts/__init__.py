"""What a program does with the protocol, as flat records. Each is derived once, on first use."""

from functools import cached_property

from auditor.facts.codes import Codes
from auditor.facts.era import Era, infer_era
from auditor.facts.lanes import Lanes
from auditor.facts.protocols import Protocols
from auditor.facts.unreadable import Unreadable, find_unreadable, relevant_modules
from auditor.program import Program
from auditor.program.modules import Modules
from auditor.program.values import Outside
from auditor.spec.model import Spec


class Facts:
    def __init__(self, modules: Modules, spec: Spec) -> None:
        self._spec = spec
        self.program = program = Program(modules, Outside(spec.identity.imports, spec.constants))
        self.protocols = Protocols(program, spec)
        self.lanes = Lanes(program, spec)
        self.codes = Codes(program, spec, self.protocols, self.lanes)
        # Nearly all that will be needed, parsed in one parallel batch.
        relevant_modules(modules, spec)

    @cached_property
    def era(self) -> Era:
        return infer_era(self.program, self._spec, self.protocols)

    @cached_property
    def unreadable(self) -> list[Unreadable]:
        return find_unreadable(self.program.modules, self._spec)
