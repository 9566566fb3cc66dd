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
_STATEMENT = re.compile(
    r"\n[ \t\ufeff]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import\b[ \t]*(\([^)]*|(?:.*\\\n)*.*)"
)
_LONG_STRING = re.compile(
    "|".join(f"{q * 3}[^{q}]*(?:{q}(?!{q * 2})[^{q}]*)*{q * 3}" for q in "\"'")
)
_NAMED = re.compile(r"#.*|\bas[ \t]+\w+|([\w.]+)")


class PythonSource(Source):
    is_code = True

    @property
    def encoding(self) -> str:
        """Raises `UnicodeError` on a codec that gives text which cannot be stored or saved."""
        name = tokenize.detect_encoding(io.BytesIO(self.data).readline)[0]
        if not name.startswith("utf-8"):
            for target in ("utf-8", name):
                self.data.decode(name).encode(target)
        return name

    @cached_property
    def strings(self) -> frozenset[bytes]:
        return frozenset(_QUOTED.findall(self.lowered.replace(b"'", b'"')))

    @cached_property
    def imported(self) -> frozenset[str]:
        lines = b"\n" + self.searchable.replace(b"\r", b"\n")
        return frozenset(name.decode() for name in _IMPORT.findall(lines))

    @cached_property
    def modules(self) -> frozenset[tuple[str, int]]:
        """Each module that it may import, with its number of leading dots."""
        found = set()
        lines = b"\n" + self.searchable.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        code = _LONG_STRING.sub("", lines.decode(errors="replace"))
        for dots, module, names in _STATEMENT.findall(code):
            for name in [*filter(None, _NAMED.findall(names)), ""]:
                parts = list(filter(None, f"{module}.{name}".split(".")))
                found |= {(".".join(parts[:n]), len(dots)) for n in range(not dots, len(parts) + 1)}
        return frozenset(found)
