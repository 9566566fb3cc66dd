"""The text edits for an intended change. There are none where the spelling is not the plain one."""

import re

from auditor.base.finding import Edit
from auditor.base.source import Source
from auditor.languages.edits import renamed, renumbered, respelled
from auditor.syntax import ir
from auditor.syntax.language import Change

_EQUALITY = re.compile(r"[\s)]*(==|!=)\s*")
_MEMBERSHIP = {"==": "in", "!=": "not in"}


def spell(change: Change, source: Source) -> list[Edit]:
    node, old, new = change.node, str(change.old), str(change.new)
    match change.kind:
        case "accept too":
            return _widened(node, new, source)
        case "rename" | "alias":
            return renamed(node, old, new if change.kind == "rename" else f"{new} as {old}", source)
        case "move":
            return renamed(getattr(node, "origin", None) or node, old, new, source)
        case "via":
            return [Edit(source.path, node.end, node.end, f".{new}")]
        case "pass":
            return _with_flag(node, new, source)
        case "leave open":
            return [Edit(source.path, node.start, node.end, "*_")]
    if isinstance(change.new, int):
        return renumbered(node, change.new, source)
    return respelled(node, old, new, source)


def _with_flag(call: ir.Syntax, name: str, source: Source) -> list[Edit]:
    """It goes before the other arguments, which can only be named ones."""
    _, *others = call.children()
    at = others[0].start if others else call.end - 1
    if not others and source.text[at] != ")":
        return []
    return [Edit(source.path, at, at, f"{name}=True" + ", " * bool(others))]


def _widened(old: ir.Syntax, code: str, source: Source) -> list[Edit]:
    """Makes a test against the operand `old` accept `code` as well."""
    test, text, path = old.parent, source.text, source.path
    if not isinstance(test, ir.Compare) or len(test.operands) != 2:
        return []
    left, right = test.operands
    if isinstance(old, ir.Items) and old is right and test.relations[0] in _MEMBERSHIP.values():
        first = old.items[0]
        is_plain = not isinstance(first, ir.Spread) and re.fullmatch(
            r"(\w+\(\s*)?[({[]\s*", text[old.start : first.start]
        )
        return [Edit(path, first.start, first.start, f"{code}, ")] if is_plain else []
    if test.relations[0] not in _MEMBERSHIP or isinstance(old, ir.Items):
        return []
    if left.start == left.end:  # a pattern, whose subject is written elsewhere
        return [Edit(path, old.start, old.start, f"{code} | ")]
    if not (gap := _EQUALITY.fullmatch(text[left.end : right.start])):
        return []
    both = f"({code}, {text[old.start : old.end]})"
    if old is right:
        operator = left.end + gap.start(1)
        space = "" if gap.start(1) and gap[0][gap.start(1) - 1].isspace() else " "
        return [Edit(path, operator, old.end, f"{space}{_MEMBERSHIP[gap[1]]} {both}")]
    subject = text[right.start : right.end]
    return [Edit(path, left.start, right.end, f"{subject} {_MEMBERSHIP[gap[1]]} {both}")]
