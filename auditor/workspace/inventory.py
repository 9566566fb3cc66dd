"""The sources of a project, each known as test or production before any is parsed."""

import posixpath
from collections.abc import Callable

from auditor.base.errors import UnreadableError
from auditor.base.source import Source
from auditor.languages.python.layout import Layout
from auditor.languages.python.manifest import Manifest
from auditor.workspace.project import DATA_SUFFIXES, Project
from auditor.workspace.settings import Settings, patterns


class Inventory:
    def __init__(self, project: Project, settings: Settings) -> None:
        excluded, declared = patterns(settings.exclude), patterns(settings.tests)
        readers = project.readers.items()
        self._readers = {path: read for path, read in readers if not excluded.match_file(path)}
        self.code_files = sum(path.endswith(".py") for path in self._readers)
        self.problems: dict[str, UnreadableError] = {}
        self.manifest = Manifest()
        self.manifests = self._read(lambda path: not path.endswith((".py", *DATA_SUFFIXES)))
        self._read_manifests()
        code = self._read(lambda path: path.endswith(".py"))
        layout = Layout(code, self.manifest, is_installable=project.is_installable)

        def is_test(path: str) -> bool:
            verdict = declared.check_file(path).include
            return layout.is_test(path) if verdict is None else verdict

        fixtures = self._read(lambda path: path.endswith(DATA_SUFFIXES) and is_test(path))
        self.sources = dict(sorted((code | fixtures).items()))
        self.tests = frozenset(filter(is_test, self.sources))

    def _read(self, is_wanted: Callable[[str], bool]) -> dict[str, Source]:
        sources = {}
        for path in sorted(filter(is_wanted, self._readers)):
            try:
                sources[path] = Source(path, self._readers[path]())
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
