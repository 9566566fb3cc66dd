"""The sources of a project, each known as test or production before any is parsed."""

import posixpath
from collections.abc import Callable

from auditor.errors import UnreadableError
from auditor.loading.layout import Layout
from auditor.loading.manifest import Manifest
from auditor.loading.project import DATA_SUFFIXES, Project
from auditor.source import Source


class Inventory:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.problems: dict[str, UnreadableError] = {}
        self.manifest = Manifest()
        self.manifests = self._read(lambda path: not path.endswith((".py", *DATA_SUFFIXES)))
        self._read_manifests()
        code = self._read(lambda path: path.endswith(".py"))
        layout = Layout(code, self.manifest, is_installable=project.is_installable)
        fixtures = self._read(lambda path: path.endswith(DATA_SUFFIXES) and layout.is_test(path))
        self.sources = dict(sorted((code | fixtures).items()))
        self.tests = frozenset(filter(layout.is_test, self.sources))

    def _read(self, is_wanted: Callable[[str], bool]) -> dict[str, Source]:
        sources = {}
        for path in sorted(filter(is_wanted, self._project.readers)):
            try:
                sources[path] = Source(path, self._project.readers[path]())
            except UnreadableError as problem:
                self.problems[path] = problem
        return sources

    def _read_manifests(self) -> None:
        # Built metadata repeats what the author wrote, in a file that is not theirs to edit.
        for path in sorted(self.manifests, key=_is_built):
            if not (_is_built(path) and self.manifest.dependencies):
                try:
                    self.manifest.read(self.manifests[path])
                except UnreadableError as problem:
                    self.problems[path] = problem


def _is_built(path: str) -> bool:
    return posixpath.basename(path) in ("METADATA", "PKG-INFO")
