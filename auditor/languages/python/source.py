"""A Python file's encoding, and what its bytes show."""

import io
import re
import tokenize
from functools import cached_property

from auditor.base.source import Source

SUFFIXES = (".py",)

# Each pattern starts with a literal, which makes the search several times faster.
_QUOTED = re.compile(rb'"([\w./$#:-]{3,100})(?=["\\{])')
_IMPORT = re.compile(rb"\n[ \t\xef\xbb\xbf]*(?:from|import)[ \t]+(\w+)")


class PythonSource(Source):
    is_code = True

    @property
    def encoding(self) -> str:
        return tokenize.detect_encoding(io.BytesIO(self.data).readline)[0]

    @cached_property
    def strings(self) -> frozenset[bytes]:
        return frozenset(_QUOTED.findall(self.lowered.replace(b"'", b'"')))

    @cached_property
    def imported(self) -> frozenset[str]:
        lines = b"\n" + self.searchable.replace(b"\r", b"\n")
        return frozenset(name.decode() for name in _IMPORT.findall(lines))
