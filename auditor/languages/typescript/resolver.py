"""Which file of which package a specifier names."""

import posixpath
from collections.abc import Iterator
from typing import Any

from auditor.base.memo import memoized
from auditor.base.source import Source, is_below, joined, seen_from
from auditor.languages.frontend import Company, Member
from auditor.languages.typescript.layout import OUTPUT_FOLDERS
from auditor.languages.typescript.manifests.documents import read_object
from auditor.languages.typescript.source import SUFFIXES, ScriptSource
from auditor.languages.typescript.specifiers import dotted_name, path_named, without_suffix

_Aliases = dict[str, list[str]]
"""Patterns with at most one `*`, each with the paths that it stands for."""


class Resolver:
    def __init__(self, company: Company) -> None:
        self._company = company
        self._packages = {each.key: each for each in company.members}

    def __call__(self, member: Member, dotted: str, importer: str, level: int) -> str | None:
        if level:
            return self._file(joined(joined(importer, "../" * level), path_named(dotted)), member)
        package, is_test = (
            dotted.partition(".")[0],
            seen_from(member.folder, importer) in member.tests,
        )
        lender = self._packages.get(path_named(package))
        if package in self._company.sdks and not (
            lender and (is_test or self._is_kin(lender, member))
        ):
            return None
        folder = importer if importer == member.folder else posixpath.dirname(importer)
        return self._aliased(member, folder, path_named(dotted)) or self._packaged(lender, dotted)

    def _is_kin(self, lender: Member, member: Member) -> bool:
        """Whether the member is a part of the SDK, and no mere user of it."""
        is_of_scope = member.key.partition("/")[0] == lender.key.partition("/")[0]
        return is_below(lender.folder, member.folder) or is_of_scope

    @memoized(None)
    def _aliased(self, member: Member, folder: str, specifier: str) -> str | None:
        found = (self._file(each, member) for each in _expanded(self._aliases(folder), specifier))
        return next(filter(None, found), None)

    @memoized(None)
    def _packaged(self, lender: Member | None, dotted: str) -> str | None:
        """By its `exports`, or else where sources usually lie."""
        if not lender:
            return None
        inner, table = (
            path_named(dotted.partition(".")[2]),
            self._table(lender.whole("package.json")),
        )
        exports = table.get("exports")
        if not isinstance(exports, dict) or not any(key.startswith(".") for key in exports):
            exports = {".": [exports, table.get("module"), table.get("main")]}
        stated = _expanded(_as_aliases(exports, lender.folder), joined(".", inner))
        usual = (lender.whole(joined(each, inner)) for each in ("src", ""))
        return next(filter(None, (self._file(each, lender) for each in (*stated, *usual))), None)

    def _file(self, path: str, member: Member) -> str | None:
        """Build output that is passed over stands for its source."""
        stems = [without_suffix(path).removesuffix(".d")]
        top, *rest = seen_from(member.folder, stems[0]).split("/")
        if top in (*OUTPUT_FOLDERS, "lib"):
            tails = ("/".join(rest), "/".join(rest[1:] or rest))
            stems += [member.whole(joined(start, t)) for t in tails for start in ("src", "")]
        named = (
            each + end
            for stem in stems
            for each in (stem, joined(stem, "index"))
            for end in SUFFIXES
        )
        return next((each for each in named if each in self._company.paths), None)

    @memoized({})
    def _aliases(self, folder: str) -> _Aliases:
        """Those of the nearest `tsconfig.json`, and the `imports` of the manifests above."""
        found: _Aliases = dict(self._aliases(posixpath.dirname(folder))) if folder else {}
        for name in ("package.json", "deno.json", "deno.jsonc"):
            found |= _as_aliases(self._table(joined(folder, name)).get("imports"), folder)
        for name in ("jsconfig.json", "tsconfig.json"):
            found |= self._configured(joined(folder, name))
        return found

    @memoized({})
    def _configured(self, path: str) -> _Aliases:
        table, folder = self._table(path), posixpath.dirname(path)
        found: _Aliases = {}
        for base in _texts(table.get("extends")):
            found |= self._configured(_beside(folder, base.removesuffix(".json") + ".json"))
        if isinstance(options := table.get("compilerOptions"), dict):
            for start in _texts(options.get("baseUrl")):
                folder = _beside(folder, start)
                found["*"] = [joined(folder, "*")]
            found |= _as_aliases(options.get("paths"), folder)
        return found

    @memoized({})
    def _table(self, path: str) -> dict[str, Any]:
        return read_object(data) if (data := self._company.read(path)) else {}


def module_word(path: str) -> str:
    """None for a file that is imported by its folder's name."""
    stem = without_suffix(posixpath.basename(path))
    return "" if stem == "index" else stem.replace(".", "-").replace(" ", "-").rpartition("-")[2]


def modules_named(source: Source) -> Iterator[tuple[str, int]]:
    assert isinstance(source, ScriptSource)
    return map(dotted_name, source.specifiers)


def _expanded(aliases: _Aliases, specifier: str) -> Iterator[str]:
    """The longest pattern first."""
    for pattern in sorted(aliases, key=len, reverse=True):
        head, is_open, tail = without_suffix(pattern + "*" * pattern.endswith("/")).partition("*")
        if specifier == head or (
            is_open and specifier.startswith(head) and specifier.endswith(tail)
        ):
            middle = specifier.removeprefix(head).removesuffix(tail)
            for each in aliases[pattern]:
                yield joined(each, middle) if pattern.endswith("/") else each.replace("*", middle)


def _as_aliases(table: object, folder: str) -> _Aliases:
    rows = table.items() if isinstance(table, dict) else ()
    return {key: [_beside(folder, each) for each in _texts(value)] for key, value in rows}


def _beside(folder: str, path: str) -> str:
    found = posixpath.normpath(posixpath.join(folder, path))
    return "" if found == "." else found


def _texts(value: object) -> Iterator[str]:
    """However deep, as under the conditions of an export."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
