"""What all commands share: refusals, progress and output."""

from __future__ import annotations

import gc
import io
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any, TextIO

import click

from auditor.base.errors import AuditError
from auditor.base.words import inert

if TYPE_CHECKING:
    from auditor.auditing.pipeline import Job

_QUIET_SECONDS = 1.0
_INTERRUPTED = 130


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
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        finally:
            gc.freeze()
            gc.enable()


def tell(text: str) -> None:
    click.echo(inert(text), err=True)


@contextmanager
def open_jobs(
    paths: Sequence[Path], *, no_cache: bool, allow_empty: bool = False, **flags: Any
) -> Iterator[list[Job]]:
    from auditor.auditing.pipeline import opened
    from auditor.workspace.parsing.trees import Engine
    from auditor.workspace.settings import Settings

    with _progress_bar() as progress:
        engine = Engine(cache=not no_cache, progress=progress)
        with opened(paths, Settings(**flags), engine, allow_empty=allow_empty) as jobs:
            yield jobs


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
def _progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """Drawn on a terminal only, and only once a run has turned out to be long."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, started = bar.add_task("Parsing"), monotonic()

    def advance(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if done == total:
            bar.live.stop()
        elif monotonic() - started > _QUIET_SECONDS:
            bar.start()

    try:
        yield advance
    finally:
        bar.live.stop()
