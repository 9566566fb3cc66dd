"""The files of a project, parsed only when a question needs them.

Every search first narrows the files by their bytes, so most are never parsed.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from posixpath import basename, dirname

from auditor.base.errors import UnreadableError
from auditor.base.memo import memoized
from auditor.base.source import Source, WordIndex
from auditor.syntax import ir
from auditor.syntax.navigation import ancestry, path_of
from auditor.workspace.inventory import Inventory
from auditor.workspace.module import Module
from auditor.workspace.parsing.trees import Trees

Filter = Callable[[Source], bool]


class Part(Enum):
    PRODUCTION = auto()
    TESTS = auto()
    ALL = auto()


class Modules:
    def __init__(
        self,
        inventory: Inventory,
        trees: Trees,
        documents: Iterable[Source] = (),
        *,
        is_spoken: bool,
    ) -> None:
        """Unless the protocol `is_spoken`, no string can be one of its own."""
        self.inventory = inventory
        self.sources = inventory.sources | {each.path: each for each in documents}
        self.problems = dict(inventory.problems)
        """The files that a question needed and that could not be read."""
        self.is_spoken = is_spoken
        self._parts = {
            Part.PRODUCTION: [s for s in self.sources.values() if s.path not in inventory.tests],
            Part.TESTS: [s for s in self.sources.values() if s.path in inventory.tests],
            Part.ALL: list(self.sources.values()),
        }
        self._words = {part: WordIndex(sources) for part, sources in self._parts.items()}
        self._tests_by_size = sorted(self._parts[Part.TESTS], key=lambda source: len(source.data))
        self._importers: dict[tuple[str, ...], frozenset[Source]] = {}
        self._failed: dict[str, UnreadableError] = {}
        self._trees = trees
        self._loaded: dict[str, Module] = {}
        self.language = inventory.own.project.front_end.language
        self.locate = inventory.locate

    def beside(self, documents: Iterable[Source]) -> "Modules":
        """As another protocol, which is spoken, sees the files. None is parsed or linked twice."""
        other = Modules(self.inventory, self._trees, documents, is_spoken=True)
        other._loaded, other._failed = self._loaded, self._failed
        return other

    @property
    def loaded_bytes(self) -> int:
        return sum(len(each.source.data) for each in self._loaded.values())

    def of(self, node: ir.Syntax) -> Module:
        return self._loaded[path_of(node)]

    def is_test(self, node: ir.Syntax) -> bool:
        return path_of(node) in self.inventory.tests

    def is_borrowed(self, node: ir.Syntax) -> bool:
        return path_of(node) in self.inventory.borrowed

    def is_taken_up(self, node: ir.Syntax) -> bool:
        """What another project does counts only where this one names the definition that has it."""
        if not self.is_borrowed(node):
            return True
        around = (
            each for _, each in ancestry(node) if isinstance(each, ir.Bind | ir.Function | ir.Class)
        )
        return any(self._is_named_by_own(each.name) for each in around if each.name)

    @memoized(False)
    def _is_named_by_own(self, name: str) -> bool:
        naming = self.holding(name, Part.PRODUCTION)
        return any(each.path not in self.inventory.borrowed for each in naming)

    def part_of(self, node: ir.Syntax) -> Part:
        return Part.TESTS if self.is_test(node) else Part.PRODUCTION

    def load(self, sources: Iterable[Source]) -> list[Module]:
        wanted = list(sources)
        self._parse(wanted)
        self.problems |= {s.path: self._failed[s.path] for s in wanted if s.path in self._failed}
        return [self._loaded[source.path] for source in wanted if source.path in self._loaded]

    def _parse(self, sources: Iterable[Source]) -> None:
        missing = [s for s in sources if s.path not in self._loaded and s.path not in self._failed]
        for source, tree in self._trees.lower(missing) if missing else ():
            if isinstance(tree, UnreadableError):
                self._failed[source.path] = tree
            else:
                self._loaded[source.path] = Module(source, tree)

    def where(self, may_hold: Filter, part: Part, near: Filter | None = None) -> list[Module]:
        """`may_hold` only saves work, but `near` is part of the question."""
        return self._select(filter(may_hold, self._parts[part]), self._parts[part], near)

    def _select(
        self, likely: Iterable[Source], among: list[Source], near: Filter | None = None
    ) -> list[Module]:
        selected = self.load(filter(near, likely) if near else likely)
        if self._trees.is_selective:
            return selected
        self._parse(among)
        everything = (self._loaded.get(source.path) for source in among)
        return [each for each in everything if each and (not near or near(each.source))]

    def strings(self, text: str, part: Part, near: Filter | None = None) -> list[ir.Literal]:
        """The literals equal to the text, ignoring case, in the files that `near` admits."""
        text = text.lower()
        spelled = text.encode()
        modules = (
            self.where(lambda source: spelled in source.strings, part, near)
            if self.is_spoken
            else []
        )
        return [node for module in modules for node in module.spelling(text)]

    def strings_holding(
        self, word: str, part: Part, near: Filter | None = None
    ) -> list[ir.Literal]:
        """Those that are one word. `word` is in lower case."""
        return [each for each in self.strings_with(word, part, near) if " " not in str(each.value)]

    def strings_with(self, word: str, part: Part, near: Filter | None = None) -> list[ir.Literal]:
        spelled = word.encode()
        modules = (
            self.where(lambda source: spelled in source.lowered, part, near)
            if self.is_spoken
            else []
        )
        found = (nodes for m in modules for text, nodes in m.strings.items() if word in text)
        return [node for nodes in found for node in nodes]

    @memoized([])
    def numbers(self, wanted: range, part: Part) -> list[ir.Literal]:
        """The literals with one of the values, as a number or as its digits in a string."""
        modules = self.where(lambda source: source.may_hold_number(wanted), part)
        return [node for module in modules for value in wanted for node in module.spelling(value)]

    def in_tests(self, value: int | str) -> Iterator[ir.Literal]:
        """Like `numbers` and `strings`, but a file at a time, for a search that may stop early."""
        for source in self._tests_by_size:
            if isinstance(value, int):
                may_hold = source.may_hold_number(range(value, value + 1))
            else:
                may_hold = value.lower().encode() in source.strings
            for module in self._select([source] if may_hold else [], among=[source]):
                yield from module.spelling(value)

    def named(self, name: str, part: Part, near: Filter | None = None) -> list[ir.Syntax]:
        """All that is written with the name, in the files that `near` admits."""
        mentioning = self._words[part].holding(name.encode())
        modules = self._select(mentioning, self._parts[part], near)
        return [node for module in modules for node in module.names.get(name, ())]

    def keyed(self, name: str, part: Part, near: Filter | None = None) -> list[ir.Syntax]:
        """Like `named`, and also a record's entries with that key, where options are given so."""
        texts = self.strings(name, part, near) if self.language.library.takes_options else ()
        entries = (each.parent for each in texts if isinstance(each.parent, ir.Entry))
        return [*self.named(name, part, near), *(each for each in entries if each.name == name)]

    def sources_of(self, part: Part) -> Sequence[Source]:
        return self._parts[part]

    def read_with(self, sources: Iterable[Source]) -> set[Source]:
        """The files that these seem to import, or that run before them. Nothing is parsed."""
        paths = (path for each in sources for path in self.inventory.imported_by(each.path))
        return {self.sources[each] for each in paths}

    def holding(self, word: str, part: Part = Part.ALL) -> Sequence[Source]:
        return self._words[part].holding(word.encode())

    def defining(self, name: str) -> list[Source]:
        """The production files that seem to define a function of that name."""
        mentioning = self._words[Part.PRODUCTION].holding(name.encode())
        return [source for source in mentioning if self.language.may_define(source, name)]

    @memoized([])
    def users_of(self, path: str) -> list[Source]:
        """The production files that seem to import this one. Nothing is parsed."""
        word = (self.language.module_word(path) or basename(dirname(path))).encode()
        mentioning = self._words[Part.PRODUCTION].holding(word)
        return [each for each in mentioning if path in self.inventory.imported_by(each.path)]

    @memoized([])
    def importers_of(self, path: str) -> list[Module]:
        """The production files that import this one."""
        word = self.language.module_word(path).encode()
        mentioning = self.load(self._words[Part.PRODUCTION].holding(word))
        return [each for each in mentioning if path in self.imported_by(each)]

    @memoized([])
    def passing_on(self, path: str) -> list[str]:
        """The files that take every name from this one."""
        word = (self.language.module_word(path) or basename(dirname(path))).encode()
        likely = (each for each in self._taking_all if each.has_word(word))
        stars = (each for module in self.load(likely) for each in module.names.get("*", ()))
        named = (each for each in stars if isinstance(each, ir.Import))
        return [path_of(each) for each in named if path in self._named_by(each)]

    @cached_property
    def _taking_all(self) -> list[Source]:
        signs = self.language.wildcards
        return [each for each in self._parts[Part.ALL] if any(s in each.searchable for s in signs)]

    def imports_of(self, path: str) -> list[ir.Import]:
        """The statements of production code that import the file."""
        found = (each for module in self.importers_of(path) for each in module.imports)
        return [each for each in found if path in self._named_by(each)]

    def mentioning(self, sources: Iterable[Source]) -> set[Source]:
        """The files that may import one of these, by themselves or through its package."""
        found: set[Source] = set()
        pending = list(sources)
        for source in pending:  # grows with each package that may pass it on
            word = self.language.module_word(source.path) or basename(dirname(source.path))
            fresh = set(self._words[Part.ALL].holding(word.encode())) - found
            found |= fresh
            pending += [each for each in fresh if not self.language.module_word(each.path)]
        return found

    def facades_of(self, path: str) -> list[Module]:
        """The importers that do nothing but pass names on."""
        importers = self.importers_of(path)
        return [m for m in importers if all(isinstance(each, ir.Import) for each in m.tree.body)]

    @memoized(set())
    def imported_by(self, module: Module) -> set[str]:
        return {path for each in module.imports for path in self._named_by(each)}

    def _named_by(self, node: ir.Import) -> Iterator[str]:
        names = (node.module, f"{node.module}.{node.member}".lstrip("."))
        return filter(None, (self.locate(name, path_of(node), node.level) for name in names))

    def importing(self, packages: Collection[str]) -> frozenset[Source]:
        """The files that seem to import one of the packages."""
        if (key := tuple(packages)) not in self._importers:
            sources = self.sources.values() if self.is_spoken and packages else ()
            self._importers[key] = frozenset(s for s in sources if s.may_import(key))
        return self._importers[key]
