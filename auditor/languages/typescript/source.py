"""A script's text without the dependencies that a bundler put into it, and what its bytes show."""

import re
from codecs import BOM_UTF8
from functools import cached_property

from auditor.base.source import Source, word_table
from auditor.languages.typescript.specifiers import WHOLE, package_of

SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")

_ONLY_WORDS = word_table("$")
_PART = re.compile(rb"\n//(?: |#region )(\S+\.[cm]?[jt]s(?:x|on)?)\r?(?=\n)")
_QUOTED = re.compile(rb'"([\w./$#:-]{3,100}?)(?=["\\]|\$\{)')
_AS_DOUBLE_QUOTES = bytes.maketrans(b"'`", b'""')
_SPECIFIER = re.compile(rb"""(?:from|import|require)[\s(]*["'`]([^"'`\s]{1,300})["'`]""")


class ScriptSource(Source):
    is_code = True

    @cached_property
    def content(self) -> bytes:
        """Bundlers head each part with its path. Of a dependency's, only the line ends are kept."""
        if b"node_modules/" not in self.data:
            return self.data
        data = b"\n" + self.data.removeprefix(BOM_UTF8)
        heads = list(_PART.finditer(data))
        pieces = [data[: heads[0].start()] if heads else data]
        for head, end in zip(heads, [*(each.start() for each in heads[1:]), None], strict=False):
            part = data[head.start() : end]
            pieces.append(b"\n" * part.count(b"\n") if b"node_modules/" in head[1] else part)
        return b"".join(pieces)[1:]

    def path_at(self, offset: int) -> str:
        line = self.position(offset)[0]
        return next((path for first, path in reversed(self._heads) if first <= line), self.path)

    @cached_property
    def _heads(self) -> list[tuple[int, str]]:
        data = b"\n" + self.data
        heads = _PART.finditer(data)
        return [(data.count(b"\n", 0, h.end()), h[1].decode(errors="replace")) for h in heads]

    @cached_property
    def identifiers(self) -> frozenset[bytes]:
        """A default import and a `require` name their member without a word."""
        return frozenset(
            [*self.searchable.translate(_ONLY_WORDS).split(), b"default", WHOLE.encode()]
        )

    @cached_property
    def strings(self) -> frozenset[bytes]:
        """Any word may be the key of a record, since those need no quotes."""
        quoted = _QUOTED.findall(self.lowered.translate(_AS_DOUBLE_QUOTES))
        return frozenset([*quoted, *self.lowered.translate(_ONLY_WORDS).split()])

    @cached_property
    def specifiers(self) -> frozenset[str]:
        """What it seems to import, as that is written."""
        return frozenset(
            each.decode(errors="replace") for each in _SPECIFIER.findall(self.searchable)
        )

    @cached_property
    def imported(self) -> frozenset[str]:
        return frozenset(map(package_of, self.specifiers))
