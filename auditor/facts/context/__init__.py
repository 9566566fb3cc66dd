"""What every other fact stands on: a place's protocol, era, lane and intent."""

from collections.abc import Sequence

from msgspec import Struct

from auditor.facts.context.era import Evidence, declared_era, modern_sdk
from auditor.facts.context.forms import Forms
from auditor.facts.context.intent import Intent
from auditor.facts.context.lanes import Lanes
from auditor.facts.context.names import Names
from auditor.facts.context.protocols import Protocols
from auditor.facts.context.records import Records
from auditor.facts.context.releases import Releases
from auditor.graph import Graph
from auditor.graph.places import Node
from auditor.graph.run.state import Outside
from auditor.spec.model import Spec
from auditor.spec.vocabulary import load_vocabulary
from auditor.workspace.modules import Modules

TOO_LONG = "it has too many paths to follow"


class Doubt(Struct, frozen=True):
    """A place that may matter, and could not be decided."""

    node: Node
    subject: str
    reason: str


class Context:
    def __init__(self, modules: Modules, spec: Spec, speaks: Sequence[str]) -> None:
        self.modules = modules
        self.spec = spec
        self.words = load_vocabulary()
        self.protocols = Protocols(modules, spec)
        self.releases = Releases(modules.inventory, spec)
        is_new = modern_sdk(modules, spec, self.releases.declared)
        latest = {sdk.latest: spec.revision for sdk in spec.sdks.values() if is_new}
        self.graph = Graph(modules, Outside(spec.identity.imports, spec.constants | latest))
        self.names = Names(self.graph, spec, self.protocols)
        self.records = Records(self.graph, spec, self.names, self.protocols)
        self.forms = Forms(self.graph, spec, self.names, self.protocols, self.records)
        self.evidence = Evidence(self.graph, spec, self.protocols, self.names, self.forms)
        inferred = self.evidence.era(self.releases.declared)
        self.era = declared_era(speaks, inferred, spec) if speaks else inferred
        self.lanes = Lanes(self.graph, spec, self.names, is_dual=self.era.name == "dual")
        self.intent = Intent(self.graph, spec)

    @property
    def is_spoken_in_code(self) -> bool:
        """A dependency alone may be an extra for tests, or for a plug-in."""
        return self.evidence.era(()).name != "none"


class Topic:
    """One family of facts, with the context at hand."""

    def __init__(self, context: Context) -> None:
        self.modules, self.graph, self.spec = context.modules, context.graph, context.spec
        self.protocols, self.era, self.lanes = context.protocols, context.era, context.lanes
        self.names, self.intent, self.words = context.names, context.intent, context.words
        self.releases, self.records, self.forms = context.releases, context.records, context.forms
