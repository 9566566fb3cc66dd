"""Which function a call runs, and which argument each of its parameters gets."""

from collections.abc import Iterator
from itertools import takewhile

from auditor.graph.resolver import Resolver
from auditor.syntax import ir


def callee_of(call: ir.Call, resolver: Resolver) -> ir.Function | None:
    """The project's own function, or a class's constructor, when there is just one."""
    match resolver.definitions(call.callee):
        case [*_, ir.Function() as function]:
            return function
        case [ir.Class(body=body)]:
            methods = (each for each in body if isinstance(each, ir.Function))
            return next((each for each in methods if each.is_constructor), None)
    return None


def callers_of(function: ir.Function, resolver: Resolver) -> Iterator[ir.Call]:
    """Those in its own file come first, and the others are searched for only when they are due."""
    seen: set[ir.Syntax] = set()
    for search in (resolver.local_references, resolver.references) if function.name else ():
        for node in search(function):
            if node not in seen and isinstance(node.parent, ir.Call) and is_callee(node):
                seen.add(node)
                yield node.parent


def arguments_of(call: ir.Call, function: ir.Function) -> dict[ir.Parameter, ir.Syntax]:
    """Parameters that are left to their default, or filled by a spread, are absent."""
    explicit = [each for each in function.parameters if each.kind != "receiver"]
    in_order = takewhile(lambda each: each.kind == "plain", explicit)
    unnamed = takewhile(lambda each: not isinstance(each, ir.Entry | ir.Spread), call.arguments)
    named = {each.name: each.value for each in call.arguments if isinstance(each, ir.Entry)}
    given = dict(zip(in_order, unnamed, strict=False))
    return given | {each: named[each.name] for each in explicit if each.name in named}


def arguments_for(parameter: ir.Parameter, resolver: Resolver) -> list[ir.Syntax]:
    """Its default, and what each known caller passes."""
    function = parameter.parent
    assert isinstance(function, ir.Function)
    given = (arguments_of(call, function).get(parameter) for call in callers_of(function, resolver))
    return [each for each in (parameter.value, *given) if each]


def call_taking(argument: ir.Syntax) -> ir.Call | None:
    parent = argument.parent
    call = parent.parent if isinstance(parent, ir.Entry) else parent
    return call if isinstance(call, ir.Call) and call.callee is not argument else None


def parameter_for(argument: ir.Syntax, resolver: Resolver) -> ir.Parameter | None:
    call = call_taking(argument)
    function = callee_of(call, resolver) if call else None
    given = arguments_of(call, function) if call and function else {}
    return next((parameter for parameter, value in given.items() if value is argument), None)


def is_callee(node: ir.Syntax) -> bool:
    return isinstance(node.parent, ir.Call) and node.parent.callee is node
