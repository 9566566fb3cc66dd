"""Which file of which project an import names."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from packaging.utils import canonicalize_name

from auditor.base.memo import memoized
from auditor.base.source import folders, is_below, joined, seen_from, shared_start
from auditor.languages.frontend import Company, Member
from auditor.languages.python import imports


class Resolver:
    def __init__(self, company: Company) -> None:
        self._company = company

    def __call__(self, member: Member, dotted: str, importer: str, level: int) -> str | None:
        if level:
            return imports.module_in(joined(importer, "../" * level), dotted, self._company.paths)
        own = self._within(member)(dotted, seen_from(member.folder, importer))
        return member.whole(own) if own else self._elsewhere(member, dotted)

    @memoized(None)
    def _within(self, member: Member) -> imports.Imports:
        return imports.Imports({*member.sources, *member.links}, member.tests, member.required)

    @memoized(None)
    def _elsewhere(self, member: Member, dotted: str) -> str | None:
        """From a folder above the member, or else as another project offers it."""
        folder, top = member.folder, dotted.partition(".")[0]
        is_alone = len(self._company.members) == 1 and not folder
        if is_alone or imports.is_standard(top) or dotted in self._own_names(member):
            return None
        is_foreign = canonicalize_name(top) in member.required or top in self._company.sdks
        for above in (*folders(folder), "") if folder and not is_foreign else ():
            if found := imports.module_in(above, dotted, self._company.paths):
                return found
        ranked = defaultdict(list)
        for lender, path in self._offers.get(dotted, ()):
            if self._company.is_in_reach(path, member) and self._lends(lender, member, top):
                nearness = shared_start(f"{lender.folder}/", f"{folder}/").count("/")
                ranked[lender.key in member.required, nearness].append(path)
        best = ranked[max(ranked)] if ranked else []
        return best[0] if len(best) == 1 else None

    def _lends(self, lender: Member, member: Member, top: str) -> bool:
        is_inner = is_below(lender.folder, member.folder)
        is_plain = top in self._modules_of(lender)
        if lender is member or (is_plain and top in self._own_names(member)):
            return False
        if top in self._company.sdks:
            return is_inner or not self._own_names(member).isdisjoint(self._company.sdks)
        if is_inner or lender.key in member.required:
            return True
        is_script = is_plain and imports.module_word(self._modules_of(lender)[top])
        return not is_script and canonicalize_name(top) not in member.required

    @cached_property
    def _offers(self) -> dict[str, list[tuple[Member, str]]]:
        found = defaultdict(list)
        for member in self._company.members if len(self._company.members) > 1 else ():
            for name, path in self._modules_of(member).items():
                if path not in member.tests:
                    found[name].append((member, member.whole(path)))
        return found

    @memoized({})
    def _modules_of(self, member: Member) -> dict[str, str]:
        paths = dict.fromkeys((*member.sources, *member.links))
        return dict(imports.offered(paths, member.manifest.declared.shipped))

    @memoized(frozenset())
    def _own_names(self, member: Member) -> frozenset[str]:
        """Of its modules, and of the folders that hold them."""
        return frozenset(each for name in self._modules_of(member) for each in _with_parents(name))


def _with_parents(dotted: str) -> Iterator[str]:
    while dotted:
        yield dotted
        dotted = dotted.rpartition(".")[0]
