"""The tests that are written on the way to a place, and what is written to follow from a test."""

from collections.abc import Iterator

from auditor.graph.places import Node
from auditor.syntax import ir
from auditor.syntax import navigation as nav


def conditions(node: Node) -> Iterator[tuple[Node, bool]]:
    """The tests that are written on the way to the node, nearest first, each with its outcome."""
    for child, parent in nav.ancestry(node):
        block = nav.block_of(child)
        for earlier in reversed(block[: block.index(child)] if block else ()):
            if isinstance(earlier, ir.Branch) and nav.always_exits(earlier.then):
                yield without_not(earlier.test, False)
        if isinstance(parent, ir.Branch) and child is not parent.test:
            yield without_not(parent.test, child in parent.then)
        elif isinstance(parent, ir.Logic) and parent.operator != "not":
            for earlier in parent.operands[: parent.operands.index(child)]:
                yield earlier, parent.operator == "and"


def certainties(node: Node) -> Iterator[tuple[Node, bool]]:
    """Like `conditions`, with the parts of a test whose outcome follows from that of the whole."""
    found = list(conditions(node))
    for child, parent in nav.ancestry(node):
        if isinstance(parent, ir.Loop) and parent.is_expression and child is parent.body[-1]:
            found += [(each, True) for each in parent.body[:-1]]
    for test, outcome in found:  # grows with each part
        yield test, outcome
        if isinstance(test, ir.Logic) and test.operator == ("and" if outcome else "or"):
            found += [without_not(each, outcome) for each in test.operands]


def without_not(test: Node, outcome: bool) -> tuple[Node, bool]:
    if isinstance(test, ir.Logic) and test.operator == "not":
        return without_not(test.operands[0], not outcome)
    return test, outcome


def is_test_of_presence(key: Node) -> bool:
    """`"k" in x`, or a lookup that decides a branch by itself, by its type or by being none."""
    if not isinstance(read := key.parent, ir.Get):
        return isinstance(read, ir.Compare)
    for child, parent in nav.ancestry(read):
        match parent:
            case (
                ir.Operation(operator="instance-of")
                | ir.Compare(operands=[_, ir.Literal(value=None)])
            ):
                return True
            case ir.Branch():
                return child is parent.test
            case ir.Logic(operator="or" | "not") | ir.Bind():
                continue
        break
    return False


def is_negative(comparison: Node) -> bool:
    return isinstance(comparison, ir.Compare) and comparison.relations[0] in ("!=", "not in")


def is_equality(test: Node) -> bool:
    return isinstance(test, ir.Compare) and test.relations[0] in ("==", "!=", "in", "not in")


def admits(test: Node) -> bool:
    """Whether it lets the members of a collection pass, and not all others."""
    is_skipped = any(
        isinstance(each, ir.Exit) and each.kind == "continue"
        for each in consequences(test, is_true=True)[:1]
    )
    return "in" in getattr(test, "relations", [""])[0] and is_negative(test) == is_skipped


def consequences(test: Node, *, is_true: bool) -> list[Node]:
    """What is written to run when the test comes out that way."""
    for child, parent in nav.ancestry(test):
        block = nav.block_of(parent)
        after = list(block[block.index(parent) + 1 :]) if block else []
        match parent:
            case ir.Logic(operator=operator):
                is_true ^= operator == "not"
            case ir.Branch() if parent.test is child:
                taken, other = (parent.then, parent.otherwise)[:: 1 if is_true else -1]
                return taken + after * (nav.always_exits(other) and not nav.always_exits(taken))
            case ir.Assert():
                return [each for each in after[:3] if isinstance(each, ir.Assert)]
            case _:
                break
    return []


def on_match(comparison: Node) -> list[Node]:
    """What is written to run when its operands agree, whichever way round it asks."""
    return consequences(comparison, is_true=not is_negative(comparison))


def when_absent(value: Node) -> list[Node]:
    """What is written to run when the value, which is tested here, is none."""
    match test := value.parent:
        case ir.Operation(operator="instance-of"):
            return consequences(test, is_true=False)
        case ir.Compare(operands=[_, ir.Literal(value=None)]):
            return on_match(test)
        case ir.Compare(relations=["in" | "not in"], operands=[member, _]) if member is value:
            return consequences(test, is_true=is_negative(test))
    return consequences(value, is_true=False)
