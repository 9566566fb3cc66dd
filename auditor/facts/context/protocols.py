"""Which protocol a place speaks. One tree may speak several, so the nearest evidence decides."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from auditor.base.memo import memoized
from auditor.base.source import Source, folders
from auditor.base.words import words_of
from auditor.graph import places
from auditor.graph.places import Node
from auditor.spec.model import Spec
from auditor.spec.model.eras import Marks
from auditor.workspace.modules import Modules
from auditor.workspace.signs import is_named_in

_Votes = Counter[str]


class Protocols:
    """Protocols go by their titles."""

    def __init__(self, modules: Modules, spec: Spec) -> None:
        self._modules = modules
        self._own = spec.title
        self._marks: dict[str, Marks] = {each.title: each for each in spec.neighbours.values()}
        self._marks[spec.title] = spec.identity
        self._starts = {
            title: tuple(map(str.lower, each.strings)) for title, each in self._marks.items()
        }
        self._any_start = tuple(start for starts in self._starts.values() for start in starts)

    def is_foreign(self, node: Node) -> bool:
        return self.of(node) not in (self._own, None)

    def is_own(self, node: Node) -> bool:
        return self.of(node) == self._own

    def is_own_nearby(self, node: Node, folders_up: int) -> bool:
        """For a word so common that the rest of the project is no evidence."""
        return self.of(node, folders_up) == self._own

    def is_named_in(self, path: str) -> bool:
        """By the file's own name or its folder's, below the project's own package."""
        return any(
            self._own in self._by_words(each) for each in path.removeprefix("src/").split("/")[1:]
        )

    @memoized(frozenset())
    def shown_by(self, source: Source) -> frozenset[str]:
        """All that a file's path or bytes show at all."""
        named = (each for each, marks in self._marks.items() if is_named_in(source, marks.words))
        return frozenset((*self._by_words(source.path), *self._in_file(source), *named))

    def of(self, node: Node, folders_up: int | None = None) -> str | None:
        for votes in self._outwards(node, folders_up):
            match votes.most_common(2):
                case [(title, count), *rest] if count and not (rest and rest[0][1] == count):
                    return title
        return None

    def _outwards(self, node: Node, folders_up: int | None) -> Iterator[_Votes]:
        path = places.path_of(node)
        named, scopes = places.definitions_around(node), places.scopes_around(node)
        of_file = [
            self._by_words(posixpath.basename(path)),
            self._in_file(self._modules.sources[path]),
        ]
        is_contested = (
            len(set[str]().union(*of_file, *(self._by_words(each.name) for each in named))) > 1
        )
        for each in named:
            yield self._by_words(each.name)
            # Uncontested, the file gives the same answer.
            if is_contested and each in scopes:
                yield self._in_definition(each)
        yield from of_file
        above = list(folders(path))
        for folder in above[:folders_up]:
            yield self._by_words(posixpath.basename(folder))
            yield self._in_folder(folder)
        # A file at the top of the project, or of a package, is what the project is about.
        if folders_up is not None and len([each for each in above if each != "src"]) > 1:
            return
        yield self._declared()
        yield self._in_folder("")

    @memoized(Counter())
    def _by_words(self, name: str) -> _Votes:
        words = set(words_of(name))
        return Counter(title for title, marks in self._marks.items() if words & set(marks.words))

    def _by_imports(self, packages: Iterable[str]) -> _Votes:
        return Counter(
            title
            for package in packages
            for title, marks in self._marks.items()
            if package.partition(".")[0] in marks.imports
        )

    def _by_strings(self, texts: Iterable[str]) -> _Votes:
        telling = [text for text in texts if text.startswith(self._any_start)]
        return Counter(
            title
            for text in telling
            for title, starts in self._starts.items()
            if text.startswith(starts)
        )

    @memoized(Counter())
    def _in_definition(self, scope: Node) -> _Votes:
        imports = self._modules.of(scope).imports
        packages = {each.name: each.module for each in imports if not each.level}
        names, texts = places.words_in(scope)
        used = (packages[name] for name in names & packages.keys())
        return self._by_strings(set(map(str.lower, texts))) + self._by_imports(used)

    @memoized(Counter())
    def _in_file(self, source: Source) -> _Votes:
        """From its bytes alone, so that a whole folder can be polled without parsing it."""
        texts = (text.decode(errors="replace") for text in source.strings)
        return self._by_strings(texts) + self._by_imports(source.imported)

    @memoized(Counter())
    def _in_folder(self, folder: str) -> _Votes:
        votes: _Votes = Counter()
        for source in self._below[folder]:
            votes.update(self._in_file(source))
        return votes

    @cached_property
    def _below(self) -> dict[str, list[Source]]:
        below = defaultdict(list)
        for path, source in self._modules.sources.items():
            for folder in (*folders(path), ""):
                below[folder].append(source)
        return below

    @memoized(Counter())
    def _declared(self) -> _Votes:
        manifest = self._modules.inventory.manifest.declared
        required = {n for d in manifest.dependencies for n in (d.name, d.name.replace("-", "_"))}
        return sum(map(self._by_words, manifest.names), self._by_imports(required))
