"""The text edits that are alike in every language. Each gives none where it does not fit."""

import re

from auditor.base.finding import Edit
from auditor.base.source import Source
from auditor.syntax import ir
from auditor.syntax.navigation import find


def renamed(node: ir.Syntax, old: str, new: str, source: Source) -> list[Edit]:
    if isinstance(node, ir.Get | ir.Compare):
        node = node.key if isinstance(node, ir.Get) else node.operands[0]
    written = source.text[node.start : node.end]
    if not (found := re.match(rf"""(['"]?){re.escape(old)}\b""", written)):
        return []
    return [Edit(source.path, node.start + found.end(1), node.start + found.end(), new)]


def renumbered(literal: ir.Syntax, code: int, source: Source) -> list[Edit]:
    if not isinstance(literal, ir.Literal) or not isinstance(literal.value, int):
        return []
    is_plain = re.fullmatch(r"-?\w+", source.text[literal.start : literal.end])
    return [Edit(source.path, literal.start, literal.end, str(code))] if is_plain else []


def respelled(literal: ir.Syntax, old: str, new: str, source: Source) -> list[Edit]:
    """Keeps the quotes, and a prefix that is put in front from elsewhere."""
    written = source.text[literal.start : literal.end]
    pieces = [each.value for each in find(ir.Literal, literal)]
    tail = str(pieces[-1]) if pieces else ""
    head = old.removesuffix(tail)
    if not tail or not old.endswith(tail) or not new.startswith(head) or written.count(tail) != 1:
        return []
    start = literal.start + written.index(tail)
    return [Edit(source.path, start, start + len(tail), new.removeprefix(head))]
