"""Reads what a specification publishes: a changelog in Markdown, and a schema."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from packaging.version import Version

from auditor.base.errors import AuditError
from auditor.base.toml import read_file, read_json
from auditor.base.words import listed, words_of

_Definition = dict[str, Any]
_RELEASE = re.compile(r"\[?v?(\d+(?:\.\d+)+)(?![\w.-])")


def read_changelog(path: Path, revision: str) -> dict[str, str]:
    """The text of each item, under a name such as "minor-12": its heading's first word and rank."""
    try:
        tokens = MarkdownIt().parse(read_file(path).decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise AuditError(f"{path}: a changelog must be saved as UTF-8") from error
    is_history = any(_release_at(tokens, at) for at in range(len(tokens)))
    tokens = _of_release(tokens, revision, path) if is_history else tokens
    items: dict[str, str] = {}
    counts: Counter[str] = Counter()
    section = item = ""
    for at, token in enumerate(tokens):
        if token.type == "heading_open":
            section, item = next(iter(words_of(tokens[at + 1].content)), ""), ""
        elif token.type == "list_item_open" and token.level == 1 and section:
            counts[section] += 1
            item = f"{section}-{counts[section]}"
            items[item] = ""
        elif token.type == "inline" and token.level > 1 and item:
            parts = (
                f"`{each.content}`"
                if each.type == "code_inline"
                else " "
                if each.type == "softbreak"
                else each.content
                for each in token.children or ()
            )
            items[item] = f"{items[item]} {''.join(parts)}".strip()
    if not items:
        raise AuditError(f"{path}: no list of changes under a heading")
    return _without_repeats(items) if is_history else items


def _release_at(tokens: list[Token], at: int) -> Version | None:
    """That of a heading which starts with a release's number."""
    is_heading = tokens[at].type == "heading_open"
    found = _RELEASE.match(tokens[at + 1].content) if is_heading else None
    return Version(found[1]) if found else None


def _of_release(tokens: list[Token], revision: str, path: Path) -> list[Token]:
    """Of a changelog that has many releases."""
    starts = {at: release for at in range(len(tokens)) if (release := _release_at(tokens, at))}
    wanted = Version(found[1]) if (found := _RELEASE.match(revision)) else None
    for start, end in pairwise([*starts, len(tokens)]):
        if starts[start] == wanted:
            return tokens[start + 1 : end]
    raise AuditError(f"{path}: it has no release {revision}, only {listed(starts.values())}")


def _without_repeats(items: dict[str, str]) -> dict[str, str]:
    """Such a changelog lists a breaking change again under its kind, with the commit's name."""
    firsts = {text.partition(" (")[0]: item for item, text in reversed(items.items())}
    return {item: text for item, text in items.items() if item in firsts.values()}


def error_name(title: str) -> str:
    """`BadHeaderError` and "bad header" both give "bad-header"."""
    *head, last = words_of(title) or ("",)
    return "-".join(head if head and last == "error" else (*head, last))


def mentions(text: str, token: object) -> bool:
    return re.search(rf"(?<![\w/-]){re.escape(str(token))}(?![\w/])", text) is not None


def _read_proto(path: Path) -> object:
    if not find_spec("proto_schema_parser"):
        raise AuditError("reading a .proto file needs: pip install 'spec-auditor[derive]'")
    from auditor.spec.proto import as_json_schema

    return as_json_schema(path)


class Schema:
    def __init__(self, path: Path) -> None:
        document = _read_proto(path) if path.suffix == ".proto" else read_json(path)
        found = isinstance(document, dict) and (
            document.get("$defs") or document.get("definitions")
        )
        if not isinstance(found, dict):
            raise AuditError(f"{path}: it has neither `$defs` nor `definitions`")
        self.types: dict[str, _Definition] = {k: v for k, v in found.items() if isinstance(v, dict)}

    @cached_property
    def errors(self) -> dict[str, int]:
        """By a name such as "header-mismatch"."""
        return {
            error_name(name): code
            for name, definition in self.types.items()
            for code in _constants(definition, "code")
            if isinstance(code, int)
        }

    @cached_property
    def methods(self) -> dict[str, str]:
        """The type that carries each method."""
        own = (
            (name, _properties(each).get("method")) for name, each in reversed(self.types.items())
        )
        return {
            field["const"]: name
            for name, field in own
            if isinstance(field, dict) and isinstance(field.get("const"), str)
        }

    @cached_property
    def results(self) -> dict[str, str]:
        """The type of each method's result, where its name tells."""
        named = (
            (method, self.types[name].get("x-result") or name.removesuffix("Request") + "Result")
            for method, name in self.methods.items()
        )
        return {method: name for method, name in named if name in self.types}

    @cached_property
    def fields(self) -> set[str]:
        return {
            field
            for each in self.types.values()
            for part in _parts(each)
            for field in _properties(part)
        }

    @cached_property
    def error_data(self) -> dict[str, list[str]]:
        """The members that each error's data must have."""
        return {
            error_name(name): sorted(data["required"])
            for name, definition in self.types.items()
            if error_name(name) in self.errors
            for part in _parts(definition)
            if isinstance(data := _properties(part).get("data"), dict)
            if isinstance(data.get("required"), list)
        }

    @cached_property
    def limits(self) -> dict[str, dict[str, Any]]:
        """The `allowed` texts or the `minimum` of each field on which all its types agree."""
        found: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for part in (part for each in self.types.values() for part in _parts(each)):
            for field, definition in _properties(part).items():
                found[field].append(self._limit(definition))
        return {
            k: each[0] for k, each in found.items() if each[0] and all(e == each[0] for e in each)
        }

    def _limit(self, definition: object) -> dict[str, Any]:
        if isinstance(definition, dict) and isinstance(target := definition.get("$ref"), str):
            definition = self.types.get(target.rpartition("/")[2])
        match definition:
            case {"type": "string", "enum": list(allowed)}:
                return {"allowed": sorted(map(str, allowed))}
            case {"type": "integer", "minimum": int(minimum)}:
                return {"minimum": minimum}
        return {}

    def choices(self, field: str) -> dict[str, list[str]]:
        """For each type that has the field, the texts that it may be, where those are listed."""
        found = ((name, _properties(each).get(field)) for name, each in self.types.items())
        limits = ((name, self._limit(definition)) for name, definition in found)
        return {name: limit["allowed"] for name, limit in limits if "allowed" in limit}

    def alternatives(self, name: str) -> dict[str, str]:
        """Where a type is just one of its fields: each of them, with its own type."""
        definition = self.types.get(name, {})
        fields = _properties(definition)
        is_choice = fields and definition.get("x-one-of") == list(fields)
        targets = {key: str(each.get("$ref", "")) for key, each in fields.items() if is_choice}
        return {key: target.rpartition("/")[2] for key, target in targets.items() if target}

    def properties(self, name: str) -> set[str]:
        return set(_properties(self.types.get(name, {})))

    def required(self, name: str) -> set[str]:
        found = self.types.get(name, {}).get("required")
        return (
            {each for each in found if isinstance(each, str)} if isinstance(found, list) else set()
        )


def _properties(definition: _Definition) -> _Definition:
    found = definition.get("properties")
    return found if isinstance(found, dict) else {}


def _parts(definition: _Definition) -> Iterator[_Definition]:
    pending: list[object] = [definition]
    while pending:
        match pending.pop():
            case dict(part):
                yield part
                pending += part.values()
            case list(parts):
                pending += parts


def _constants(definition: _Definition, field: str) -> Iterator[object]:
    for part in _parts(definition):
        if isinstance(found := _properties(part).get(field), dict) and "const" in found:
            yield found["const"]
