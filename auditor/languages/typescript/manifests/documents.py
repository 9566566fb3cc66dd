"""The JSON and YAML of manifests, as tables that know where their entries stand."""

import json
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from auditor.base.errors import UnreadableError
from auditor.base.source import Source
from auditor.syntax import ir

Keys = tuple[str, ...]
_Spans = dict[Keys, tuple[int, int]]

_DEEPEST = 100
_DEEPEST_PLACED = 4
_TOKEN = re.compile(r'("[^"\\\n]*(?:\\.[^"\\\n]*)*")(\s*:)?|//.*|/\*(?s:.*?)\*/|[][{}]')


class Document(Struct, frozen=True):
    source: Source
    root: dict[str, Any]
    spans: _Spans

    def table(self, *keys: str) -> dict[str, Any]:
        """Empty where it is absent. Raises `UnreadableError` where it is something else."""
        found = self.root
        for depth, key in enumerate(keys, 1):
            if not isinstance(found := found.get(key) or {}, dict):
                line, _ = self.source.position(self.span(*keys[:depth])[0])
                raise UnreadableError(f"`{'.'.join(keys[:depth])}` is not an object", line)
        return found

    def span(self, *keys: str) -> tuple[int, int]:
        """Of the entry, or else of the nearest around it."""
        around = (keys[:depth] for depth in range(len(keys), 0, -1))
        return next((self.spans[each] for each in around if each in self.spans), (0, 0))


def read_object(data: bytes) -> dict[str, Any]:
    """Empty where the file is absent or damaged. A manifest's own reader reports that."""
    try:
        return _decoded(Source("", data))
    except UnreadableError:
        return {}


def json_document(source: Source) -> Document:
    """It may have comments and trailing commas."""
    return Document(source, _decoded(source), dict(_json_spans(source.text)))


def yaml_document(source: Source, end: int | None = None) -> Document:
    """The last in the file, up to the offset `end`."""
    from auditor.languages.data.yaml import lower_yaml  # few projects need a YAML parser

    spans: _Spans = {}
    try:
        documents = lower_yaml(source.text[:end]).body
        root = _plain(documents[-1], (), spans) if documents else {}
    except RecursionError as error:
        raise UnreadableError("it is nested too deeply") from error
    if not isinstance(root, dict):
        raise UnreadableError("it is not a YAML mapping")
    return Document(source, root, spans)


def _decoded(source: Source) -> dict[str, Any]:
    import pyjson5  # few Python projects need it

    try:
        found = pyjson5.decode(source.text, maxdepth=_DEEPEST)
    except pyjson5.Json5Exception as error:
        cause, *near = re.split(r"(?: starting)? near (\d+)", error.message or "")
        line = source.position(min(int(near[0]), len(source.text)))[0] if near else 1
        cause = re.sub(r"b'(?:JSON5)?(.*?)'", r"\1", cause).lower()  # the library prints bytes
        raise UnreadableError(f"it is not valid JSON ({cause})", line) from error
    if not isinstance(found, dict):
        raise UnreadableError("it is not a JSON object")
    return found


def _json_spans(text: str) -> Iterator[tuple[Keys, tuple[int, int]]]:
    """Each key, and then again with its value if that is a string."""
    keys: list[str] = []
    start = None
    for token in _TOKEN.finditer(text):
        if token[0] in "{[":
            keys, start = [*keys, ""], None
        elif token[0] in "}]":
            keys, start = keys[:-1], None
        elif token[1] and 0 < len(keys) <= _DEEPEST_PLACED:
            if token[2]:
                keys[-1], start = _unquoted(token[1]), token.start()
            if start is not None:
                yield tuple(keys), (start, token.end(1))


def _unquoted(key: str) -> str:
    try:
        return str(json.loads(key)) if "\\" in key else key[1:-1]
    except ValueError:  # an escape that only JSON5 has
        return key


def _plain(node: ir.Syntax, keys: Keys, spans: _Spans) -> object:
    """Scalars are text. Lists and aliases are left out."""
    if not isinstance(node, ir.Record):
        return str(node.value) if isinstance(node, ir.Literal) else None
    entries = [each for each in node.entries if isinstance(each, ir.Entry)]
    spans.update(((*keys, each.name), (each.key.start, each.key.end)) for each in entries)
    return {each.name: _plain(each.value, (*keys, each.name), spans) for each in entries}
