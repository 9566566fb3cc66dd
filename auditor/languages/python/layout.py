"""Which files are tests. A word in a path does not decide it: a product may be about testing."""

import posixpath
from collections import Counter
from collections.abc import Mapping
from fnmatch import fnmatchcase

from auditor.base.source import Source, folders
from auditor.languages.python.manifests.declarations import Declarations

_CONVENTIONAL_FOLDERS = ("tests", "test")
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
        if name in _CONVENTIONAL_FOLDERS:
            return folder in self._above_tests or not self._is_shipped(parent)
        if self._is_shipped(folder) or name == "src":
            return False
        is_configured = any(fnmatchcase(folder, path) for path in self._manifest.test_paths)
        return 2 * self._collected[folder] > self._modules[folder] or (
            is_configured and folder in self._above_tests
        )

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
