"""The text edits that checks may offer. Each gives none where the spelling is not the plain one."""

import re

from auditor.base.finding import Edit
from auditor.graph import Program
from auditor.graph.flow import Site
from auditor.syntax import ir

_EQUALITY = re.compile(r"[\s)]*(==|!=)\s*")
_MEMBERSHIP = {"==": "in", "!=": "not in"}


def renumbered(literal: ir.Syntax, code: int, program: Program) -> list[Edit]:
    if not isinstance(literal, ir.Literal) or not isinstance(literal.value, int):
        return []
    is_plain = re.fullmatch(r"-?\w+", _text(program, literal, literal.start, literal.end))
    return [Edit(ir.path_of(literal), literal.start, literal.end, str(code))] if is_plain else []


def respelled(literal: ir.Syntax, new: str, program: Program) -> list[Edit]:
    """Keeps the quotes, and a prefix that is put in front from elsewhere."""
    old, written = program.text(literal), _text(program, literal, literal.start, literal.end)
    pieces = [each.value for each in ir.find(ir.Literal, literal)]
    tail = str(pieces[-1]) if pieces else ""
    head = old.removesuffix(tail)
    if not tail or not old.endswith(tail) or not new.startswith(head) or written.count(tail) != 1:
        return []
    start = literal.start + written.index(tail)
    return [Edit(ir.path_of(literal), start, start + len(tail), new.removeprefix(head))]


def widened(site: Site, code: int, program: Program) -> list[Edit]:
    """Makes a test for one code accept `code` as well."""
    test, old, path = site.consumer, site.operand, ir.path_of(site.node)
    if not isinstance(test, ir.Compare) or len(test.operands) != 2 or program.text(site.node):
        return []
    left, right = test.operands
    if isinstance(old, ir.Items) and old is right and test.relations[0] in _MEMBERSHIP.values():
        first = old.items[0]
        opening = _text(program, old, old.start, first.start)
        is_plain = not isinstance(first, ir.Spread) and re.fullmatch(
            r"(\w+\(\s*)?[({[]\s*", opening
        )
        return [Edit(path, first.start, first.start, f"{code}, ")] if is_plain else []
    if test.relations[0] not in _MEMBERSHIP or isinstance(old, ir.Items):
        return []
    if left.start == left.end:  # a pattern, whose subject is written elsewhere
        return [Edit(path, old.start, old.start, f"{code} | ")]
    if not (gap := _EQUALITY.fullmatch(_text(program, test, left.end, right.start))):
        return []
    both = f"({code}, {_text(program, old, old.start, old.end)})"
    if old is right:
        operator = left.end + gap.start(1)
        space = "" if gap.start(1) and gap[0][gap.start(1) - 1].isspace() else " "
        return [Edit(path, operator, old.end, f"{space}{_MEMBERSHIP[gap[1]]} {both}")]
    subject = _text(program, right, right.start, right.end)
    return [Edit(path, left.start, right.end, f"{subject} {_MEMBERSHIP[gap[1]]} {both}")]


def _text(program: Program, near: ir.Syntax, start: int, end: int) -> str:
    return program.modules.of(near).source.text[start:end]
