"""All that outlives a job's trees, and how it is kept for the next run."""

import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from itertools import islice, starmap
from typing import TypeVar

from msgspec import DecodeError, Struct
from msgspec.msgpack import decode, encode

from auditor.auditing.suppressions import Suppression
from auditor.base.finding import Finding
from auditor.facts.context.era import Era
from auditor.spec.loader import SHIPPED_FOLDER
from auditor.workspace.contents import Contents
from auditor.workspace.discovery.files import FileSet
from auditor.workspace.parsing.cache import Cache, code_digest

T = TypeVar("T")

_CODE = code_digest("**/*.py")
"""Taken on import, since a process that outlives an upgrade still runs the old code."""


class Standpoint(Struct, frozen=True):
    """What an inquiry tells of the project, beside its findings."""

    protocol: str
    title: str
    revision: str
    era: Era
    sdks: list[str]
    steps: int
    """How many its migration has."""


class Digest(Struct, frozen=True):
    found: list[Finding]
    comments: list[Suppression]
    standpoints: list[Standpoint]
    speaks: bool


class _Link(Struct):
    """The checksums of files that may have steered a job. Which those are shows only in a run.

    A job depends on all that were read before it, so each link adds to an earlier one.
    """

    earlier: bytes
    consulted: dict[bytes, bytes]


class _Kept(Struct):
    digest: Digest
    link: bytes


class Digests:
    """Those of projects that may read each other.

    All of them depend on what is `common`. `inputs` are what else a job knows that it depends on.
    """

    def __init__(self, cache: Cache, files: FileSet, common: bytes) -> None:
        self._cache, self._files, self._common = cache, files, common
        self._latest, self._linked = b"", 0
        self._current = {b""}
        self._outdated: set[bytes] = set()
        """The links whose files are as they were, and the others."""

    def get(self, inputs: bytes) -> Digest | None:
        kept = self._load(self._common + inputs, _Kept)
        return kept.digest if kept and self._is_current(kept.link) else None

    def put(self, inputs: bytes, digest: Digest) -> None:
        consulted = self._files.consulted
        if not all(consulted.values()):
            return  # one has changed during the run
        if fresh := list(islice(consulted.items(), self._linked, None)):
            link = encode(_Link(self._latest, {os.fsencode(path): each for path, each in fresh}))
            self._latest, self._linked = sha256(link).digest(), len(consulted)
            self._cache.put(self._latest, link)
        with suppress(UnicodeError):  # from a file's name that is no text
            self._cache.put(self._common + inputs, encode(_Kept(digest, self._latest)))

    def _load(self, key: bytes, kind: type[T]) -> T | None:
        try:
            return decode(self._cache.get(key) or b"", type=kind)
        except DecodeError:
            return None

    def _is_current(self, key: bytes) -> bool:
        chain = []
        while key not in self._current:
            link = None if key in self._outdated else self._load(key, _Link)
            chain.append(key)
            if not link or not all(starmap(self._is_as, link.consulted.items())):
                self._outdated.update(chain)
                return False
            key = link.earlier
        self._current.update(chain)
        return True

    def _is_as(self, name: bytes, checksum: bytes) -> bool:
        if (path := os.fsdecode(name)) not in self._files.consulted:
            self._files.read(path)
        return self._files.consulted.get(path) == checksum


def layout_of(files: FileSet) -> bytes:
    """Stands for our own code and rules, and for which files there are."""
    rules = (each.read_bytes() for each in sorted(SHIPPED_FOLDER.rglob("*.toml")))
    names = (sorted(each) for each in (files.readers, files.links.items(), files.repositories))
    return sha256(b"\0".join([_CODE, *rules, ascii([*names, files.is_wheel]).encode()])).digest()


def outline_of(members: Iterable[Contents], sdks: Iterable[str]) -> bytes:
    """Stands for what decides, beside manifests, where imports lead and which locks hold."""
    return sha256(ascii([sorted(sdks), *(each.outline for each in members)]).encode()).digest()
