"""Damages files as people and tools do: by bytes, by tokens, and by the structure of a table."""

import ast
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import deepcopy
from datetime import date
from pathlib import Path
from random import Random
from typing import Any

import msgspec
import tomli
import tomli_w
import yaml

from auditor.languages.sources import CODE_SUFFIXES
from auditor.spec.model import Spec
from auditor.spec.model.table import Table

Files = dict[str, bytes]
SEEDS = tomli.loads(Path(__file__).with_name("fuzz.toml").read_text(encoding="utf-8"))
TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)
PIECE = re.compile(
    rb""""[^"\n]*"|'[^'\n]*'|-?\d+|\{[^{}]*\}|\[[^][]*\]|[a-zA-Z_][\w.]*(?:\([^()]*\))?"""
)
STRAYS = [
    *(bytes([each]) for each in b"()[]{}<>,;:.=!*&|@#$%-_`'\"\\/ \t\n\r\f\v\0\x1c\xff"),
    *(each.encode() for each in "é²٣İ\x85\u2028\ufeff\ufffc\N{PILE OF POO}"),
    *(b"\\\n", b"\\ud800", b"\\u0000", b'\\"', b"%ed%a0%80"),
    *(b"9" * 5000, b"0x" + b"f" * 5000, b"a" * 5000, b" " * 50_000),
]
VALUES: list[object] = [
    None,
    True,
    0,
    -1,
    2**63,
    10**30,
    1.5,
    float("nan"),
    date.min,
    [],
    {},
    [[]],
    [{}],
    [""],
]
TEXTS = [*SEEDS["data"]["texts"], "a" * 300, "9" * 5000, "\ud800"]
SCHEMA_KEYS = {key for each in Table.__subclasses__() for key in each.__struct_encode_fields__}
FORMATS: dict[str, tuple[Callable[[str], Any], Callable[[Any], str]]] = {
    "json": (json.loads, lambda value: json.dumps(value, default=str, indent=1)),
    "toml": (tomli.loads, tomli_w.dumps),
    "yaml": (yaml.safe_load, yaml.safe_dump),
}


def slots(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each (container, key), however deep."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


class Mutator(Random):
    def damaged(self, files: Files, *suffixes: str) -> Files:
        name = self.choice([each for each in files if each.endswith(suffixes or "")])
        data = files[name]
        is_code = name.endswith(CODE_SUFFIXES)
        for _ in range(self.choice((1, 3, 10, 30) if is_code else (1, 1, 2, 4))):
            data = (self._code if is_code else self._structure)(name, data)
        while self.random() < 0.2:
            data = self._tokens(data)
        if self.random() < 0.02 and not name.endswith(".py"):  # deep nesting ends libcst's process
            at, size = self.randint(0, len(data)), self.choice((1, 2, 4, 16))
            data = data[:at] + data[at : at + size] * (50_000 // size) + data[at:]
        return files | {name: data}

    def odd_but_valid(self, table: Table) -> bytes:
        """Many changes, each of which the schema admits. Most others are refused at once."""
        document = msgspec.to_builtins(table, builtin_types=[date], str_keys=True)
        document = tomli.loads(tomli_w.dumps(document))  # with lists for its tuples
        places = [each for each in slots(document) if each[1] in (0, 1) or each[1] in SCHEMA_KEYS]
        for _ in range(self.choice((10, 60))):
            holder, key = self._place(places)
            before = holder[key]
            try:
                holder[key] = self.choice(self._alike(before))
                tomli_w.dumps({"": holder[key]}).encode()
                changed = msgspec.convert(document, type(table), str_keys=True)
                references = changed.references() if isinstance(changed, Spec) else ()
                assert all(name in getattr(changed, kind) for _, kind, name in references)
            except (AssertionError, UnicodeError, msgspec.ValidationError):
                holder[key] = before
        return tomli_w.dumps(document).encode()

    def _alike(self, old: Any) -> list[Any]:
        """Values of the same type."""
        if isinstance(old, str):
            return [
                "",
                self.choice(TEXTS),
                self._tokens(repr(old).encode()[1:-1]).decode("latin-1"),
            ]
        if isinstance(old, list):
            return [[], old[1:], old[:1], old * 2]
        if isinstance(old, dict):
            return [{}, dict(self.sample([*old.items()], len(old) * 3 // 4))]
        return [0, -1, -old, old + 1, 2**63 - 1] if type(old) is int else [not old]

    def _place(self, places: list[tuple[Any, Any]]) -> tuple[Any, Any]:
        """A key that is rare is as likely as one that is common."""
        wanted = self.choice(list(dict.fromkeys(key for _, key in places)))
        alike = [each for each in places if each[1] == wanted]
        return self.choice(self.choice((alike, places)))

    def _tokens(self, data: bytes) -> bytes:
        tokens = TOKEN.findall(data)
        at, other = (self.randint(0, len(tokens)) for _ in range(2))
        size = self.choice((0, 0, 1, 1, 2, 8, len(tokens)))
        news = (
            list[bytes](),
            [self.choice(STRAYS)],
            [self.randbytes(1)],
            tokens[other : other + size + 1],
        )
        tokens[at : at + size] = self.choice(news)
        return b"".join(tokens)

    def _code(self, name: str, data: bytes) -> bytes:
        """Tries for a change that still parses, since only that reaches the analysis."""
        for _ in range(8):
            changed = self._graft(SEEDS["python" if name.endswith(".py") else "script"], data)
            if not name.endswith(".py") or _is_python(changed):
                break
        return changed

    def _graft(self, snippets: dict[str, str], data: bytes) -> bytes:
        def piece() -> re.Match[bytes] | None:
            return PIECE.search(data, data.find(b" ", self.randint(0, len(data))) + 1)

        def filled(kind: str) -> bytes:
            text = self.choice(snippets[kind].splitlines()).encode()
            return re.sub(rb"\$(?!\{)", lambda _: (piece() or [b"a"])[0], text)

        if (found := piece()) and self.random() < 0.6:
            new = self.choice((filled("expressions"), (piece() or found)[0]))
            return data[: found.start()] + new + data[found.end() :]
        lines = data.split(b"\n")
        at = self.randrange(len(lines))
        indent = lines[at].removesuffix(lines[at].lstrip())
        new = self.choice((filled("statements"), filled("expressions"), self.choice(lines).strip()))
        lines[at : at + self.randint(0, 1)] = (indent + each for each in new.split(b"\\n"))
        return b"\n".join(lines)

    def _structure(self, name: str, data: bytes) -> bytes:
        """A file that is in none of the formats, or cannot be written so, is changed as text."""
        for load, dump in FORMATS.values() if self.random() < 0.9 else ():
            with suppress(ValueError, TypeError, yaml.YAMLError):
                if places := list(slots(document := load(data.decode()))):
                    self._replace(*self._place(places), *self.choice(places))
                    is_yaml = load is yaml.safe_load
                    if is_yaml == name.endswith(".yaml"):
                        return dump(document).encode()
        return self._tokens(data)

    def _replace(self, holder: Any, key: Any, other_holder: Any, other_key: Any) -> None:
        old, text = holder[key], self.choice(TEXTS)
        others = self.choice(VALUES), text, [old], other_holder[other_key]
        new = self.choice((*others, *self._alike(old)))
        if (chance := self.random()) < 0.7:
            holder[key] = deepcopy(new)
            return
        del holder[key]
        if chance < 0.8 and isinstance(holder, dict):
            holder[self.choice((text, str(other_key)))] = old


def _is_python(data: bytes) -> bool:
    with suppress(SyntaxError, ValueError, MemoryError):
        return bool(ast.parse(data))
    return False
