"""A `switch`, as a chain of branches."""

from collections.abc import Callable
from typing import NamedTuple

from auditor.languages.typescript.walker.scopes import again
from auditor.syntax import ir
from auditor.syntax.navigation import always_exits

_MOST_CHAINED_CASES = 100
_MOST_CASES_RUN_THROUGH = 20
"""Past these, cases stand side by side, since nesting is limited."""

Scratch = Callable[[int], ir.Name]


class Case(NamedTuple):
    end: int
    label: ir.Syntax | None
    """None for the default."""
    body: list[ir.Syntax]


def lower_switch(
    start: int, end: int, value: ir.Syntax, cases: list[Case], scratch: Scratch
) -> list[ir.Syntax]:
    """In `switch (true)`, each label is a test by itself."""
    subject = None if getattr(value, "value", None) is True else scratch(start)
    branches, chain = _branches(cases, subject, scratch)
    is_left_early = any(map(_breaks, (*branches, *chain)))
    for at, branch in reversed(list(enumerate(branches))):
        if at > _MOST_CHAINED_CASES:
            chain.insert(0, branch)
        else:
            branch.otherwise, branch.end, chain = chain, end, [branch]
    if is_left_early:
        once = [*chain, ir.Exit(end, end, "break")]
        always = ir.Literal(start, start, True)
        chain = [ir.Loop(start, end, [ir.Branch(start, end, always, once, [])])]
    return [ir.Bind(start, value.end, subject, value), *chain] if subject else chain


def _branches(
    cases: list[Case], subject: ir.Name | None, scratch: Scratch
) -> tuple[list[ir.Branch], list[ir.Syntax]]:
    """With the default's block. Stacked labels are one test, and a case may run on:

    case A: one(); case B: two();        if ((was = A) || B) { if (was) one(); two(); }
    """
    branches: list[ir.Branch] = []
    otherwise: list[ir.Syntax] = []
    tests: list[ir.Syntax] = []
    block: list[ir.Syntax] = []
    is_default, run_through = False, 0
    for case in cases:
        tests += [_test(subject, case.label)] if case.label else []
        is_default |= not case.label
        is_last = case is cases[-1]
        if not case.body and not is_last:
            continue
        block += case.body
        runs_on = not (is_last or is_default or always_exits(block))
        if runs_on and (run_through := run_through + 1) <= _MOST_CASES_RUN_THROUGH:
            test = _either(tests)
            was = scratch(test.start)
            tests = [ir.Bind(test.start, test.end, was, test)]
            block = [ir.Branch(test.end, case.end, again(was, test.end), block, [])]
            continue
        if block and getattr(block[-1], "kind", "") == "break":
            block.pop()
        if is_default:
            otherwise += [*tests, *block]
        else:
            branches.append(ir.Branch(tests[0].start, case.end, _either(tests), block, []))
        tests, block, is_default, run_through = [], [], False, 0
    return branches, otherwise


def _test(subject: ir.Name | None, label: ir.Syntax) -> ir.Syntax:
    if not subject:
        return label
    return ir.Compare(label.start, label.end, ["=="], [again(subject, label.start), label])


def _either(tests: list[ir.Syntax]) -> ir.Syntax:
    return ir.Logic(tests[0].start, tests[-1].end, "or", tests) if tests[1:] else tests[0]


def _breaks(node: ir.Syntax) -> bool:
    """Whether it holds a `break` that no loop within it takes."""
    if isinstance(node, ir.Branch | ir.Try | ir.Handler):
        return any(map(_breaks, node.children()))
    return isinstance(node, ir.Exit) and node.kind == "break"
