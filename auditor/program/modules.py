"""The files of a project, parsed only when a question needs them.

Every search first narrows the files by their bytes, so most are never parsed.
"""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property

from auditor import ir
from auditor.errors import UnreadableError
from auditor.loading.inventory import Inventory
from auditor.loading.trees import Trees
from auditor.program.module import Module
from auditor.source import Source, folders


class Modules:
    def __init__(self, inventory: Inventory, trees: Trees) -> None:
        self.inventory = inventory
        self.sources = inventory.sources
        self.problems = dict(inventory.problems)
        """The files that a question needed and that could not be read."""
        self._failed: dict[str, UnreadableError] = {}
        self._production = [s for s in self.sources.values() if s.path not in inventory.tests]
        self._trees = trees
        self._loaded: dict[str, Module] = {}
        self._by_suffix: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for path in self.sources:
            if path.endswith(".py"):
                parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
                for cut in range(len(parts)):
                    self._by_suffix[".".join(parts[cut:])].append(("/".join(parts[:cut]), path))

    def of(self, node: ir.Syntax) -> Module:
        return self._loaded[ir.path_of(node)]

    def is_test(self, node: ir.Syntax) -> bool:
        return ir.path_of(node) in self.inventory.tests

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

    def where(self, may_hold: Callable[[Source], bool], *, tests: bool = True) -> list[Module]:
        sources = list(self.sources.values()) if tests else self._production
        selected = self.load(filter(may_hold, sources))
        if self._trees.is_selective:
            return selected
        self._parse(sources)
        return [self._loaded[source.path] for source in sources if source.path in self._loaded]

    def strings(self, texts: Iterable[str], *, tests: bool = True) -> list[ir.Literal]:
        """The literals equal to one of the texts, ignoring case."""
        wanted = sorted({text.lower() for text in texts})
        spelled = {text.encode() for text in wanted}
        modules = self.where(lambda source: not spelled.isdisjoint(source.strings), tests=tests)
        return [node for m in modules for text in wanted for node in m.strings.get(text, ())]

    def strings_holding(self, part: str) -> list[ir.Literal]:
        """`part` is in lower case."""
        spelled = part.encode()
        modules = self.where(lambda source: any(spelled in text for text in source.strings))
        found = (nodes for m in modules for text, nodes in m.strings.items() if part in text)
        return [node for nodes in found for node in nodes if " " not in str(node.value)]

    def numbers(self, wanted: Collection[int], *, tests: bool = True) -> list[ir.Literal]:
        """The literals with one of the values, as a number or as its digits in a string."""
        modules = self.where(lambda source: may_hold_numbers(source, wanted), tests=tests)
        return [
            node
            for module in modules
            for value in wanted
            for node in (*module.numbers.get(value, ()), *module.strings.get(str(value), ()))
        ]

    def named(
        self, name: str, beside: Collection[str] = (), *, tests: bool = True
    ) -> list[ir.Syntax]:
        """All that is written with the name, in the files that also mention one of `beside`."""
        word, others = name.encode(), {other.encode() for other in beside}

        def is_near(source: Source) -> bool:
            return not others or not others.isdisjoint(source.identifiers)

        modules = self.where(
            lambda source: word in source.identifiers and is_near(source), tests=tests
        )
        return [node for m in modules if is_near(m.source) for node in m.names.get(name, ())]

    def locate(self, dotted: str, importer: str, level: int = 0) -> str | None:
        """The path of the project's own module of that name, as the importer would find it."""
        if level:
            folder = importer
            for _ in range(level):
                folder = posixpath.dirname(folder)
            stem = posixpath.join(folder, *dotted.split(".")).rstrip("/")
            paths = (posixpath.join(stem, "__init__.py"), f"{stem}.py")
            return next((path for path in paths if path in self.sources), None)
        visible = [
            (len(posixpath.commonprefix([path, importer])), -len(path), path)
            for root, path in self._by_suffix.get(dotted, ())
            if path != importer or path.endswith("__init__.py")
            if self._is_on_path(root, dotted.partition(".")[0], importer)
        ]
        return max(visible)[-1] if visible else None

    def _is_on_path(self, root: str, top: str, importer: str) -> bool:
        if root and f"{root}/__init__.py" in self.sources:
            return False
        is_package = posixpath.join(root, top, "__init__.py") in self.sources
        is_beside = not root or importer.startswith(f"{root}/")
        is_published = posixpath.basename(root) == "src" or (
            is_package and root not in self._test_folders
        )
        return is_beside or is_published

    @cached_property
    def _test_folders(self) -> set[str]:
        """Folders with tests and no production code below them. Their packages are private."""
        production = {
            above for path in self.sources.keys() - self.inventory.tests for above in folders(path)
        }
        return {above for path in self.inventory.tests for above in folders(path)} - production


def may_hold_numbers(source: Source, wanted: Collection[int]) -> bool:
    # `~32003` spells -32004.
    return any(
        number in wanted or -number in wanted or -number - 1 in wanted for number in source.numbers
    )
