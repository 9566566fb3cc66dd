"""Numbers and strings, from the way that they are spelled."""

import re

from auditor.languages.data.json import HOLE, holds_json, lower_text, number
from auditor.syntax import ir

_ESCAPE = re.compile(r"\\(?:u\{0*([\da-fA-F]{1,5})\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))", re.S)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}


def lower_number(source: str, start: int, end: int) -> ir.Syntax:
    digits = source[start:end].replace("_", "").removesuffix("n")
    try:
        return number(start, end, int(digits, 0) if digits[1:2] in "xXoObB" else float(digits))
    except ValueError:
        return ir.Other(start, end, [])


def lower_string(source: str, start: int, end: int, holes: list[ir.Operation]) -> ir.Syntax:
    """`holes` are the substitutions of a template."""
    pieces: list[ir.Syntax] = []
    at = start + 1
    for hole in holes:
        pieces += [*_text(source, at, hole.start), hole]
        at = hole.end
    pieces += _text(source, at, end - 1)
    text = "".join(str(each.value) if isinstance(each, ir.Literal) else HOLE for each in pieces)
    if not holes:
        return lower_text(text, source, start, end)
    if holds_json(text):
        pieces = [lower_text(text, source, start, end), *holes]
    return ir.Operation(start, end, "+", pieces)


def _text(source: str, start: int, end: int) -> list[ir.Syntax]:
    """Half of a surrogate pair could not be stored."""
    text = _ESCAPE.sub(_unescaped, source[start:end]).encode(errors="replace").decode()
    return [ir.Literal(start, end, text)] if text else []


def _unescaped(found: re.Match[str]) -> str:
    if found[4] is not None:
        return _ESCAPED.get(found[4], found[4])
    return chr(int(found[1] or found[2] or found[3], 16))
