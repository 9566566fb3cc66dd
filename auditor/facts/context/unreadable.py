"""Which files may matter, judged by their bytes, and which of those could not be analysed."""

from posixpath import dirname

from msgspec import Struct

from auditor.base.dependencies import Need
from auditor.base.source import Source
from auditor.spec.model import Spec
from auditor.workspace.discovery.files import DATA_SUFFIXES
from auditor.workspace.module import Module
from auditor.workspace.modules import Modules, Part


class Unreadable(Struct, frozen=True):
    path: str
    line: int
    cause: str
    is_code: bool


def relevant_modules(modules: Modules, spec: Spec) -> list[Module]:
    """Those that hold an error code, and production code that holds another wire value."""

    def is_relevant(source: Source) -> bool:
        is_production = modules.is_spoken and source.path not in modules.inventory.tests
        has_telltale = is_production and not spec.telltales.isdisjoint(source.strings)
        return has_telltale or source.may_hold_number(spec.codes.watched.members)

    return modules.where(is_relevant, Part.ALL)


def find_unreadable(modules: Modules, spec: Spec) -> list[Unreadable]:
    """A manifest matters where it names an SDK, unless it is a script that a list overrules."""
    manifest = modules.inventory.manifest
    found = [
        Unreadable(path, problem.line, problem.cause, not path.endswith(DATA_SUFFIXES))
        for path, problem in modules.problems.items()
    ]
    for path, problem in manifest.problems.items():
        words = modules.inventory.sources.get(path, manifest.files.get(path))
        is_named = words and any(_names(words, name) for name in spec.sdks)
        if is_named and path not in modules.problems:
            found.append(Unreadable(path, problem.line, problem.cause, True))
    declared = [each for each in manifest.declared.dependencies if each.name in spec.sdks]
    required = (each for each in declared if each.need is Need.REQUIRED and not each.problem)
    settled = {(dirname(each.source.path), each.name) for each in required}
    for each in declared:
        is_settled = each.source.is_code and (dirname(each.source.path), each.name) in settled
        if each.problem and not is_settled:
            found.append(Unreadable(each.source.path, each.place().line, each.problem, True))
    return found


def _names(manifest: Source, sdk: str) -> bool:
    """A scoped name is several words."""
    return sdk.encode() in manifest.searchable if "/" in sdk else manifest.has_word(sdk.encode())
