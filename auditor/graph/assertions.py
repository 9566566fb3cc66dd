"""What a test asserts, and which values are a part of that."""

from collections import defaultdict
from collections.abc import Collection
from itertools import takewhile

from auditor.base.memo import per_scope
from auditor.graph.branches import is_negative, on_match
from auditor.graph.places import Node, Scope, scope_of, statement_around
from auditor.graph.uses import Role, Site
from auditor.syntax import ir
from auditor.syntax import navigation as nav
from auditor.syntax.language import Library


@per_scope
def claims_in(scope: Scope) -> list[Node]:
    """What it asserts."""
    return [each.test for each in nav.find(ir.Assert, scope)]


def claims_about(node: Node) -> Collection[Node]:
    """What is asserted of its statement's value, and of all that is made from that."""
    return _claims_by_statement(scope_of(node)).get(statement_around(node), ())


@per_scope
def _claims_by_statement(scope: Scope) -> dict[Node, set[Node]]:
    found: dict[Node, set[Node]] = {}
    later: dict[int, set[Node]] = defaultdict(set)
    for each in reversed(list(nav.within(scope))):
        match each:
            case ir.Assert(test=source):
                found[each] = {source}
            case ir.Bind(target=ir.Name(variable=variable), value=source) if source:
                found[each] = later.pop(variable, set())
            case _:
                continue
        for name in nav.find(ir.Name, source):
            later[name.variable] |= found[each]
    return found


def is_claimed(node: Node) -> bool:
    return nav.enclosing(node, ir.Assert) is not None


def must_fail(scope: Scope) -> bool:
    return any(each.must_fail for each in nav.find(ir.Try, scope))


def is_expected_to_fail(node: Node) -> bool:
    return any(getattr(parent, "must_fail", False) for _, parent in nav.ancestry(node))


def is_evidence(site: Site, library: Library) -> bool:
    """An expectation or an input, and neither a caption nor a name that nothing reads."""
    if site.role is Role.IDLE:
        return False
    for child, parent in nav.ancestry(site.node):
        if isinstance(parent, ir.Assert):
            return child is parent.test
        if isinstance(parent, ir.Entry) and parent.is_bare and parent.name in library.captions:
            return False
    return True


def is_denied(node: Node) -> bool:
    """`assert code != OLD` and `assert not takes(OLD)` say what the value is not."""
    match nav.enclosing(node, ir.Assert):
        case ir.Assert(test=ir.Logic(operator="not")):
            return True
        case ir.Assert(test=ir.Compare() as test):
            return is_negative(test) and not nav.enclosing(node, ir.Call)
    return False


def is_ruled_out(node: Node) -> bool:
    """Whether the test that it stands in holds where this value, or this key, is absent."""
    if not isinstance(read := node.parent, ir.Get) or read.key is not node:
        return node.parent is not None and is_negative(node.parent)
    match read.parent:
        case ir.Compare(relations=["=="], operands=[_, ir.Literal(value=None)]):
            return True
    return getattr(read.parent, "operator", "") == "not"


def held_against(node: Node) -> list[Node]:
    """The tests for equality that the node is a part of, or whose rows it makes.

    To branch on whether an answer has some key is to expect nothing of it.
    """
    around = takewhile(lambda pair: not nav.block_of(pair[1]), nav.ancestry(node))
    loop = nav.enclosing(node, ir.Loop)
    tests = [
        *(each for _, each in around),
        *(loop.body[-1:] if loop and loop.is_expression else ()),
    ]
    equal = (each for each in tests if isinstance(each, ir.Compare) and not is_negative(each))
    return [each for each in equal if each.relations[0] != "in" or not on_match(each)]
