"""The parser process: reads sources on standard input and answers with stored trees.

Parsers crash or stall on some inputs, so they never run in the auditor's own process.
"""

import dataclasses
import gc
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import msgspec

from auditor.base import limits
from auditor.base.errors import UnreadableError
from auditor.base.source import Source
from auditor.languages.sources import source_of
from auditor.languages.typescript.source import ScriptSource
from auditor.syntax import ir

_TOO_DEEP = f"it is nested more than {limits.NESTING} deep"


class Refusal(msgspec.Struct, tag=True, array_like=True):
    cause: str
    line: int = 1


def send(pipe: IO[bytes], *messages: bytes) -> None:
    for message in messages:
        pipe.write(len(message).to_bytes(8, "big"))
        pipe.write(message)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    header = pipe.read(8)
    message = pipe.read(size := int.from_bytes(header, "big"))
    if len(header) < 8 or len(message) < size:
        raise EOFError
    return message


def lower(source: Source) -> ir.File | Refusal:
    try:
        tree = _front_end(source)
    except UnreadableError as problem:
        return Refusal(problem.cause, problem.line)
    except RecursionError:
        return Refusal(_TOO_DEEP)
    level: list[ir.Syntax] = [tree]
    for _ in range(limits.NESTING):
        level = [child for node in level for child in node.children()]
    return Refusal(_TOO_DEEP) if level else tree


def _front_end(source: Source) -> ir.File:
    # Each is imported on first use: libcst alone takes a quarter of a second.
    if isinstance(source, ScriptSource):
        from auditor.languages.typescript.walker import lower_script

        return lower_script(source.text, source.path)
    if source.is_code:
        with _lean_dataclasses():
            from auditor.languages.python.walker import lower_python

        return lower_python(source.text)
    if source.path.endswith((".yaml", ".yml")):
        from auditor.languages.data.yaml import lower_yaml

        return lower_yaml(source.text)
    from auditor.languages.data.json import lower_json

    return lower_json(source.text)


@contextmanager
def _lean_dataclasses() -> Iterator[None]:
    """libcst's nodes without the methods that we never call, and without their validation.

    The first halves the time to import it, and the second takes a seventh off each parse. libcst
    has no option for either. Nothing else runs in this process.
    """
    plain: Any = dataclasses.dataclass

    def lean(kind: Any = None, **options: bool) -> Any:
        if kind is None:
            return partial(lean, **options)
        if kind.__name__ == "CSTNode":
            del kind.__post_init__
        return plain(kind, **options | {"frozen": False, "eq": False, "repr": False})

    dataclasses.dataclass = lean
    try:
        yield
    finally:
        dataclasses.dataclass = plain


def serve() -> None:
    gc.disable()  # trees have no cycles
    sys.setrecursionlimit(20_000)
    threading.stack_size(128 * 1024 * 1024)
    threading.Thread(target=_answer_requests).start()


def _answer_requests() -> None:
    while True:
        suffix, data = receive(sys.stdin.buffer).decode(), receive(sys.stdin.buffer)
        send(sys.stdout.buffer, msgspec.msgpack.encode(lower(source_of(suffix, data))))
