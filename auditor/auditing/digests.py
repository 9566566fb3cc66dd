"""All that outlives a job's trees, and how it is kept for the next run."""

import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256

import msgspec
from msgspec import Struct

from auditor.auditing.suppressions import Suppression
from auditor.base.finding import Finding
from auditor.facts.context.era import Era
from auditor.spec.loader import SHIPPED_FOLDER
from auditor.workspace.contents import Contents
from auditor.workspace.discovery.files import FileSet
from auditor.workspace.parsing.cache import Cache, code_digest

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


class _Kept(Struct):
    digest: Digest
    consulted: dict[bytes, bytes]
    """The checksum of each file that may have steered it. Which those are shows only in a run."""


class Digests:
    """Those of projects that may read each other.

    All of them depend on what is `common`. `inputs` are what else a job knows that it depends on.
    """

    def __init__(self, cache: Cache, files: FileSet, common: bytes) -> None:
        self._cache, self._files, self._common = cache, files, common

    def get(self, inputs: bytes) -> Digest | None:
        try:
            kept = msgspec.msgpack.decode(self._cache.get(self._common + inputs) or b"", type=_Kept)
        except msgspec.DecodeError:
            return None
        is_current = all(
            self._is_as(os.fsdecode(path), old) for path, old in kept.consulted.items()
        )
        return kept.digest if is_current else None

    def put(self, inputs: bytes, digest: Digest) -> None:
        consulted = {os.fsencode(path): each for path, each in self._files.consulted.items()}
        with suppress(UnicodeError):  # from a file's name that is no text
            self._cache.put(self._common + inputs, msgspec.msgpack.encode(_Kept(digest, consulted)))

    def _is_as(self, path: str, checksum: bytes) -> bool:
        if path not in self._files.consulted:
            self._files.read(path)
        return bool(checksum) and self._files.consulted.get(path) == checksum


def layout_of(files: FileSet) -> bytes:
    """Stands for our own code and rules, and for which files there are."""
    rules = (each.read_bytes() for each in sorted(SHIPPED_FOLDER.rglob("*.toml")))
    names = (sorted(each) for each in (files.readers, files.links.items(), files.repositories))
    return sha256(b"\0".join([_CODE, *rules, ascii([*names, files.is_wheel]).encode()])).digest()


def outline_of(members: Iterable[Contents], sdks: Iterable[str]) -> bytes:
    """Stands for what decides, beside manifests, where imports lead and which locks hold."""
    return sha256(ascii([sorted(sdks), *(each.outline for each in members)]).encode()).digest()
