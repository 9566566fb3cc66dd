"""All that outlives a job's trees, and how it is kept for the next run."""

import os
from contextlib import suppress
from hashlib import sha256

import msgspec
from msgspec import Struct

from auditor.auditing.suppressions import Suppression
from auditor.base.finding import Finding
from auditor.base.memo import memoized
from auditor.facts.context.era import Era
from auditor.spec.loader import SHIPPED_FOLDER
from auditor.workspace.discovery.files import FileSet
from auditor.workspace.parsing.cache import Cache, code_digest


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
    """Those of one set of files. `inputs` are what a job knows beforehand that it depends on."""

    def __init__(self, cache: Cache, files: FileSet) -> None:
        self._cache, self._files = cache, files
        layout = (sorted(each) for each in (files.readers, files.links.items(), files.repositories))
        self._layout = sha256(_product() + ascii([*layout, files.is_wheel]).encode()).digest()

    def get(self, inputs: bytes) -> Digest | None:
        if not (stored := self._cache.get(self._layout + inputs)):
            return None
        kept = msgspec.msgpack.decode(stored, type=_Kept)
        is_current = all(self._checksum(path) == old for path, old in kept.consulted.items())
        return kept.digest if is_current else None

    def put(self, inputs: bytes, digest: Digest) -> None:
        paths = map(os.fsencode, sorted(self._files.consulted))
        kept = _Kept(digest, {each: self._checksum(each) for each in paths})
        with suppress(UnicodeError):  # from a file's name that is no text
            self._cache.put(self._layout + inputs, msgspec.msgpack.encode(kept))

    @memoized(b"")
    def _checksum(self, path: bytes) -> bytes:
        return sha256(self._files.read(os.fsdecode(path))).digest()


def _product() -> bytes:
    rules = (each.read_bytes() for each in sorted(SHIPPED_FOLDER.rglob("*.toml")))
    return sha256(b"\0".join([code_digest("**/*.py"), *rules])).digest()
