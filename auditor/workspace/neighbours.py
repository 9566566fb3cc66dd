"""Which file of which project an import names, among the projects of one set of files."""

from collections.abc import Collection, Sequence
from functools import cached_property

from auditor.base.memo import memoized
from auditor.base.source import Source, folders, is_below, seen_from
from auditor.languages.frontend import Company, Member
from auditor.workspace.contents import Contents
from auditor.workspace.discovery.files import FileSet


class Neighbours:
    """Paths count from the root of the set of files."""

    def __init__(self, members: Sequence[Contents], files: FileSet, sdks: Collection[str]) -> None:
        """The members are all in one language."""
        self.members, self.sdks, self._files = members, sdks, files
        self.owners = {each.whole(path): each for each in members for path in each.sources}
        self._front_end, known = members[0].project.front_end, {*self.owners, *files.links}
        company = Company(members, known, sdks, files.read, self._is_in_reach)
        self._resolve = self._front_end.resolver(company)

    @cached_property
    def named(self) -> dict[str, Contents]:
        """By the name that a requirement has for each."""
        return {each.key: each for each in self.members if each.manifest.declared.names}

    def source(self, path: str) -> Source:
        owner = self.owners[path]
        return owner.sources[seen_from(owner.project.folder, path)]

    def is_test(self, path: str) -> bool:
        return self.source(path).path in self.owners[path].tests

    def locate(self, member: Contents, dotted: str, importer: str, level: int = 0) -> str | None:
        """The importer is one of the member's files."""
        found = self._resolve(member, dotted, importer, level)
        found = found and self._files.links.get(found, found)
        return found if found in self.owners and self._is_in_reach(found, member) else None

    @memoized([])
    def imported_by(self, path: str) -> list[str]:
        """Judged by its bytes."""
        member, source = self.owners[path], self.source(path)
        named = self._front_end.modules_named(source) if source.is_code else ()
        found = {self.locate(member, dotted, path, level) for dotted, level in named}
        if named and self.is_test(path):
            found.update(
                each for each in self._front_end.run_before(path) if self.owners.get(each) is member
            )
        return sorted(each for each in found if each and each != path)

    def _is_in_reach(self, path: str, member: Member) -> bool:
        """A repository within another is whole without it."""
        folder = member.folder
        tops = (each for each in (folder, *folders(folder)) if each in self._files.repositories)
        return is_below(path, next(tops, ""))
