"""What all commands share: refusals, progress and output."""

import gc
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TextIO

import click

from auditor.errors import AuditError
from auditor.words import inert

_QUIET_SECONDS = 1.0


class Refusal(click.ClickException):
    exit_code = 2


class Command(click.Command):
    def invoke(self, ctx: click.Context) -> object:
        # A run builds millions of nodes, frees none, and ends: collecting only costs time.
        gc.disable()
        try:
            return super().invoke(ctx)
        except AuditError as error:
            raise Refusal(inert(str(error))) from error
        finally:
            gc.freeze()
            gc.enable()


@contextmanager
def output_to(path: Path | None) -> Iterator[TextIO]:
    if path is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        yield sys.stdout
        sys.stdout.flush()
        return
    try:
        with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            yield file
    except OSError as error:
        raise AuditError(f"{path}: {error.strerror}") from error


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """Drawn on a terminal only, and only once a run has turned out to be long."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True)
    task, started = bar.add_task("Parsing"), monotonic()

    def advance(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if monotonic() - started > _QUIET_SECONDS:
            bar.start()

    try:
        yield advance
    finally:
        bar.live.stop()
