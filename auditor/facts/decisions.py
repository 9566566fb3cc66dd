"""The places that choose between the modern and the legacy lane."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.facts.lanes import Lane, Lanes
from auditor.facts.names import Names
from auditor.facts.protocols import Protocols
from auditor.graph import Program
from auditor.graph.flow import Role
from auditor.spec.model import Spec
from auditor.syntax import ir
from auditor.workspace.module import scope_of

_MOST_NAMES = 3


class Decision(Struct, frozen=True):
    branch: ir.Branch
    comparison: ir.Compare
    version: str
    unknown_goes: str
    """Where a version that is newer than all known ones ends up."""


def find_decisions(
    program: Program, spec: Spec, protocols: Protocols, lanes: Lanes, names: Names
) -> list[Decision]:
    found: dict[ir.Branch, Decision] = {}
    for version in (*sorted(spec.modern_versions), *reversed(spec.legacy.versions)):
        for site in names.sites(version):
            comparison = site.consumer
            if site.role in (Role.COMPARED, Role.BOUND) and isinstance(comparison, ir.Compare):
                sides = lanes.sides(comparison)
                if any(sides) and not protocols.is_foreign(comparison):
                    goes = _unknown_goes(comparison, lanes.of_version(version))
                    for branch in _branches_on(comparison, program, _MOST_NAMES):
                        found.setdefault(branch, Decision(branch, comparison, version, goes))
    return list(found.values())


def _unknown_goes(comparison: ir.Compare, named: Lane | None) -> str:
    is_ordering = comparison.relations[0][0] in "<>"
    return (
        "with the modern peers" if is_ordering or named is Lane.LEGACY else "with the legacy peers"
    )


def _branches_on(test: ir.Syntax, program: Program, names_left: int) -> Iterator[ir.Branch]:
    """Those that the test decides, at once or through flags and predicates."""
    for child, parent in ir.ancestry(test):
        holder: ir.Bind | ir.Function | None = None
        match parent:
            case ir.Branch() if parent.test is child:
                yield parent
            case ir.Logic() | ir.Operation(operator="convert"):
                continue
            case ir.Call() if parent.callee is child:
                continue
            case ir.Bind():
                holder = parent
            case ir.Exit(kind="return") if isinstance(scope := scope_of(parent), ir.Function):
                holder = scope
        if holder and holder.name and names_left:
            for reference in program.resolver.references(holder):
                yield from _branches_on(reference, program, names_left - 1)
        return
