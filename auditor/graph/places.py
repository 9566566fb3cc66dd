"""What stands around a place. With `Graph`, this is all that facts know of the tree."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from auditor.base.memo import per_scope
from auditor.graph.uses import Site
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


def position(node: Node) -> tuple[str, int]:
    return path_of(node), node.start


def function_of(node: Node) -> Function | None:
    scope = scope_of(node)
    return scope if isinstance(scope, ir.Function) else None


def functions_of(nodes: Iterable[Node]) -> list[Function]:
    return list(dict.fromkeys(filter(None, map(function_of, nodes))))


def runners_of(nodes: Iterable[Node]) -> list[Scope]:
    """Their functions, and for those in a loop at the top of a script, its file."""
    running = (each for each in nodes if function_of(each) or _is_in_statement_loop(each))
    return list(dict.fromkeys(map(scope_of, running)))


def _is_in_statement_loop(node: Node) -> bool:
    return any(isinstance(p, ir.Loop) and not p.is_expression for _, p in nav.ancestry(node))


def class_declared_with(node: Node) -> Class | None:
    """The class of which it is an option, a decorator's argument, or the value of a field."""
    holder = call_taking(node) or node.parent
    return holder.parent if holder and isinstance(holder.parent, ir.Class) else None


def keys_of(record: Node) -> list[Node]:
    return [each.key for each in record.children() if isinstance(each, ir.Entry)]


def keys_written_in(node: Node) -> set[str]:
    return {each.name for each in nav.find(ir.Entry, node)}


def is_short(function: Function) -> bool:
    """A helper, which does one thing for its callers."""
    return nav.size(function) < _HELPER_SIZE


def class_of(node: Node) -> Class | None:
    return nav.enclosing(node, ir.Class)


def scopes_around(node: Node) -> list[Function | Class]:
    """Innermost first."""
    return [each for _, each in nav.ancestry(node) if isinstance(each, ir.Function | ir.Class)]


def member_around(node: Node) -> Definition | Function | None:
    """The field or the method of a class that it lies in."""
    members = (each for each, parent in nav.ancestry(node) if isinstance(parent, ir.Class))
    return found if isinstance(found := next(members, None), ir.Bind | ir.Function) else None


def extends_base(method: object) -> bool:
    """Whether it takes up the member that it overrides."""
    reads = nav.find(ir.Get, method) if isinstance(method, ir.Function | ir.Bind) else ()
    inherited = (each for each in reads if getattr(each.base, "operator", "") == "super")
    return getattr(method, "name", "") in map(name_of, inherited)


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


def pair_around(node: Node) -> ir.Items | None:
    """The row that it is one half of, in a list of such rows."""
    row = node.parent
    is_listed = row is not None and isinstance(row.parent, ir.Items)
    return row if isinstance(row, ir.Items) and len(row.items) == 2 and is_listed else None


def parts_of_row(row: Node | None) -> list[Node]:
    """What a tuple, a record or an object is made of; of anything else, itself."""
    is_object = isinstance(row, ir.Call) and name_of(row).lstrip("_")[:1].isupper()
    if not row or not (is_object or isinstance(row, ir.Items | ir.Record)):
        return [row] if row else []
    parts = row.arguments if isinstance(row, ir.Call) else row.children()
    return list(map(nav.without_label, parts))


def entry_above(node: Node) -> ir.Entry | None:
    """The pair or the named argument whose value it is."""
    return node.parent if isinstance(node.parent, ir.Entry) and node.parent.value is node else None


def values_beside(node: Node) -> list[Node]:
    """Those of the record or the named arguments that it is a value of."""
    row = (entry := entry_above(node)) and entry.parent
    return [each.value for each in row.children() if isinstance(each, ir.Entry)] if row else []


def given_with(argument: Node) -> list[Node]:
    """The other unnamed arguments of its call, and of a decorator that is stacked with that."""
    if not isinstance(call := argument.parent, ir.Call):
        return []
    stack = getattr(call.parent, "decorators", ())
    calls = (e for e in (stack if call in stack else [call]) if name_of(e) == name_of(call))
    given = (each for one in calls if isinstance(one, ir.Call) for each in one.arguments)
    return [each for each in given if each is not argument and not isinstance(each, ir.Entry)]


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


def list_around(site: Site) -> Node:
    """The named collection that the value is one of, or else where it is used."""
    named = (each for each in site.trail if isinstance(each, ir.Bind))
    lists = (each.target for each in named if not isinstance(each.value, ir.Literal))
    return next(lists, site.operand)


def is_compared_in_scope(node: Node) -> bool:
    """It, or what it is assigned from, under its name, and with more than none."""
    tests = (e for e in comparisons_in(scope_of(node)) if not any(map(_is_none, e.operands)))
    operands = (each for test in tests for each in test.operands)
    binds = (each for each in nav.find(ir.Bind, scope_of(node)) if each.name == name_of(node))
    names = {name_of(node), *(name_of(each.value) for each in binds)} - {""}
    return not names.isdisjoint(map(name_of, operands))


def is_spread(node: Node) -> bool:
    return isinstance(node.parent, ir.Spread)


def holder_of(node: Node) -> Definition | None:
    """The variable or attribute that is given the node, or a choice between it and others."""
    holder = next(p for _, p in nav.ancestry(node) if not isinstance(p, ir.Branch | ir.Logic))
    is_named = isinstance(holder, ir.Bind) and not key_read_by(holder.target) and holder.name
    return holder if isinstance(holder, ir.Bind) and is_named else None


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
        or (_is_none(each) and isinstance(each.parent, ir.Compare))
        for each in nav.within(scope)
    )


def _is_none(node: Node) -> bool:
    return isinstance(node, ir.Literal) and node.value is None


def comprehension_around(test: Node) -> Node | None:
    """What it picks the members of, or is asked of each member of."""
    loop = test.parent
    if not isinstance(loop, ir.Loop) or not loop.is_expression:
        return None
    return loop.parent if getattr(loop.parent, "operator", "") in ("any", "all") else loop


def is_in_loop(node: Node) -> bool:
    return nav.enclosing(node, ir.Loop) is not None


def is_iterated(node: Node) -> bool:
    return getattr(node.parent, "operator", "") in ("each", "pairs")


def handlers_in(scope: Scope) -> list[ir.Handler]:
    return list(nav.find(ir.Handler, *scope.body))


def handler_catching(kind: Node) -> ir.Handler | None:
    handler = nav.enclosing(kind, ir.Handler)
    return handler if handler and kind in handler.caught else None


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


def raises(block: Iterable[Node]) -> bool:
    return any(each.kind == "raise" for each in nav.find(ir.Exit, *block))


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
