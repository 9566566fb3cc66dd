"""All that the audit of one project reads: its own files, and those of others that bear on it."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from msgspec import structs

from auditor.base.dependencies import Dependency, Need
from auditor.base.memo import memoized
from auditor.base.source import Source, is_below, seen_from
from auditor.workspace.contents import Contents
from auditor.workspace.neighbours import Neighbours


class Inventory:
    """Paths count from the project's folder, so those of others may start with ".."."""

    def __init__(
        self, own: Contents, neighbours: Neighbours, counted: set[str], borrowed: set[str]
    ) -> None:
        """`counted` and `borrowed` are paths as the neighbours have them."""
        self.own, self._neighbours = own, neighbours
        self.manifest, self.problems = own.manifest, own.problems
        self._whole = {self._local(each): each for each in sorted(counted | borrowed)}
        self.sources = {path: self._source(path) for path in sorted(self._whole)}
        self.tests = frozenset(p for p, whole in self._whole.items() if neighbours.is_test(whole))
        inherited = list(self._inherited({neighbours.owners[each] for each in borrowed}))
        self.dependencies = [*own.manifest.declared.dependencies, *inherited]
        self.borrowed = {*map(self._local, borrowed), *(each.source.path for each in inherited)}
        """They show what the project does, but a fault that lies in them alone is their owner's."""

    @property
    def manifests(self) -> dict[str, Source]:
        return {path: each for path, each in self.manifest.files.items() if not each.is_code}

    @cached_property
    def locked(self) -> list[Dependency]:
        """By its own lock, or else by that of the workspace that it is a member of."""
        for outer in () if self.manifest.locked else self._above:
            folder = seen_from(outer.folder, self.own.folder)
            if entries := outer.manifest.locked_for(self.own.key, folder):
                return list(self._adopted(outer, entries))
        return self.manifest.locked

    @memoized(None)
    def locate(self, dotted: str, importer: str, level: int = 0) -> str | None:
        """The path of the module of that name, as the importer would find it."""
        whole = self.own.whole(importer)
        member = self._neighbours.owners.get(whole, self.own)
        found = self._neighbours.locate(member, dotted, whole, level)
        return path if found and (path := self._local(found)) in self.sources else None

    @memoized([])
    def imported_by(self, path: str) -> list[str]:
        """Judged by its bytes."""
        found = self._neighbours.imported_by(self._whole[path]) if path in self._whole else ()
        return [each for each in map(self._local, found) if each in self.sources]

    def provides(self, package: str) -> bool:
        """Whether it is the project itself, or the one that this is a part of."""
        locate = self._neighbours.locate
        above = (locate(each, package, each.whole("")) for each in self._above)
        return bool(self.locate(package, "")) or any(above)

    def _local(self, whole: str) -> str:
        return seen_from(self.own.project.folder, whole)

    def _source(self, path: str) -> Source:
        source = self._neighbours.source(self._whole[path])
        return source if source.path == path else source.at(path)

    @cached_property
    def _above(self) -> list[Contents]:
        folder, others = self.own.project.folder, reversed(self._neighbours.members)
        return [m for m in others if m is not self.own and is_below(folder, m.project.folder)]

    def _inherited(self, lenders: set[Contents]) -> Iterator[Dependency]:
        """Where it imports an SDK, that may come with a project that it requires, or from above."""
        sdks = tuple(self._neighbours.sdks)
        if len(self._neighbours.members) == 1 or not any(
            each.may_import(sdks) for path, each in self.sources.items() if path not in self.tests
        ):
            return
        if not self.own.required and not self.manifest.declared.names:
            for outer in [each for each in self._above if each.required][:1]:
                yield from self._adopted(outer, outer.manifest.declared.dependencies)
        wanted = self.own.required.union(*(each.required for each in lenders))
        required = (self._neighbours.named.get(each) for each in self.own.required)
        for lender in sorted(lenders.union(filter(None, required)), key=lambda e: e.project.folder):
            if lender is not self.own and lender.key in wanted:
                declared = lender.manifest.declared.dependencies
                yield from self._adopted(lender, (d for d in declared if d.need is Need.REQUIRED))

    def _adopted(self, owner: Contents, declared: Iterable[Dependency]) -> Iterator[Dependency]:
        for each in (each for each in declared if not each.home):
            path = self._local(owner.whole(each.source.path))
            yield structs.replace(each, source=each.source.at(path))


def take_inventories(neighbours: Neighbours) -> Iterator[Inventory]:
    counted = _counted_files(neighbours)
    for member in neighbours.members:
        own, reached = counted[member], set[str]()
        for is_test in (False, True) if len(neighbours.members) > 1 else ():
            # What only a test imports is no part of the product.
            start = [each for each in own if neighbours.is_test(each) is is_test]
            reached |= _reach(start, neighbours, lambda path: neighbours.is_test(path) is is_test)  # noqa: B023
        yield Inventory(member, neighbours, own, reached - own)


def _counted_files(neighbours: Neighbours) -> dict[Contents, set[str]]:
    """A project's production code, and the tests that count for it.

    A test counts for the projects that it imports. It also counts for its own, unless it does not
    import that, and that project's tests are mostly about others, as at the top of a workspace.
    """
    counted = {each: set(map(each.whole, each.sources)) for each in neighbours.members}
    for member in neighbours.members if len(neighbours.members) > 1 else ():
        subjects = defaultdict(set)
        for test in map(member.whole, member.tests):
            helpers = _reach([test], neighbours, neighbours.is_test)
            imported = (each for path in helpers for each in neighbours.imported_by(path))
            for subject in {neighbours.owners[p] for p in imported if not neighbours.is_test(p)}:
                subjects[subject].add(test)
        own = subjects.pop(member, set())
        for subject, tests in subjects.items():
            is_about_others = len(tests) > len(own)
            tests.update(_fixtures(member, list(map(neighbours.source, tests))))
            counted[subject] |= tests
            if is_about_others:
                counted[member] -= tests - own
    return counted


def _fixtures(member: Contents, tests: list[Source]) -> Iterator[str]:
    """The data files that the tests name, by themselves or by their folder."""
    for path in (each for each in member.tests if not member.sources[each].is_code):
        folder, name = posixpath.split(posixpath.splitext(path)[0])
        names = [each.encode() for each in (name, posixpath.basename(folder)) if each]
        if any(each in test.data for test in tests for each in names):
            yield member.whole(path)


def _reach(start: list[str], neighbours: Neighbours, is_taken: Callable[[str], bool]) -> set[str]:
    found, pending = set(start), list(start)
    while pending:
        fresh = set(filter(is_taken, neighbours.imported_by(pending.pop()))) - found
        found |= fresh
        pending += fresh
    return found
