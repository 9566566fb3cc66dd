"""Whether files bear on a protocol, judged by their names and bytes before any is parsed."""

import re
from collections.abc import Collection, Iterable
from string import hexdigits

from auditor.base.source import Source, holds_any
from auditor.base.words import words_of
from auditor.spec.model import Spec
from auditor.workspace.contents import Contents


def has_sign(files: Collection[Source], spec: Spec) -> bool:
    """A short name counts only as a word, since any checksum may hold its letters."""
    names = {*spec.identity.words, *filter(str.isalnum, spec.identity.imports)}
    texts = (each for each in spec.signs if each not in names)
    return any(is_named_in(each, names) for each in files) or holds_any(files, texts)


def is_named_in(source: Source, names: Iterable[str]) -> bool:
    return any(_names(source, each) for each in names)


def _names(source: Source, name: str) -> bool:
    if name in source.path and name in re.split(r"[/._-]", source.path):
        return True
    if (spelled := name.lower().encode()) not in source.lowered:
        return False
    holders = (each.decode("latin-1") for each in source.identifiers if spelled in each.lower())
    return any(
        each.lower() == name or (each.strip(hexdigits) and name in words_of(each))
        for each in holders
    )


def documents_of(contents: Contents, spec: Spec) -> list[Source]:
    """The data files of production that may hold one of the protocol's records."""
    records = [each for each in spec.records.values() if each.files]
    words = {word for each in records for word in each.files}
    named = (path for path in contents.data_files if words and words.intersection(words_of(path)))
    marks = [{key.encode() for key in keys} for each in records for keys in each.marks]
    sources = (each for each in map(contents.document, named) if each and not _is_schema(each))
    return [each for each in sources if any(keys <= each.identifiers for keys in marks)]


def _is_schema(source: Source) -> bool:
    """It names a record's keys, and is no such record."""
    return b"$ref" in source.searchable or b"//json-schema.org/" in source.searchable
