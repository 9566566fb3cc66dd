"""The audit, from paths to a result."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path

from auditor.auditing.results import result_of
from auditor.auditing.survey import Survey
from auditor.base.errors import AuditError
from auditor.base.finding import Result
from auditor.spec.choice import Choice, choose
from auditor.spec.loader import load_spec
from auditor.workspace.discovery.targets import find_targets
from auditor.workspace.parsing.trees import Engine, Trees
from auditor.workspace.settings import Settings, several

StrPath = str | os.PathLike[str]


def audit(
    paths: StrPath | Iterable[StrPath] = ".",
    *,
    protocol: Iterable[str] = (),
    revision: Iterable[str] | None = None,
    rules: StrPath | Iterable[StrPath] | None = None,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    exclude: Iterable[str] = (),
    baseline: StrPath | None = None,
    allow_empty: bool = False,
    cache: bool = True,
) -> Result:
    """Audit folders, files, wheels, sdists or environments, as `spec-auditor check` does.

    Arguments override the project's settings. Raises `AuditError` where the command exits with 2.
    """
    flags = Settings(
        protocol=several(protocol),
        revision=several(revision or ()),
        rules=tuple(map(os.fspath, _paths(rules or ()))),
        select=several(select),
        ignore=several(ignore),
        exclude=several(exclude),
        baseline=os.fspath(baseline or ""),
    )
    with opened(_paths(paths), flags, Engine(cache=cache), allow_empty=allow_empty) as surveys:
        return result_of(surveys, [each for survey in surveys for each in survey.run()])


def _paths(named: StrPath | Iterable[StrPath]) -> list[Path]:
    return [Path(named)] if isinstance(named, str | os.PathLike) else list(map(Path, named))


@contextmanager
def opened(
    paths: Sequence[Path],
    flags: Settings,
    engine: Engine,
    *,
    allow_empty: bool = False,
    only_tracked: bool = False,
) -> Iterator[list[Survey]]:
    """A survey of each repository, folder or archive that the paths lie in."""
    load = cache(load_spec)

    def choice_of(settings: Settings) -> Choice:
        return choose(
            several(settings.protocol), several(settings.revision), several(settings.rules), load
        )

    with closing(Trees(engine)) as trees:
        targets = find_targets(paths or [Path()], only_tracked=only_tracked)
        surveys = [Survey(each, flags, choice_of, trees) for each in targets]
        if not allow_empty and not any(map(_has_input, surveys)):
            members = (each for survey in surveys for each in survey.members)
            languages = dict.fromkeys(name for each in members for name in each.unread_languages)
            others = f" ({', '.join(languages)} is not read)" if languages else ""
            raise AuditError(f"no source file in {', '.join(map(str, paths)) or '.'}{others}")
        yield surveys


def _has_input(survey: Survey) -> bool:
    return bool(survey.installed) or any(job.inventory.own.code_files for job in survey.jobs)
