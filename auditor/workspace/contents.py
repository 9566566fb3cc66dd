"""A project's own files, each known as test or production before any is parsed."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from packaging.utils import canonicalize_name

from auditor.base.errors import UnreadableError
from auditor.base.memo import memoized
from auditor.base.source import Source, joined, seen_from
from auditor.languages.python.imports import Imports
from auditor.languages.python.layout import Layout
from auditor.languages.python.manifests import Manifest
from auditor.workspace.discovery.files import DATA_SUFFIXES, FileSet, unread_language
from auditor.workspace.projects import Project


class Contents:
    """Paths count from the project's folder."""

    def __init__(self, project: Project, files: FileSet) -> None:
        self.project, self._files = project, files
        everything = (seen_from(project.folder, each) for each in project.paths)
        kept = [each for each in everything if not project.excluded.verdict(each)]
        self.links = [each for each in kept if self.whole(each) in files.links]
        self._paths = sorted(set(kept).difference(self.links))
        self.code_files = sum(path.endswith(".py") for path in self._paths)
        self.unread_languages = Counter(filter(None, map(unread_language, self._paths)))
        self.problems: dict[str, UnreadableError] = {}
        self.manifest = Manifest(kept, self._source)
        code = self._read(lambda path: path.endswith((".py", "/")))
        self.manifest.read_scripts(code)
        is_installable = project.is_installed or files.is_wheel
        layout = Layout(code, self.manifest.declared, is_installable=is_installable)

        def is_test(path: str) -> bool:
            verdict = project.tests.verdict(path)
            return layout.is_test(path) if verdict is None else verdict

        fixtures = self._read(lambda path: path.endswith(DATA_SUFFIXES) and is_test(path))
        self.sources = dict(sorted((code | fixtures).items()))
        self.tests = frozenset(filter(is_test, self.sources))
        self.data_files = [
            p for p in self._paths if p.endswith(DATA_SUFFIXES) and p not in fixtures
        ]
        """Those of production, which are read only for a protocol that has documents."""

    @memoized(None)
    def document(self, path: str) -> Source | None:
        with suppress(UnreadableError):
            return Source(path, self._files.readers[self.whole(path)]())
        return None

    @cached_property
    def name(self) -> str:
        return min(self.manifest.declared.names, default=self.project.name)

    @cached_property
    def key(self) -> str:
        """Its name as a requirement has it."""
        return canonicalize_name(self.name)

    @cached_property
    def required(self) -> set[str]:
        declared = self.manifest.declared
        return {each.name for each in declared.dependencies}.difference(declared.names)

    @cached_property
    def imports(self) -> Imports:
        return Imports({*self.sources, *self.links}, self.tests, self.required)

    def whole(self, path: str) -> str:
        """The path from the root of the set of files."""
        return joined(self.project.folder, path)

    def _read(self, is_wanted: Callable[[str], bool]) -> dict[str, Source]:
        sources = map(self._source, filter(is_wanted, self._paths))
        return {each.path: each for each in sources if each}

    def _source(self, path: str) -> Source | None:
        """A requirements file may include one of another project."""
        whole = self.whole(path)
        read = self._files.readers.get(self._files.links.get(whole, whole))
        try:
            return Source(path, read()) if read else None
        except UnreadableError as problem:
            self.problems[path] = problem
            return None
