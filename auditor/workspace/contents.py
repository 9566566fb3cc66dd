"""A project's own files, each known as test or production before any is parsed."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial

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
        self.copies = front_end.copies(kept, self._peek)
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
        return self._source(path, self._files.readers[self.whole(path)])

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

    @property
    def outline(self) -> tuple[object, ...]:
        """What its settings and its code make of it, as far as another project can tell."""
        paths = (self._paths, self.links, self.sources, self.tests)
        return self.folder, self.name, *map(sorted, (*paths, self.required))

    def whole(self, path: str) -> str:
        """The path from the root of the set of files."""
        return joined(self.project.folder, path)

    def _read(self, is_wanted: Callable[[str], bool]) -> dict[str, Source]:
        readers = self._files.readers
        sources = (self._source(p, readers[self.whole(p)]) for p in self._paths if is_wanted(p))
        return {each.path: each for each in sources if each}

    def _peek(self, path: str) -> bytes:
        """The file is not noted as consulted, since what follows from it shows in the outline."""
        try:
            return self._files.readers.get(self.whole(path), bytes)()
        except UnreadableError:
            return b""

    def _consult(self, path: str) -> Source | None:
        """A requirements file may include one of another project."""
        files, whole = self._files, self.whole(path)
        real = files.links.get(whole, whole)
        return self._source(path, partial(files.consult, real)) if real in files.readers else None

    def _source(self, path: str, read: Callable[[], bytes]) -> Source | None:
        try:
            return source_of(path, read())
        except UnreadableError as problem:
            self.problems[path] = problem
            return None
