"""Which file an import names."""

import posixpath
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from auditor.base.source import Source, folders, joined, shared_start
from auditor.languages.python.source import PythonSource


class Imports:
    def __init__(
        self, paths: Collection[str], tests: Collection[str], installed: Collection[str]
    ) -> None:
        self._paths = paths
        self._installed = {each.replace("-", "_") for each in installed}
        self._tests = tests
        self._by_suffix: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for path in paths:
            if path.endswith(".py"):
                parts = _stem(path).split("/")
                for cut in range(len(parts)):
                    self._by_suffix[".".join(parts[cut:])].append(("/".join(parts[:cut]), path))

    def __call__(self, dotted: str, importer: str) -> str | None:
        visible = [
            (len(shared_start(path, importer)), -len(path), path)
            for root, path in self._by_suffix.get(dotted, ())
            if path != importer or path.endswith("__init__.py")
            if self._is_on_path(root, dotted.partition(".")[0], importer)
        ]
        return max(visible)[-1] if visible else None

    def _is_on_path(self, root: str, top: str, importer: str) -> bool:
        if root and f"{root}/__init__.py" in self._paths:
            return False
        is_package = posixpath.join(root, top, "__init__.py") in self._paths
        if top in self._installed:  # a folder of that name deep in the tree is no rival
            return root in ("", "src") and posixpath.join(root, top) in self._above_packages
        is_beside = not root or importer.startswith(f"{root}/")
        is_published = posixpath.basename(root) == "src" or (
            is_package and root not in self._test_folders
        )
        return is_beside or is_published

    @cached_property
    def _above_packages(self) -> set[str]:
        return {above for path in self._paths if not module_word(path) for above in folders(path)}

    @cached_property
    def _test_folders(self) -> set[str]:
        """Folders with tests and no production code below them. Their packages are private."""
        production = (path for path in self._paths if path not in self._tests)
        above_production = {above for path in production for above in folders(path)}
        return {above for path in self._tests for above in folders(path)} - above_production


def module_in(folder: str, dotted: str, paths: Collection[str]) -> str | None:
    stem = joined(folder, dotted.replace(".", "/"))
    return next(
        (each for each in (joined(stem, "__init__.py"), f"{stem}.py") if each in paths), None
    )


def modules_named(source: Source) -> frozenset[tuple[str, int]]:
    assert isinstance(source, PythonSource)
    return source.modules


def may_name(source: Source, dotted: str) -> bool:
    """By an import, through its module's own name, or through another name for that module."""
    *_, owner, name = dotted.split(".")
    data = source.searchable
    if f"{owner}.{name}".encode() in data or f"{owner} as ".encode() in data or b"import *" in data:
        return True
    return (dotted, 0) in modules_named(source) or b"getattr" in source.identifiers


def run_before(test: str) -> list[str]:
    """The files that pytest imports for a test, if they exist."""
    return [joined(folder, "conftest.py") for folder in (*folders(test), "")]


def offered(paths: Collection[str], shipped: Collection[str]) -> Iterator[tuple[str, str]]:
    """The names under which other projects may import these files."""
    for path in (each for each in paths if each.endswith(".py")):
        names = {_stem(each).replace("/", ".") for each in (path, path.removeprefix("src/"))}
        if (name := importable_name(path, paths)).partition(".")[0] in shipped:
            names.add(name)
        yield from ((name, path) for name in names)


def is_standard(package: str) -> bool:
    return package in sys.stdlib_module_names


def module_word(path: str) -> str:
    """None for a package, which `from . import` reaches without its name."""
    return "" if path.endswith("__init__.py") else posixpath.basename(_stem(path))


def importable_name(path: str, paths: Collection[str]) -> str:
    """From the folder above the outermost package, or below `src`, or else from the root."""
    above = list(folders(path))
    packages = [each for each in above if f"{each}/__init__.py" in paths]
    root = posixpath.dirname(packages[-1]) if packages else ""
    root = next((each for each in above if posixpath.basename(each) == "src"), root)
    return _stem(path.removeprefix(root).strip("/")).replace(".", "-").replace("/", ".")


def _stem(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__")
