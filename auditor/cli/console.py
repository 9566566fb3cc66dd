"""What all commands share: refusals, progress and output."""

from __future__ import annotations

import gc
import io
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from auditor.base.errors import AuditError
from auditor.base.words import counted, inert

if TYPE_CHECKING:
    from auditor.auditing.survey import Survey

_QUIET_SECONDS = 1.0
_CLOSE_BAR = "close the progress bar"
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
    _close_bar()
    click.echo(inert(text), err=True)


@contextmanager
def open_surveys(
    paths: Sequence[Path],
    *,
    no_cache: bool,
    allow_empty: bool = False,
    tracked: bool = False,
    **flags: Any,
) -> Iterator[list[Survey]]:
    from auditor.auditing.pipeline import opened
    from auditor.workspace.parsing.trees import Engine
    from auditor.workspace.settings import Settings

    with _progress_bar() as progress:
        engine = Engine(cache=not no_cache, progress=progress)
        with opened(
            _expanded(paths),
            Settings(**flags),
            engine,
            allow_empty=allow_empty,
            only_tracked=tracked,
        ) as surveys:
            yield surveys


def _expanded(paths: Sequence[Path]) -> list[Path]:
    """As a shell would have them. Those of Windows leave that to the program."""
    if sys.platform != "win32":
        return list(paths)
    patterns = ((each, os.path.expanduser(each)) for each in paths)  # noqa: PTH111
    found = ([path] if path.exists() else sorted(glob(text)) or [path] for path, text in patterns)  # noqa: PTH207
    return [Path(each) for matches in found for each in matches]


@contextmanager
def output_to(path: Path | None) -> Iterator[TextIO]:
    """What does not go to a terminal is UTF-8, whatever the system's code page."""
    _close_bar()
    try:
        if path:
            with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
                yield file
            return
        if isinstance(sys.stdout, io.TextIOWrapper):
            encoding = None if sys.stdout.isatty() else "utf-8"
            sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace")
        yield sys.stdout
        sys.stdout.flush()
    except BrokenPipeError:
        raise  # a reader that has seen enough, which click takes in silence
    except OSError as error:
        if not path:
            sys.stdout = io.StringIO()  # or the flush on exit would fail as well
        raise AuditError(f"{path or 'standard output'}: {error.strerror}") from error


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """Drawn on a terminal only, from when a run has turned out to be long until it has output.

    It pulses, since what must be parsed becomes known only as the audit goes on.
    """
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TimeElapsedColumn

    columns = "Auditing", BarColumn(), TimeElapsedColumn(), "{task.description}"
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task, delay = bar.add_task("", total=None), threading.Timer(_QUIET_SECONDS, bar.start)

    def close() -> None:
        delay.cancel()
        delay.join()
        bar.live.stop()

    click.get_current_context().meta[_CLOSE_BAR] = close
    delay.start()
    try:
        yield lambda done, _: bar.update(task, description=f"{counted(done, 'file')} parsed")
    finally:
        close()


def _close_bar() -> None:
    click.get_current_context().meta.pop(_CLOSE_BAR, tuple)()
