"""One file's bytes, and the text and positions that follow from them."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from importlib.util import decode_source
from itertools import accumulate
from string import ascii_letters, digits

from auditor.errors import UnreadableError

_WORD_BYTES = (ascii_letters + digits + "_").encode()
_ONLY_WORDS = bytes(byte if byte in _WORD_BYTES or byte > 127 else 32 for byte in range(256))
_QUOTED = re.compile(rb"""["']([\w./$#:-]{3,100})(?=["'\\{])""")
_IMPORT = re.compile(rb"[\r\n][ \t\xef\xbb\xbf]*(?:from|import) +(\w+)")
_UNQUOTED = re.compile(rb"[\w./-]{3,100}")


class Source:
    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data

    @property
    def is_code(self) -> bool:
        return self.path.endswith(".py")

    @cached_property
    def text(self) -> str:
        """With every line end as a newline. Raises `UnreadableError` on a wrong encoding."""
        try:
            if self.is_code:
                return decode_source(self.data)
            text = self.data.decode(json.detect_encoding(self.data))
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise UnreadableError(f"it cannot be decoded ({error})") from error
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def searchable(self) -> bytes:
        """The bytes, with ASCII text findable in the wide encodings too."""
        return self.data.replace(b"\0", b"")

    @cached_property
    def identifiers(self) -> frozenset[bytes]:
        return frozenset(self.searchable.translate(_ONLY_WORDS).split())

    @cached_property
    def strings(self) -> frozenset[bytes]:
        """In lower case, every word-like text that may be a whole string in this file."""
        pattern = _QUOTED if self.is_code else _UNQUOTED
        return frozenset(pattern.findall(self.searchable.lower()))

    @cached_property
    def imported(self) -> frozenset[str]:
        """The top-level packages that it seems to import."""
        return frozenset(name.decode() for name in _IMPORT.findall(b"\n" + self.searchable))

    @cached_property
    def numbers(self) -> frozenset[int]:
        """The magnitude of every whole number that may be a literal, however it is spelled."""
        found = set()
        for spelling in (word for word in self.identifiers if word < b":" and len(word) < 80):
            with suppress(ValueError):
                found.add(int(spelling, 0))
        return frozenset(found)

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.lines)]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column, both from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1


def folders(path: str) -> Iterator[str]:
    """The folders that hold the path, innermost first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path
