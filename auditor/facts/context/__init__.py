"""What every other fact stands on: a place's protocol, era, lane and intent."""

from collections.abc import Sequence

from msgspec import Struct

from auditor.facts.context.era import declared_era, infer_era
from auditor.facts.context.intent import Intent
from auditor.facts.context.lanes import Lanes
from auditor.facts.context.names import Names
from auditor.facts.context.protocols import Protocols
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
        inferred = infer_era(modules, spec, self.protocols, self.releases.declared)
        self.era = declared_era(speaks, inferred, spec) if speaks else inferred
        latest = {
            sdk.latest: spec.revision for sdk in spec.sdks.values() if inferred.has_modern_sdk
        }
        self.graph = Graph(modules, Outside(spec.identity.imports, spec.constants | latest))
        self.names = Names(self.graph, spec)
        self.lanes = Lanes(self.graph, spec, self.names)
        self.intent = Intent(self.graph, spec)


class Topic:
    """One family of facts, with the context at hand."""

    def __init__(self, context: Context) -> None:
        self.modules, self.graph, self.spec = context.modules, context.graph, context.spec
        self.protocols, self.era, self.lanes = context.protocols, context.era, context.lanes
        self.names, self.intent, self.words = context.names, context.intent, context.words
        self.releases = context.releases
