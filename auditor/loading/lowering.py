"""The parser process: reads sources on standard input and answers with stored trees.

Parsers crash or stall on some inputs, so they never run in the auditor's own process.
"""

import gc
import sys
import threading
from typing import IO

import msgspec

from auditor import ir, limits
from auditor.errors import UnreadableError
from auditor.source import Source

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
    if source.is_code:
        from auditor.frontends.python import lower_python

        return lower_python(source.text)
    if source.path.endswith((".yaml", ".yml")):
        from auditor.frontends.yaml import lower_yaml

        return lower_yaml(source.text)
    from auditor.frontends.json import lower_json

    return lower_json(source.text)


def serve() -> None:
    gc.disable()  # trees have no cycles
    sys.setrecursionlimit(20_000)
    threading.stack_size(128 * 1024 * 1024)
    threading.Thread(target=_answer_requests).start()


def _answer_requests() -> None:
    while True:
        suffix, data = receive(sys.stdin.buffer).decode(), receive(sys.stdin.buffer)
        send(sys.stdout.buffer, msgspec.msgpack.encode(lower(Source(suffix, data))))
