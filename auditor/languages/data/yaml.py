"""YAML fixtures and recorded cassettes. Aliases are never expanded, so they cannot multiply."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from auditor.base.errors import UnreadableError
from auditor.languages.data.json import lower_text
from auditor.syntax import ir

_INTEGER = re.compile(r"-?(?:0|[1-9][\d_]{0,17})")
_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader


def lower_yaml(text: str) -> ir.File:
    try:
        return ir.File(0, len(text), list(_values(iter(yaml.parse(text, _LOADER)), text)))
    except (yaml.YAMLError, UnicodeDecodeError) as error:  # libyaml lets a tag escape any bytes
        mark = getattr(error, "problem_mark", None)
        line = text.count("\n", 0, mark.index) + 1 if mark else 1
        raise UnreadableError("it is not valid YAML", line) from error


def _values(events: Iterator[Any], text: str) -> Iterator[ir.Syntax]:
    """Up to the end of the collection, or of the stream."""
    for event in events:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, yaml.CollectionEndEvent):
            return
        if isinstance(event, yaml.CollectionStartEvent):
            parts = list(_values(events, text))
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            end = parts[-1].end if parts else end
            yield _record(start, end, parts) if is_mapping else ir.Items(start, end, parts)
        elif isinstance(event, yaml.AliasEvent):
            yield ir.Other(start, end, [])
        elif isinstance(event, yaml.ScalarEvent):
            if not event.style and _INTEGER.fullmatch(event.value):
                yield ir.Literal(start, end, int(event.value.replace("_", "")))
            else:
                yield lower_text(event.value, text, start, end)


def _record(start: int, end: int, parts: list[ir.Syntax]) -> ir.Record:
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return ir.Record(
        start, end, [ir.Entry(key.start, value.end, key, value) for key, value in pairs]
    )
