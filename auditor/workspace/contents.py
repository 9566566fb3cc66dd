"""A project's own files, each known as test or production before any is parsed."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property

from auditor.base.errors import UnreadableError
from auditor.base.memo import memoized
from auditor.base.source import Source, joined, seen_from
from auditor.languages.sources import source_of
from auditor.workspace.discovery.files import FileSet, is_data, unread_language
from auditor.workspace.projects import Project


class Contents:
    """Paths count from the project's folder."""

    def __init__(self, project: Project, files: FileSet) -> None:
        self.project, self.folder, self._files = project, project.folder, files
        front_end = project.front_end
        everything = (seen_from(project.folder, each) for each in project.paths)
        kept = [each for each in everything if not project.excluded.verdict(each)]
        self.copies = front_end.copies(kept, lambda path: files.read(self.whole(path)))
        self.links = [each for each in kept if self.whole(each) in files.links]
        self._paths = sorted(set(kept).difference(self.links, self.copies))
        self.code_paths = [path for path in self._paths if path.endswith(front_end.suffixes)]
        self.code_files = len(self.code_paths)
        self.unread_languages = Counter(filter(None, map(unread_language, self._paths)))
        self.problems: dict[str, UnreadableError] = {}
        code = self._read(lambda path: path.endswith((*front_end.suffixes, "/")))
        is_built = project.is_installed or files.is_wheel
        self.manifest, is_laid_out_as_test = front_end.read_project(
            kept, self._consult, code, is_built
        )

        def is_test(path: str) -> bool:
            verdict = project.tests.verdict(path)
            return is_laid_out_as_test(path) if verdict is None else verdict

        fixtures = self._read(lambda path: is_data(path) and is_test(path))
        self.sources = dict(sorted((code | fixtures).items()))
        self.tests = frozenset(filter(is_test, self.sources))
        self.data_files = [p for p in self._paths if is_data(p) and p not in fixtures]
        """Those of production, which are read only for a protocol that has documents."""

    @memoized(None)
    def document(self, path: str) -> Source | None:
        try:
            return Source(path, self._files.readers[self.whole(path)]())
        except UnreadableError as problem:
            self.problems[path] = problem
            return None

    @cached_property
    def name(self) -> str:
        return min(self.manifest.declared.names, default=self.project.name)

    @cached_property
    def key(self) -> str:
        """Its name as a requirement has it."""
        return self.project.front_end.package_key(self.name)

    @cached_property
    def required(self) -> set[str]:
        declared = self.manifest.declared
        return {each.name for each in declared.dependencies}.difference(declared.names)

    def whole(self, path: str) -> str:
        """The path from the root of the set of files."""
        return joined(self.project.folder, path)

    def _read(self, is_wanted: Callable[[str], bool]) -> dict[str, Source]:
        sources = map(self._source, filter(is_wanted, self._paths))
        return {each.path: each for each in sources if each}

    def _consult(self, path: str) -> Source | None:
        """A requirements file may include one of another project."""
        self._files.consulted.add(self._files.links.get(self.whole(path), self.whole(path)))
        return self._source(path)

    def _source(self, path: str) -> Source | None:
        whole = self.whole(path)
        read = self._files.readers.get(self._files.links.get(whole, whole))
        try:
            return source_of(path, read()) if read else None
        except UnreadableError as problem:
            self.problems[path] = problem
            return None
