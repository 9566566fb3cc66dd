"""Lowered trees on demand: from the cache where possible, else from the parser processes."""

import os
from collections.abc import Callable, Iterator, Sequence

import msgspec
from msgspec import Struct

from auditor.base import limits
from auditor.base.errors import UnreadableError
from auditor.base.source import Source
from auditor.syntax import ir
from auditor.workspace.discovery.files import refuse_oversize
from auditor.workspace.parsing.cache import Cache
from auditor.workspace.parsing.lowering import Refusal
from auditor.workspace.parsing.workers import Pool

Progress = Callable[[int, int], None]
"""Told how many files have been parsed, and how many are known to need it."""

_MOST_WORKERS = 8


class Engine(Struct, frozen=True, kw_only=True):
    """How the work is done. None of this changes a result."""

    cache: bool = True
    workers: int = 0
    selective: bool = True
    """With this off, every search parses every file."""
    progress: Progress | None = None


class Trees:
    def __init__(self, engine: Engine) -> None:
        self.is_selective = engine.selective
        self.cache = Cache() if engine.cache else None
        self._pool = Pool(engine.workers or min(os.cpu_count() or 1, _MOST_WORKERS))
        self._progress = engine.progress
        self._decoder = msgspec.msgpack.Decoder(ir.File | Refusal)
        self._parsed = self._wanted = 0

    def lower(
        self, sources: Sequence[Source]
    ) -> Iterator[tuple[Source, ir.File | UnreadableError]]:
        """In no particular order."""
        missing = []
        for source in sources:
            try:
                refuse_oversize(len(source.content), limits.PARSED_BYTES)
            except UnreadableError as problem:
                yield source, problem
                continue
            if stored := self.cache and self.cache.get(self.cache.tree_key(source)):
                yield source, self._decode(stored)
            else:
                missing.append(source)
        if missing:
            yield from self._parse(sorted(missing, key=lambda source: -len(source.data)))

    def close(self) -> None:
        self._pool.close()
        if self.cache:
            self.cache.prune()

    def _parse(self, sources: list[Source]) -> Iterator[tuple[Source, ir.File | UnreadableError]]:
        self._wanted += len(sources)
        for source, answer in zip(sources, self._pool.lower(sources), strict=True):
            self._parsed += 1
            if self._progress:
                self._progress(self._parsed, self._wanted)
            if isinstance(answer, UnreadableError):  # may be the machine's fault, so not cached
                yield source, answer
                continue
            if self.cache:
                self.cache.put(self.cache.tree_key(source), answer)
            yield source, self._decode(answer)

    def _decode(self, stored: bytes) -> ir.File | UnreadableError:
        answer: ir.File | Refusal = self._decoder.decode(stored)
        return UnreadableError(answer.cause, answer.line) if isinstance(answer, Refusal) else answer
