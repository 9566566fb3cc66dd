"""Which files are tests. A word in a path does not decide it: a product may be about testing."""

import posixpath
from collections import Counter
from collections.abc import Mapping
from fnmatch import fnmatchcase

from auditor.base.source import Source, folders, is_named_for_tests
from auditor.languages.python.manifests.declarations import Declarations

_FRAMEWORKS = frozenset((b"pytest", b"unittest", b"TestCase"))


class Layout:
    def __init__(
        self, code: Mapping[str, Source], manifest: Declarations, *, is_installable: bool
    ) -> None:
        self._code = code
        self._manifest = manifest
        self._is_installable = is_installable
        self._modules: Counter[str] = Counter()
        self._collected: Counter[str] = Counter()
        for path in code:
            if posixpath.basename(path) != "__init__.py":
                self._modules[posixpath.dirname(path)] += 1
                self._collected[posixpath.dirname(path)] += self._is_collected(path)
        self._above_tests = {
            folder for path in code if self._is_collected(path) for folder in folders(path)
        }
        self._test_folders: dict[str, bool] = {"": False}

    def is_test(self, path: str) -> bool:
        folder = posixpath.dirname(path)
        if self._is_test_folder(folder):
            return True
        if path not in self._code or not self._is_collected(path):
            return False
        return not self._is_shipped(folder) or not _FRAMEWORKS.isdisjoint(
            self._code[path].identifiers
        )

    def _is_collected(self, path: str) -> bool:
        name = posixpath.basename(path)
        patterns = ("conftest.py", "tests.py", *self._manifest.test_files)
        return any(fnmatchcase(name, pattern) for pattern in patterns)

    def _is_test_folder(self, folder: str) -> bool:
        if folder not in self._test_folders:
            inherits = self._is_test_folder(posixpath.dirname(folder))
            self._test_folders[folder] = inherits or self._starts_tests(folder)
        return self._test_folders[folder]

    def _starts_tests(self, folder: str) -> bool:
        parent, name = posixpath.split(folder)
        if is_named_for_tests(name):
            return folder in self._above_tests or not self._is_shipped(parent)
        if self._is_shipped(folder) or name == "src":
            return False
        is_configured = any(fnmatchcase(folder, path) for path in self._manifest.test_paths)
        return self._is_mostly_tests(folder) or (is_configured and folder in self._above_tests)

    def _is_mostly_tests(self, folder: str) -> bool:
        """A `conftest.py` alone says nothing, so then the folders below it are counted."""
        counted = [folder]
        if self._modules[folder] == 1 and f"{folder}/conftest.py" in self._code:
            below = [each for each in self._modules if each.startswith(f"{folder}/")]
            counted = (
                [
                    each
                    for each in below
                    if not any(map(is_named_for_tests, each.removeprefix(folder).split("/")))
                ]
                if below
                else counted
            )
        return sum(2 * self._collected[each] - self._modules[each] for each in counted) > 0

    def _is_shipped(self, folder: str) -> bool:
        if self._is_installable:
            return True
        return any(
            posixpath.basename(posixpath.dirname(above)) == "src"
            or (
                f"{above}/__init__.py" in self._code
                and any(fnmatchcase(posixpath.basename(above), p) for p in self._manifest.shipped)
            )
            for above in folders(f"{folder}/")
        )
