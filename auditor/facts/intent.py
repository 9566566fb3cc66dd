"""What the author expects of an exchange. A request that is wrong on purpose is no fault."""

from collections.abc import Iterable, Iterator, Sequence

from auditor.base.words import says
from auditor.graph import Program
from auditor.spec.model import JSON_RPC_ERRORS
from auditor.syntax import ir
from auditor.workspace.module import scope_of

_REFUSAL = [
    [stem]
    for stem in ("reject", "refus", "mismatch", "malformed", "invalid", "forbid", "spoof", "tamper")
]
_ON_PURPOSE = [
    [stem]
    for stem in (
        "misbehav",
        "violat",
        "nonconform",
        "forbid",
        "retired",
        "reserved",
        "flag",
        "lint",
    )
]
_FAILING_STATUSES = range(400, 600)


def claims_near(node: ir.Syntax) -> Iterator[ir.Syntax]:
    """What the enclosing function asserts."""
    return (each.test for each in ir.find(ir.Assert, scope_of(node)))


def is_meant_to_fail(node: ir.Syntax, program: Program) -> bool:
    scope = scope_of(node)
    if says(ir.name_of(scope), _REFUSAL):
        return True
    if any(each.must_fail for each in ir.find(ir.Try, scope)):
        return True
    return _tells_of_failure(claims_near(node), program)


def is_bad_on_purpose(node: ir.Syntax) -> bool:
    """Whether it is fed to a checker, which should complain of it."""
    names = (ir.name_of(parent) for _, parent in ir.ancestry(node))
    return any(says(name, _ON_PURPOSE) for name in (*names, ir.path_of(node)))


def expects_success(node: ir.Syntax, program: Program) -> bool:
    return any(value in (200, "result") for value in program.values_below(claims_near(node)))


def is_refusal(block: Sequence[ir.Syntax], program: Program) -> bool:
    """Whether the block answers with an error."""
    if any(each.kind == "raise" for each in ir.find(ir.Exit, *block)):
        return True
    calls = ir.find(ir.Call, *block)
    is_named = any(says(ir.name_of(call), [["err"], *_REFUSAL]) for call in calls)
    return is_named or _tells_of_failure(block, program)


def _tells_of_failure(roots: Iterable[ir.Syntax], program: Program) -> bool:
    return any(
        value == "error" or value in _FAILING_STATUSES or value in JSON_RPC_ERRORS
        for value in program.values_below(roots)
        if isinstance(value, int | str)
    )
