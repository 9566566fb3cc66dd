"""JSON wherever it stands: a file, JSON Lines, an event stream, or a string in other code.

The reader is tolerant on purpose. Real fixtures are templates with holes, fragments, and
documents that are malformed to provoke an error; their values still count.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from auditor.base import limits
from auditor.base.errors import UnreadableError
from auditor.syntax import ir

HOLE = "\ufffc"
"""Stands for a value that is formatted into the text at run time."""

# An escaped quote opens no string, or one that is cut off would be searched again from each.
_TOKEN = re.compile(rf'(?<!\\)"(?:[^"\\\n]|\\.)*"|-?\d[\d.eE+-]*|[][{{}}:,{HOLE}]|\w+')
_PAIR = re.compile(r'"\s*:')
_OPENER = re.compile(r'[{[]|"[^"\n]*"\s*:')


def lower_json(text: str) -> ir.File:
    return ir.File(0, len(text), list(_Reader(text, text, 0, len(text)).documents()))


def lower_text(value: str, source: str, start: int, end: int) -> ir.Literal | ir.Embedded:
    """Lower a string whose spelling, with quotes and escapes, is `source[start:end]`."""
    if holds_json(value) and (documents := list(_Reader(value, source, start, end).documents())):
        return ir.Embedded(start, end, documents)
    # Lone surrogates are valid in a Python string and cannot be stored.
    return ir.Literal(start, end, value.encode(errors="replace").decode())


def holds_json(text: str) -> bool:
    return _PAIR.search(text) is not None


class _Reader:
    """Reads `text`, and places each value by finding it, in order, in the source's spelling."""

    def __init__(self, text: str, source: str, start: int, end: int) -> None:
        self._text = text
        self._read = 0
        self._source = source
        self._at = start
        self._end = end

    def documents(self) -> Iterator[ir.Syntax]:
        while opener := _OPENER.search(self._text, self._read):
            self._read = opener.start()
            is_fragment = opener[0] not in "{["
            yield self._container("{", 0) if is_fragment else self._value(self._next(), 0)

    def _next(self) -> str:
        token = _TOKEN.search(self._text, self._read)
        self._read = token.end() if token else len(self._text)
        return token[0] if token else ""

    def _locate(self, spelling: str) -> tuple[int, int]:
        found = self._source.find(spelling, self._at, self._end)
        if found < 0:
            return self._at, self._at
        self._at = found + len(spelling)
        return found, self._at

    def _value(self, token: str, depth: int) -> ir.Syntax:
        if token in ("{", "["):
            return self._container(token, depth + 1)
        start, end = self._locate(token.strip('"'))
        with suppress(ValueError):
            value = json.loads(token, strict=False)
            if not isinstance(value, str):
                return number(start, end, value)
            if holds_json(value):
                return lower_text(value, self._source, start, end if end > start else self._end)
            if HOLE not in value:
                return lower_text(value, self._source, start, end)
        return ir.Other(start, end, [])

    def _container(self, opener: str, depth: int) -> ir.Record | ir.Items:
        if depth > limits.NESTING // 2:
            raise UnreadableError(f"its JSON is nested more than {limits.NESTING // 2} deep")
        start = self._at
        parts: list[ir.Syntax] = []
        while (token := self._next()) not in ("}", "]", ""):
            if token == ":" and parts and (token := self._next()) not in ("}", "]", ""):
                key, value = parts.pop(), self._value(token, depth)
                if isinstance(key, ir.Entry):  # a second colon: malformed
                    parts += [key, value]
                else:
                    parts.append(ir.Entry(key.start, value.end, key, value))
            elif token not in (",", ":", "}", "]", ""):
                parts.append(self._value(token, depth))
        start = parts[0].start if parts else start
        kind = ir.Record if opener == "{" else ir.Items
        return kind(start, self._at, parts)


def number(start: int, end: int, value: float | None) -> ir.Literal | ir.Other:
    """Numbers that no protocol could use as a code are left opaque."""
    if value is not None and not abs(value) < 2**63:
        return ir.Other(start, end, [])
    is_whole = isinstance(value, float) and value.is_integer()
    return ir.Literal(start, end, int(value or 0) if is_whole else value)
