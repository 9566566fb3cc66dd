"""Which file of which project an import names, among the projects of one set of files."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from packaging.utils import canonicalize_name

from auditor.base.memo import memoized
from auditor.base.source import Source, folders, is_below, joined, seen_from, shared_start
from auditor.languages.python import imports
from auditor.workspace.contents import Contents
from auditor.workspace.discovery.files import FileSet


class Neighbours:
    """Paths count from the root of the set of files."""

    def __init__(self, members: Sequence[Contents], files: FileSet, sdks: Collection[str]) -> None:
        self.members = members
        self._files = files
        self.sdks = sdks
        self.owners = {each.whole(path): each for each in members for path in each.sources}
        self._known = self.owners.keys() | files.links.keys()

    def source(self, path: str) -> Source:
        owner = self.owners[path]
        return owner.sources[seen_from(owner.project.folder, path)]

    def is_test(self, path: str) -> bool:
        return self.source(path).path in self.owners[path].tests

    def locate(self, member: Contents, dotted: str, importer: str, level: int = 0) -> str | None:
        """The importer is one of the member's files."""
        if level:
            found = imports.module_in(joined(importer, "../" * level), dotted, self._known)
        elif own := member.imports(dotted, seen_from(member.project.folder, importer)):
            found = member.whole(own)
        else:
            found = self._elsewhere(member, dotted)
        found = found and self._files.links.get(found, found)
        return found if found in self.owners and self._is_in_reach(found, member) else None

    @memoized([])
    def imported_by(self, path: str) -> list[str]:
        """Judged by its bytes."""
        member, source = self.owners[path], self.source(path)
        named = imports.modules_named(source) if source.is_code else ()
        found = {self.locate(member, dotted, path, level) for dotted, level in named}
        if named and self.is_test(path):
            found.update(
                each for each in imports.run_before(path) if self.owners.get(each) is member
            )
        return sorted(each for each in found if each and each != path)

    def _is_in_reach(self, path: str, member: Contents) -> bool:
        """A repository within another is whole without it."""
        folder = member.project.folder
        tops = (each for each in (folder, *folders(folder)) if each in self._files.repositories)
        return is_below(path, next(tops, ""))

    @memoized(None)
    def _elsewhere(self, member: Contents, dotted: str) -> str | None:
        """From a folder above the member, or else as another project offers it."""
        folder, top = member.project.folder, dotted.partition(".")[0]
        is_alone = len(self.members) == 1 and not folder
        if is_alone or imports.is_standard(top) or dotted in self._own_names(member):
            return None
        is_foreign = canonicalize_name(top) in member.required or top in self.sdks
        for above in (*folders(folder), "") if folder and not is_foreign else ():
            if found := imports.module_in(above, dotted, self._known):
                return found
        ranked = defaultdict(list)
        for lender, path in self._offers.get(dotted, ()):
            if self._is_in_reach(path, member) and self._lends(lender, member, top):
                nearness = shared_start(f"{lender.project.folder}/", f"{folder}/").count("/")
                ranked[lender.key in member.required, nearness].append(path)
        best = ranked[max(ranked)] if ranked else []
        return best[0] if len(best) == 1 else None

    def _lends(self, lender: Contents, member: Contents, top: str) -> bool:
        """An SDK is judged by its releases, and not by a copy of its source that lies nearby."""
        is_inner = is_below(lender.project.folder, member.project.folder)
        is_plain = top in self._modules_of(lender)
        if lender is member or (is_plain and top in self._own_names(member)):
            return False
        if top in self.sdks:
            return is_inner or not self._own_names(member).isdisjoint(self.sdks)
        if is_inner or lender.key in member.required:
            return True
        is_script = is_plain and imports.module_word(self._modules_of(lender)[top])
        return not is_script and canonicalize_name(top) not in member.required

    @cached_property
    def _offers(self) -> dict[str, list[tuple[Contents, str]]]:
        found = defaultdict(list)
        for member in self.members if len(self.members) > 1 else ():
            for name, path in self._modules_of(member).items():
                if path not in member.tests:
                    found[name].append((member, member.whole(path)))
        return found

    @memoized({})
    def _modules_of(self, member: Contents) -> dict[str, str]:
        paths = dict.fromkeys((*member.sources, *member.links))
        return dict(imports.offered(paths, member.manifest.declared.shipped))

    @memoized(frozenset())
    def _own_names(self, member: Contents) -> frozenset[str]:
        """Of its modules, and of the folders that hold them."""
        return frozenset(each for name in self._modules_of(member) for each in _with_parents(name))


def _with_parents(dotted: str) -> Iterator[str]:
    while dotted:
        yield dotted
        dotted = dotted.rpartition(".")[0]
