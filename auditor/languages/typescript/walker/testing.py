"""Tests and their claims, as vitest, jest, node:test, Deno, chai and ava write them."""

from auditor.base.words import snake_case
from auditor.syntax import ir
from auditor.syntax.navigation import find

_TESTS = {"it", "test"}
_GROUPS = {"describe", "suite", "context"}
_RELATIONS: dict[str, ir.Relation] = {
    **dict.fromkeys(("be", "is", "eq", "eql", "equal", "equals", "strict_equal"), "=="),
    **dict.fromkeys(("deep_equal", "deep_strict_equal", "partial_deep_strict_equal"), "=="),
    **dict.fromkeys(("strict_equals", "match_object", "object_match", "same", "like"), "=="),
    **dict.fromkeys(("contain", "contain_equal", "include", "includes", "string_includes"), "in"),
    **{"be_less_than": "<", "be_less_than_or_equal": "<="},  # noqa: PIE800
    **{"be_greater_than": ">", "be_greater_than_or_equal": ">="},  # noqa: PIE800
}
_TRUTHS = {
    **dict.fromkeys(("", "ok", "true", "truthy", "be_truthy", "be_defined", "exists"), True),
    **dict.fromkeys(("false", "falsy", "be_falsy", "be_undefined", "be_null"), False),
}
_FAILURES = {"throw", "throws", "throw_error", "throws_async", "rejects"}
_LONGEST_TITLE = 200


def as_test(call: ir.Syntax) -> ir.Function | None:
    """The callback of a test or of a group, named by its title. A table's rows decorate it."""
    if not isinstance(call, ir.Call) or not (kinds := {*_chain(call.callee)} & (_TESTS | _GROUPS)):
        return None
    options = (
        e.value for each in call.arguments for e in each.children() if isinstance(e, ir.Entry)
    )
    given = [*call.arguments, *options]
    body = next((each for each in given if isinstance(each, ir.Function)), None)
    texts = (each for each in given if isinstance(each, ir.Literal | ir.Operation))
    if not body or not (title := next(texts, None)):
        return None
    words = " ".join(str(each.value) for each in find(ir.Literal, title))[:_LONGEST_TITLE]
    body.name = snake_case(f"{'test' if kinds & _TESTS else 'of'} {words}")
    body.start, body.end = call.start, call.end
    body.decorators = [call.callee] if isinstance(call.callee, ir.Call) else []
    return body


def as_claim(call: ir.Syntax) -> ir.Syntax | None:
    if not isinstance(call, ir.Call):
        return None
    names = _chain(call.callee)
    if subject := _expected(call.callee):
        matcher = snake_case(ir.name_of(call)).removeprefix("to_")
        return _claim(call, matcher, [subject, *call.arguments], names) or _opaque(call)
    if "assert" in names or (names[:1] == ["t"] and len(names) == 2):
        matcher = "" if names[-1] == "assert" else snake_case(names[-1])
    elif len(names) == 1 and names[0].startswith("assert"):
        matcher = snake_case(names[0]).removeprefix("assert_")
    else:
        return None
    denial = ["not"] * matcher.startswith("not_")
    claim = _claim(call, matcher.removeprefix("not_"), call.arguments, denial)
    return claim or (_opaque(call) if "assert" in names else None)


def _claim(
    call: ir.Call, matcher: str, given: list[ir.Syntax], marks: list[str]
) -> ir.Syntax | None:
    start, end, is_denied = call.start, call.end, "not" in marks
    if (matcher in _FAILURES and not is_denied) or "rejects" in marks:
        tried, *expected = given or [ir.Other(end, end, [])]
        run = (
            ir.Call(tried.start, tried.end, tried, []) if isinstance(tried, ir.Function) else tried
        )
        error = ir.Operation(end, end, "caught", [])
        claims = [
            ir.Assert(e.start, e.end, ir.Compare(e.start, e.end, ["=="], [error, e]), [])
            for e in expected[:1]
        ]
        return ir.Try(start, end, [run], [ir.Handler(end, end, [], [*claims])], [], [], True)
    test: ir.Syntax
    match given:
        case [whole, key, *value] if matcher == "have_property":
            read = ir.Get(start, key.end, whole, key, default=ir.Literal(end, end, None))
            test, rest = (
                ir.Compare(start, end, ["=="], [read, *value[:1]]) if value else read,
                value[1:],
            )
        case [left, right, *rest] if matcher in _RELATIONS:
            relation = _RELATIONS[matcher]
            test = ir.Compare(
                start, end, [relation], [right, left] if relation == "in" else [left, right]
            )
            if is_denied and relation in ("==", "in"):
                test.relations, is_denied = ["!=" if relation == "==" else "not in"], False
        case [value, *rest] if matcher in _TRUTHS:
            test, is_denied = value, is_denied == _TRUTHS[matcher]
        case _:
            return None
    return ir.Assert(start, end, ir.Logic(start, end, "not", [test]) if is_denied else test, rest)


def _opaque(call: ir.Call) -> ir.Syntax:
    is_denied = "not" in _chain(call.callee)
    test = ir.Logic(call.start, call.end, "not", [call]) if is_denied else call
    return ir.Assert(call.start, call.end, test, [])


def _expected(callee: ir.Syntax) -> ir.Syntax | None:
    """What `expect` is given, at the start of the chain."""
    while isinstance(callee, ir.Get):
        callee = callee.base
    is_expect = isinstance(callee, ir.Call) and "expect" in _chain(callee.callee)[:1]
    return (
        callee.arguments[0]
        if is_expect and isinstance(callee, ir.Call) and callee.arguments
        else None
    )


def _chain(callee: ir.Syntax) -> list[str]:
    """The names in `a.b(x).c`, in order."""
    names = []
    while isinstance(callee, ir.Get | ir.Call):
        names += [callee.name] if isinstance(callee, ir.Get) else []
        callee = callee.base if isinstance(callee, ir.Get) else callee.callee
    return [ir.name_of(callee), *reversed(names)]
