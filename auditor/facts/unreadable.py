"""Which files may matter, judged by their bytes, and which of those could not be analysed."""

from dataclasses import dataclass

from auditor.loading.project import DATA_SUFFIXES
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
    """Those that hold a wire value, and production code that imports an SDK."""
    sdks = {name for name in spec.identity.imports if not modules.locate(name, "")}

    def is_relevant(source: Source) -> bool:
        if may_hold_numbers(source, spec.codes.watched.members):
            return True
        if not spec.telltales.isdisjoint(source.strings):
            return True
        return source.path not in modules.inventory.tests and not sdks.isdisjoint(source.imported)

    return modules.where(is_relevant)


def find_unreadable(modules: Modules, spec: Spec) -> list[Unreadable]:
    found = []
    for path, problem in modules.problems.items():
        manifest = modules.inventory.manifests.get(path)
        if not manifest or any(name.encode() in manifest.strings for name in spec.sdks):
            is_fixture = path.endswith(DATA_SUFFIXES)
            found.append(Unreadable(path, problem.line, problem.cause, not is_fixture))
    return found
