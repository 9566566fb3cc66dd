"""Words: reading them out of names and messages, and putting them into ours."""

import json
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

_WORD = re.compile(r"[A-Z]2[A-Z]|[a-z]2[a-z]|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_LOG_COMMAND = re.compile(r"##\w*(?=\[)|(?<!\S):(?=:[A-Za-z])")


@lru_cache(maxsize=50_000)
def words_of(text: str) -> tuple[str, ...]:
    """`isHTTPError`, `IS_HTTP_ERROR` and "is http error" give the same words."""
    return tuple(word.lower() for word in _WORD.findall(text))


def snake_case(text: str) -> str:
    return "_".join(words_of(text))


def has_stem(text: str, stem: str) -> bool:
    return any(word.startswith(stem) for word in words_of(text))


def says(text: str, phrases: Iterable[Sequence[str]]) -> bool:
    """Whether the text has a word for each stem of some phrase, in any order."""
    return any(all(has_stem(text, stem) for stem in phrase) for phrase in phrases)


def listed(items: Iterable[object], conjunction: str = "and") -> str:
    *head, last = list(map(str, items)) or ["nothing"]
    return f"{', '.join(head)} {conjunction} {last}" if head else last


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quoted(value: object) -> str:
    """As it is written in JSON, which is also how Python may write it."""
    return json.dumps(value)


def inert(text: str) -> str:
    """Control characters and direction overrides spelled out, and a CI runner's commands broken."""
    if not text.isprintable():
        text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    return _LOG_COMMAND.sub(r"\g<0>\\", text) if "##" in text or "::" in text else text
