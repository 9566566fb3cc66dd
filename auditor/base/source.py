"""One file's bytes, and the text and positions that follow from them."""

import json
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import sha256
from itertools import accumulate, takewhile
from string import ascii_letters, digits

from auditor.base.errors import UnreadableError
from auditor.base.finding import Place


def word_table(more: str = "") -> bytes:
    """For `bytes.translate`: it turns all that is no part of a name into spaces."""
    kept = (ascii_letters + digits + "_" + more).encode()
    return bytes(byte if byte in kept or byte > 127 else 32 for byte in range(256))


_ONLY_WORDS = word_table()
# Each pattern starts with a literal, which makes the search several times faster.
_ODD_NUMBERS = tuple(map(re.compile, (rb"0[xob]", rb"_\d(?<=\d..)", rb"~[ (]*\d", rb"-\d+e\d")))
_UNQUOTED = re.compile(rb"[\w./-]{3,100}")
_SEARCHES_WORTH_AN_INDEX = 400
_LONGEST_WRITTEN_LINES = 500
"""On average, in bytes."""


class Source:
    """As it stands, a file of data. Each language has a subclass for its code."""

    __slots__ = ("__dict__", "path")  # so that twins can share all else
    is_code = False

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data

    def at(self, path: str) -> "Source":
        """The same file under another path. What is worked out about one serves both."""
        twin = type(self)(path, self.data)
        twin.__dict__ = self.__dict__
        return twin

    def forget(self) -> None:
        """Frees what was worked out about it, which is many times its size."""
        self.__dict__ = {"data": self.data}

    @cached_property
    def checksum(self) -> bytes:
        return sha256(self.data).digest()

    @cached_property
    def content(self) -> bytes:
        """What is audited of it. Each line has the number that it has in the file."""
        return self.data

    @cached_property
    def text(self) -> str:
        """With every line end as a newline. Raises `UnreadableError` on a wrong encoding."""
        try:
            return self.content.decode(self.encoding).replace("\r\n", "\n").replace("\r", "\n")
        except (SyntaxError, UnicodeError, LookupError) as error:
            raise UnreadableError(f"it cannot be decoded ({error})") from error

    @property
    def encoding(self) -> str:
        return json.detect_encoding(self.data)

    @cached_property
    def searchable(self) -> bytes:
        """The bytes, with ASCII text findable in the wide encodings too."""
        return self.content.replace(b"\0", b"") if b"\0" in self.content else self.content

    @cached_property
    def lowered(self) -> bytes:
        return self.searchable.lower()

    @cached_property
    def identifiers(self) -> frozenset[bytes]:
        return frozenset(self.searchable.translate(_ONLY_WORDS).split())

    def has_word(self, word: bytes) -> bool:
        return word in self.identifiers

    @cached_property
    def strings(self) -> frozenset[bytes]:
        """In lower case, every word-like text that may be a whole string in this file."""
        return frozenset(_UNQUOTED.findall(self.lowered))

    @cached_property
    def imported(self) -> frozenset[str]:
        """The packages that it seems to import."""
        return frozenset()

    def may_import(self, packages: Sequence[str]) -> bool:
        is_named = any(package.encode() in self.searchable for package in packages)
        return is_named and not self.imported.isdisjoint(packages)

    def may_hold_number(self, wanted: range) -> bool:
        """However it is spelled, and with either sign. `~6` spells -7."""
        if _first_digits(wanted) not in self.searchable and not self._has_odd_number:
            return False
        return not self._numbers.isdisjoint(wanted)

    @cached_property
    def _has_odd_number(self) -> bool:
        return any(pattern.search(self.lowered) for pattern in _ODD_NUMBERS)

    @cached_property
    def _numbers(self) -> frozenset[int]:
        found = set()
        for spelling in (word for word in self.identifiers if word < b":" and len(word) < 80):
            with suppress(ValueError, OverflowError):
                is_scaled = spelling.replace(b"e", b"", 1).isdigit() and not spelling.isdigit()
                found.add(int(float(spelling)) if is_scaled else int(spelling, 0))
        return frozenset(each for number in found for each in (number, -number, ~number))

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def path_at(self, offset: int) -> str:
        """The file that this part was written in, which in a bundle is another."""
        return self.path

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column, both from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def place(self, start: int, end: int, message: str = "") -> Place:
        (line, column), (end_line, end_column) = self.position(start), self.position(end)
        return Place(
            path=self.path,
            line=line,
            column=column,
            end_line=end_line,
            end_column=end_column,
            message=message,
            excerpt=self.text[self._line_starts[line - 1] : self._line_starts[line] - 1],
        )


class WordIndex:
    """Finds the files that hold a word. It scans them all until an index would cost less."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._searches = 0

    def holding(self, word: bytes) -> Sequence[Source]:
        self._searches += 1
        if self._searches > _SEARCHES_WORTH_AN_INDEX:
            return self._index.get(word, ())
        return [source for source in self._sources if word in source.identifiers]

    @cached_property
    def _index(self) -> dict[bytes, list[Source]]:
        index = defaultdict(list)
        for source in self._sources:
            for word in source.identifiers:
                index[word].append(source)
        return index


def holds_any(files: Iterable[Source], signs: Iterable[str]) -> bool:
    """Upper and lower case count alike."""
    spelled = _shortest(frozenset(sign.lower().encode() for sign in signs))
    return any(sign in source.lowered for source in files for sign in spelled)


@lru_cache
def _shortest(texts: frozenset[bytes]) -> list[bytes]:
    return sorted(text for text in texts if not any(other in text for other in texts - {text}))


def identifiers_in(path: str) -> set[bytes]:
    """Those that a file has if it spells out the symbol's path."""
    return set(path.encode().translate(_ONLY_WORDS).split())


@lru_cache
def _first_digits(numbers: range) -> bytes:
    first, last = str(abs(numbers[0])), str(abs(numbers[-1]))
    return shared_start(first, last).encode() if len(first) == len(last) else b""


def shared_start(one: str, other: str) -> str:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
    return "".join(each for each, _ in pairs)


def folders(path: str) -> Iterator[str]:
    """The folders that hold the path, innermost first, without the root."""
    while path := path.rpartition("/")[0]:
        yield path


def is_below(path: str, folder: str) -> bool:
    """Or is the folder itself. The root is ""."""
    return not folder or path == folder or path.startswith(f"{folder}/")


def seen_from(folder: str, path: str) -> str:
    """Both count from one root. The result starts with ".." where the path lies elsewhere."""
    if is_below(path, folder):
        return path[len(folder) :].lstrip("/")
    return f"../{seen_from(folder.rpartition('/')[0], path)}"


def joined(folder: str, path: str) -> str:
    """The inverse of `seen_from`."""
    while folder and path.startswith("../"):
        folder, path = folder.rpartition("/")[0], path[3:]
    return f"{folder}/{path}" if folder and path else folder or path


def is_named_for_tests(folder_name: str) -> bool:
    return folder_name.lower().strip("_") in ("tests", "test")


def is_minified(data: bytes) -> bool:
    return len(data) > _LONGEST_WRITTEN_LINES * (data.count(b"\n") + 2)
