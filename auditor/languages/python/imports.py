"""Which file an import names."""

import posixpath
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from auditor.base.source import folders, shared_start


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

    def __call__(self, dotted: str, importer: str, level: int = 0) -> str | None:
        if level:
            folder = importer
            for _ in range(level):
                folder = posixpath.dirname(folder)
            stem = posixpath.join(folder, *dotted.split(".")).rstrip("/")
            paths = (posixpath.join(stem, "__init__.py"), f"{stem}.py")
            return next((path for path in paths if path in self._paths), None)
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
