"""Which files may matter, judged by their bytes, and which of those could not be analysed."""

from dataclasses import dataclass
from functools import partial

from auditor.program.module import Module
from auditor.program.modules import Modules, may_hold_numbers
from auditor.source import Source
from auditor.spec.model import Spec


@dataclass(frozen=True)
class Unreadable:
    path: str
    line: int
    cause: str
    is_code: bool


def relevant_modules(modules: Modules, spec: Spec) -> list[Module]:
    return modules.where(partial(_holds_wire_value, spec=spec))


def find_unreadable(modules: Modules, spec: Spec) -> list[Unreadable]:
    found = []
    for path, problem in modules.problems.items():
        source = modules.sources.get(path) or modules.inventory.manifests.get(path)
        if source is None or _may_matter(source, spec):
            is_fixture = path in modules.sources and not path.endswith(".py")
            found.append(Unreadable(path, problem.line, problem.cause, not is_fixture))
    return found


def _holds_wire_value(source: Source, spec: Spec) -> bool:
    return may_hold_numbers(source, spec.codes.watched.members) or not spec.telltales.isdisjoint(
        source.strings
    )


def _may_matter(source: Source, spec: Spec) -> bool:
    if source.is_code:
        return _holds_wire_value(source, spec) or not source.imported.isdisjoint(
            spec.identity.imports
        )
    return _holds_wire_value(source, spec) or any(n.encode() in source.strings for n in spec.sdks)
