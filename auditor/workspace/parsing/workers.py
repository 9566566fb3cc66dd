"""A pool of parser processes. One that dies or stalls costs only the file that it held."""

import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue

from auditor.base import limits
from auditor.base.errors import UnreadableError
from auditor.base.source import Source
from auditor.workspace.parsing.lowering import receive, send, serve

# The search path is replaced before any import, since it starts with the working directory,
# which may be the audited tree.
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {serve.__module__} import serve; serve()"
_BYTES_WORTH_A_WORKER = 300_000


class _Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False
        # After an interrupt, the pool's threads still run while the main one closes their workers.
        self._lock = threading.Lock()

    def _started(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._is_closed:
                raise CancelledError
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-c", _START, *filter(None, sys.path)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            return self._process

    def lower(self, source: Source) -> bytes | UnreadableError:
        process = self._started()
        assert process.stdin and process.stdout
        timed_out = threading.Event()

        def give_up() -> None:
            timed_out.set()
            process.kill()

        deadline = threading.Timer(limits.PARSE_SECONDS, give_up)
        deadline.start()
        try:
            send(process.stdin, b"." + source.path.rpartition(".")[2].encode(), source.data)
            return receive(process.stdout)
        except (EOFError, OSError, ValueError):
            self._stop()
            if timed_out.is_set():
                return UnreadableError(f"parsing took more than {limits.PARSE_SECONDS} seconds")
            return UnreadableError("it crashed the parser, as very deep nesting does")
        finally:
            deadline.cancel()

    def close(self) -> None:
        self._is_closed = True
        self._stop()

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process:
                with suppress(OSError), process:
                    process.kill()


class Pool:
    def __init__(self, size: int) -> None:
        self._workers = [_Worker() for _ in range(size)]

    def lower(self, sources: Sequence[Source]) -> Iterator[bytes | UnreadableError]:
        """The stored tree of each source, in order."""
        wanted = 1 + sum(len(source.data) for source in sources) // _BYTES_WORTH_A_WORKER
        idle: SimpleQueue[_Worker] = SimpleQueue()
        for worker in self._workers[:wanted]:
            idle.put(worker)

        def lower_one(source: Source) -> bytes | UnreadableError:
            worker = idle.get()
            try:
                return worker.lower(source)
            finally:
                idle.put(worker)

        threads = ThreadPoolExecutor(idle.qsize())
        try:
            yield from threads.map(lower_one, sources)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()
