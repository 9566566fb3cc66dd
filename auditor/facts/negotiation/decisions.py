"""The places that choose between the modern and the legacy lane."""

from msgspec import Struct

from auditor.facts.context import Context
from auditor.facts.context.versions import Lane
from auditor.graph.places import Node
from auditor.graph.uses import Role


class Decision(Struct, frozen=True):
    test: Node
    comparison: Node
    relation: str
    version: str
    unknown_goes: str
    """Where a version that is newer than all known ones ends up."""


def find_decisions(context: Context) -> list[Decision]:
    spec, lanes = context.spec, context.lanes
    found: dict[Node, Decision] = {}
    for version in (*sorted(spec.modern_versions), *reversed(spec.legacy.versions)):
        for site in context.names.sites(version):
            comparison = site.consumer
            relation = getattr(comparison, "relations", [""])[0]
            known = context.graph.origins(site.operand).known if relation else ()
            is_telling = len(set(filter(None, map(lanes.of_version, known)))) == 1
            if is_telling and not context.protocols.is_foreign(comparison):
                is_newer = relation[0] in "<>" or lanes.of_version(version) is Lane.LEGACY
                goes = f"with the {'modern' if is_newer else 'legacy'} peers"
                for use in (
                    each for each in context.graph.uses(comparison) if each.role is Role.TESTED
                ):
                    found.setdefault(
                        use.operand, Decision(use.operand, comparison, relation, version, goes)
                    )
    return list(found.values())
