"""A chain of promises, as the calls and the `try` that it stands for."""

from auditor.languages.typescript.walker.scopes import bound, own_variable
from auditor.syntax import ir
from auditor.syntax.navigation import within


def simplify_promise(call: ir.Call, promise: ir.Syntax) -> ir.Syntax:
    """Of a call of its `then`, `catch` or `finally`."""
    match ir.name_of(call), call.arguments:
        case "finally", [cleanup]:
            return ir.Operation(call.start, call.end, "convert", [promise, cleanup], "finally")
        case "then", [taking] if _is_callback(taking):
            return ir.Call(call.start, call.end, taking, [promise])
        case ("catch", [handling]) | ("then", [ir.Literal(), handling]) if _is_callback(handling):
            return _attempt(call, promise, handling)
        case "then", [taking, handling] if _is_callback(taking) and _is_callback(handling):
            return _attempt(call, ir.Call(call.start, taking.end, taking, [promise]), handling)
    return call


def without_handler(node: ir.Syntax) -> list[ir.Syntax]:
    """Within a promise that a reply settles, `send(...).catch(...)` hears of no reply."""
    match node:
        case ir.Logic(operands=[ir.Try() as attempt, _]):
            pass
        case ir.Call(callee=ir.Function(body=[ir.Try() as attempt])):
            pass
        case _:
            return []
    match attempt.body, attempt.handlers:
        case [ir.Bind(value=sent) | ir.Exit(value=sent)], [handler] if sent:
            return [sent, ir.Function(handler.start, handler.end, "", [], [], handler.body)]
    return []


def _is_callback(node: ir.Syntax) -> bool:
    """A schema has a `catch` too, which is given a constant."""
    is_named = isinstance(node, ir.Name | ir.Get) and not node.name[:1].isupper()
    return is_named or isinstance(node, ir.Function)


def _attempt(call: ir.Call, tried: ir.Syntax, handling: ir.Syntax) -> ir.Syntax:
    """The handler stays in the function that it is written in, unless it returns early."""
    start, end = call.start, call.end
    handler, returns = _handler(call, handling)
    if returns not in ([], handler.body[-1:]):
        attempt = ir.Try(start, end, [ir.Exit(start, tried.end, "return", tried)], [handler], [])
        return ir.Call(start, end, ir.Function(start, end, "", [], [], [attempt]), [])
    [instead] = (returns and handler.body.pop().children()) or [ir.Literal(end, end, None)]
    handler.body.append(ir.Bind(instead.start, end, own_variable(call, instead.start), instead))
    kept = ir.Bind(start, tried.end, own_variable(call, start), tried)
    attempt = ir.Try(start, end, [kept], [handler], [])
    return ir.Logic(start, end, "or", [attempt, own_variable(call, end)])


def _handler(call: ir.Call, handling: ir.Syntax) -> tuple[ir.Handler, list[ir.Syntax]]:
    """With the statements by which it returns."""
    start, end = handling.start, handling.end
    error = ir.Operation(start, start, "caught", [])
    if not isinstance(handling, ir.Function):
        taken = ir.Bind(start, start, own_variable(call, start), error)
        result = ir.Call(start, end, handling, [own_variable(call, end)])
        last = ir.Exit(start, end, "return", result)
        return ir.Handler(start, end, [], [taken, last]), [last]
    body = [*(bound(each, error) for each in handling.parameters[:1]), *handling.body]
    returns = (each for each in within(handling) if getattr(each, "kind", "") == "return")
    return ir.Handler(start, end, [], body), list(returns)
