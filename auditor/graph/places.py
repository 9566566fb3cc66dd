"""What stands around a place. With `Graph`, this is all that facts know of the tree."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import takewhile

from auditor.base.memo import per_scope
from auditor.graph.uses import Role, Site
from auditor.syntax import ir
from auditor.syntax import navigation as nav
from auditor.syntax.ir import name_of as name_of
from auditor.syntax.navigation import always_exits as always_exits
from auditor.syntax.navigation import call_taking as call_taking
from auditor.syntax.navigation import is_annotation as is_annotation
from auditor.syntax.navigation import is_within as is_within
from auditor.syntax.navigation import is_wrapper as is_wrapper
from auditor.syntax.navigation import path_of as path_of
from auditor.syntax.navigation import returns as returns
from auditor.syntax.navigation import scope_of as scope_of
from auditor.syntax.navigation import statement_around as statement_around

Node = ir.Syntax
Scope = ir.Scope
Function = ir.Function
Class = ir.Class
Definition = ir.Bind
Call = ir.Call
Import = ir.Import

_HELPER_SIZE = 250
_CAPTIONS = ("id", "ids", "reason")


def position(node: Node) -> tuple[str, int]:
    return path_of(node), node.start


def function_of(node: Node) -> Function | None:
    scope = scope_of(node)
    return scope if isinstance(scope, ir.Function) else None


def functions_of(nodes: Iterable[Node]) -> list[Function]:
    return list(dict.fromkeys(filter(None, map(function_of, nodes))))


def is_short(function: Function) -> bool:
    """A helper, which does one thing for its callers."""
    return nav.size(function) < _HELPER_SIZE


def class_of(node: Node) -> Class | None:
    return nav.enclosing(node, ir.Class)


def scopes_around(node: Node) -> list[Function | Class]:
    """Innermost first."""
    return [each for _, each in nav.ancestry(node) if isinstance(each, ir.Function | ir.Class)]


def definitions_around(node: Node) -> list[Definition | Function | Class]:
    kinds = (ir.Bind, ir.Function, ir.Class)
    return [each for _, each in nav.ancestry(node) if isinstance(each, kinds)]


def constant_around(node: Node) -> Definition | None:
    """The importable name that is defined by the node, or by a collection that holds it."""
    bind = nav.enclosing(node, ir.Bind)
    is_named = (
        bind and bind.value and isinstance(bind.target, ir.Name) and nav.is_within(node, bind.value)
    )
    is_argument = any(isinstance(each, ir.Call) for _, each in nav.ancestry(node))
    return bind if is_named and not is_argument and not nav.enclosing(node, ir.Function) else None


def is_plain_trail(trail: Iterable[Node]) -> bool:
    """Whether it passes only constants, tables and accessors, and no message or object."""
    return not any(
        isinstance(each, ir.Parameter)
        or isinstance(getattr(each, "target", None), ir.Get)
        or (isinstance(each, ir.Entry) and function_of(each))
        for each in trail
    )


def fields_of(model: Class) -> list[Definition]:
    return [each for each in model.body if isinstance(each, ir.Bind)]


def field_at(node: Node) -> Definition | None:
    """The declared field that the node is the name or the alias of."""
    field = node.parent
    is_field = isinstance(field, ir.Bind) and isinstance(field.parent, ir.Class)
    return field if is_field and isinstance(field, ir.Bind) and node is not field.value else None


def value_under(key: Node) -> Node:
    """What is written under the key, or the key itself where that is not plain."""
    holder = key.parent.parent if isinstance(key.parent, ir.Get) else key.parent
    return getattr(holder, "value", None) or key


def record_around(node: Node) -> Node | None:
    entry = node.parent
    return (
        entry.parent
        if isinstance(entry, ir.Entry) and isinstance(entry.parent, ir.Record)
        else None
    )


def entry_above(node: Node) -> ir.Entry | None:
    """The pair or the named argument whose value it is."""
    return node.parent if isinstance(node.parent, ir.Entry) and node.parent.value is node else None


def values_beside(node: Node) -> list[Node]:
    """Those of the record or the named arguments that it is a value of."""
    row = (entry := entry_above(node)) and entry.parent
    return [each.value for each in row.children() if isinstance(each, ir.Entry)] if row else []


def call_of(callee: Node) -> ir.Call | None:
    return callee.parent if isinstance(callee.parent, ir.Call) and nav.is_callee(callee) else None


@per_scope
def calls_in(scope: Scope) -> list[ir.Call]:
    return list(nav.find(ir.Call, *scope.body))


@per_scope
def comparisons_in(scope: Scope) -> list[ir.Compare]:
    return list(nav.find(ir.Compare, *scope.body))


def decorated_by(call: Node | None) -> Function | None:
    function = call and call.parent
    return function if isinstance(function, ir.Function) and call in function.decorators else None


def is_raised(node: Node | None) -> bool:
    return isinstance(exit_ := node and node.parent, ir.Exit) and exit_.kind == "raise"


def is_optional(node: Node) -> bool:
    """Whether it is only tried, or has a default."""
    has_default = isinstance(node, ir.Get) and node.default is not None
    return has_default or any(isinstance(p, ir.Try) and p.handlers for _, p in nav.ancestry(node))


def conditions(node: Node) -> Iterator[tuple[Node, bool]]:
    """The tests that are written on the way to the node, nearest first, each with its outcome."""
    for child, parent in nav.ancestry(node):
        block = nav.block_of(child)
        for earlier in reversed(block[: block.index(child)] if block else ()):
            if isinstance(earlier, ir.Branch) and nav.always_exits(earlier.then):
                yield _without_not(earlier.test, False)
        if isinstance(parent, ir.Branch) and child is not parent.test:
            yield _without_not(parent.test, child in parent.then)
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
            found += [_without_not(each, outcome) for each in test.operands]


def without_not(test: Node) -> Node:
    return _without_not(test, True)[0]


def _without_not(test: Node, outcome: bool) -> tuple[Node, bool]:
    if isinstance(test, ir.Logic) and test.operator == "not":
        return _without_not(test.operands[0], not outcome)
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


def list_around(site: Site) -> Node:
    """The named collection that the value is one of, or else where it is used."""
    named = (each for each in site.trail if isinstance(each, ir.Bind))
    lists = (each.target for each in named if not isinstance(each.value, ir.Literal))
    return next(lists, site.operand)


def is_compared_in_scope(node: Node) -> bool:
    """It, or what it is assigned from, under its name."""
    operands = (each for test in comparisons_in(scope_of(node)) for each in test.operands)
    binds = (each for each in nav.find(ir.Bind, scope_of(node)) if each.name == name_of(node))
    names = {name_of(node), *(name_of(each.value) for each in binds)} - {""}
    return not names.isdisjoint(map(name_of, operands))


def is_spread(node: Node) -> bool:
    return isinstance(node.parent, ir.Spread)


def holder_of(node: Node) -> Definition | None:
    """The variable that is given the node, or a choice between it and others."""
    holder = next(p for _, p in nav.ancestry(node) if not isinstance(p, ir.Branch | ir.Logic))
    return holder if isinstance(holder, ir.Bind) and isinstance(holder.target, ir.Name) else None


def spread_into(node: Node) -> Node | None:
    return node.parent.parent if isinstance(node.parent, ir.Spread) else None


def joined_by(node: Node) -> Node:
    """The call that takes it alone, as one that joins a list into text does; or else itself."""
    call = call_taking(node)
    return call if call and len(call.arguments) == 1 else node


def is_stored_in(key: Node, attribute: str) -> bool:
    """Whether the key is written into that attribute of some object, alone or with others."""
    around = (each for _, each in nav.ancestry(key))
    holder = next((e for e in around if not isinstance(e, ir.Entry | ir.Record | ir.Spread)), None)
    return holder is not None and any(
        isinstance(each, ir.Get) and each.is_attribute and each.name == attribute
        for each in holder.children()
    )


def key_stored_under(value: Node) -> str:
    match value.parent:
        case ir.Bind(target=ir.Get(is_attribute=False, name=name)):
            return name
    return ""


def key_read_by(node: Node) -> str:
    return node.name if isinstance(node, ir.Get) and not node.is_attribute else ""


def joined_list(node: Node) -> Node | None:
    """The list that the node joins into text."""
    match node:
        case ir.Call(callee=ir.Get(base=ir.Literal(), name="join"), arguments=[parts]):
            return parts
    return None


def labels_of(node: Node) -> list[Node]:
    """What stands before it in a pair of arguments or items, or is the key that it is put under."""
    match node.parent:
        case ir.Call(arguments=[label, value]) | ir.Items(items=[label, value]) if value is node:
            return [label]
        case ir.Bind(target=ir.Get(key=key)):
            return [key]
    return []


def ends_of_reading(scope: Scope, inputs: Collection[str], *, is_repeated: bool) -> Iterator[Node]:
    """What ends the process, and what leaves the scope or its loop if it reads those inputs.

    A scope that `is_repeated` is run again for the next input, unless it has a loop of its own.
    """
    nodes = list(nav.within(scope))
    is_reading = any(name_of(each) in inputs for each in nodes)
    is_last = not is_repeated or any(isinstance(e, ir.Loop) and not e.is_expression for e in nodes)
    for each in (each for each in nodes if isinstance(each, ir.Exit)):
        is_left = each.kind == "break" or (each.kind == "return" and not _is_an_answer(each.value))
        is_left |= each.kind == "raise" and not is_repeated and not is_optional(each)
        if name_of(each.value) == "SystemExit" or (is_reading and is_last and is_left):
            yield each


def tests_for_nothing(scope: Scope) -> bool:
    """Whether it asks if some value is none, or empty."""
    return any(
        getattr(each, "operator", "") == "not"
        or (
            isinstance(each, ir.Literal)
            and each.value is None
            and isinstance(each.parent, ir.Compare)
        )
        for each in nav.within(scope)
    )


def is_in_loop(node: Node) -> bool:
    return nav.enclosing(node, ir.Loop) is not None


def is_iterated(node: Node) -> bool:
    return getattr(node.parent, "operator", "") in ("each", "pairs")


def handlers_in(scope: Scope) -> list[ir.Handler]:
    return list(nav.find(ir.Handler, *scope.body))


def handler_around(node: Node) -> ir.Handler | None:
    return nav.enclosing(node, ir.Handler)


def always_raises(block: Sequence[Node]) -> bool:
    kinds = {each.kind for each in nav.find(ir.Exit, *block)}
    return nav.always_exits(block) and kinds == {"raise"}


def answers_in(block: Sequence[Node]) -> list[ir.Exit]:
    """The statements that return something, other than those of the functions within it."""
    exits = (each for each in nav.find(ir.Exit, *block) if each.kind == "return")
    return [e for e in exits if _is_an_answer(e.value) and scope_of(e) is scope_of(block[0])]


def _is_an_answer(value: Node | None) -> bool:
    return value is not None and not isinstance(value, ir.Literal)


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


def when_absent(value: Node) -> list[Node]:
    """What is written to run when the value, which is tested here, is none."""
    match test := value.parent:
        case ir.Operation(operator="instance-of"):
            return consequences(test, is_true=False)
        case ir.Compare(operands=[_, ir.Literal(value=None)]):
            return consequences(test, is_true=not is_negative(test))
    return consequences(value, is_true=False)


def raises(block: Iterable[Node]) -> bool:
    return any(each.kind == "raise" for each in nav.find(ir.Exit, *block))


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


def is_evidence(site: Site) -> bool:
    """An expectation or an input, and neither a caption nor a name that nothing reads."""
    if site.role is Role.IDLE:
        return False
    for child, parent in nav.ancestry(site.node):
        if isinstance(parent, ir.Assert):
            return child is parent.test
        if isinstance(parent, ir.Entry) and parent.is_bare and parent.name in _CAPTIONS:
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
    """The tests for equality that the node is a part of, or whose rows it makes."""
    around = takewhile(lambda pair: not nav.block_of(pair[1]), nav.ancestry(node))
    loop = nav.enclosing(node, ir.Loop)
    tests = [
        *(each for _, each in around),
        *(loop.body[-1:] if loop and loop.is_expression else ()),
    ]
    return [each for each in tests if isinstance(each, ir.Compare) and not is_negative(each)]


def other_operands(site: Site) -> list[Node]:
    return [each for each in site.consumer.children() if each is not site.end]


def is_constant(node: Node) -> bool:
    return isinstance(node, ir.Literal)


def is_literal(node: Node) -> bool:
    return isinstance(node, ir.Literal) and not isinstance(node.value, bool | None)


@per_scope
def words_in(scope: Node) -> tuple[set[str], set[str]]:
    """The names that it reads, and its texts."""
    nodes = list(nav.walk(scope))
    texts = (each.value for each in nodes if isinstance(each, ir.Literal))
    names = {each.name for each in nodes if isinstance(each, ir.Name)}
    return names, {each for each in texts if isinstance(each, str)}
