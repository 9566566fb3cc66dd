"""The sources of a project, each known as test or production before any is parsed."""

from collections.abc import Callable

from auditor.base.errors import UnreadableError
from auditor.base.source import Source
from auditor.languages.python.layout import Layout
from auditor.languages.python.manifests import Manifest
from auditor.workspace.project import DATA_SUFFIXES, Project
from auditor.workspace.settings import Settings, patterns


class Inventory:
    def __init__(self, project: Project, settings: Settings) -> None:
        excluded, declared = patterns(settings.exclude), patterns(settings.tests)
        readers = project.readers.items()
        self._readers = {path: read for path, read in readers if not excluded.match_file(path)}
        self.code_files = sum(path.endswith(".py") for path in self._readers)
        self.problems: dict[str, UnreadableError] = {}
        self.manifest = Manifest(self._readers, self._source)
        code = self._read(lambda path: path.endswith(".py"))
        self.manifest.read_scripts(code)
        layout = Layout(code, self.manifest.declared, is_installable=project.is_installable)

        def is_test(path: str) -> bool:
            verdict = declared.check_file(path).include
            return layout.is_test(path) if verdict is None else verdict

        fixtures = self._read(lambda path: path.endswith(DATA_SUFFIXES) and is_test(path))
        self.sources = dict(sorted((code | fixtures).items()))
        self.tests = frozenset(filter(is_test, self.sources))

    @property
    def manifests(self) -> dict[str, Source]:
        return {path: each for path, each in self.manifest.files.items() if not each.is_code}

    def _read(self, is_wanted: Callable[[str], bool]) -> dict[str, Source]:
        sources = map(self._source, sorted(filter(is_wanted, self._readers)))
        return {each.path: each for each in sources if each}

    def _source(self, path: str) -> Source | None:
        try:
            return Source(path, self._readers[path]()) if path in self._readers else None
        except UnreadableError as problem:
            self.problems[path] = problem
            return None
