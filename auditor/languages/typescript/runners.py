"""How a project writes its tests: for which runner, where, and with which kind of import."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from auditor.base.source import Source
from auditor.languages.frontend import Member
from auditor.languages.typescript.manifests.documents import read_object
from auditor.languages.typescript.source import ScriptSource
from auditor.languages.typescript.specifiers import without_suffix

_TYPED = (".ts", ".tsx", ".mts", ".cts")
_COMPILED = {".ts": ".js", ".tsx": ".js", ".mts": ".mjs", ".cts": ".cjs"}
_TEST_NAME = re.compile(r".*([._](?:test|spec))\.[cm]?[jt]sx?")
_MODULE_SYNTAX = re.compile(rb"(?m)(?:^|[;}])[ \t]*export[\s{*]")


class Runner(Struct, frozen=True):
    name: str
    imports: dict[str, str]
    """For each module, what is taken from it."""
    test: str = "test"
    has_expect: bool = True
    suffix: str = ".ts"
    """What an import of a TypeScript file ends in, where the project shows no habit."""
    needs_modules: bool = False


_ASSERT = {"node:assert/strict": "assert"}
_NODE = Runner("node:test", _ASSERT | {"node:test": "{ test }"}, has_expect=False)
_DENO = Runner("Deno", _ASSERT, "Deno.test", has_expect=False, needs_modules=True)
_BY_PACKAGE = {
    "vitest": Runner("vitest", {"vitest": "{ expect, test }"}, suffix=".js", needs_modules=True),
    "@jest/globals": Runner("jest", {"@jest/globals": "{ expect, test }"}, suffix=""),
    "node:test": _NODE,
    "jest": Runner("jest", {}, suffix=""),
}


class Habits:
    def __init__(self, project: Member, subjects: Sequence[Source]) -> None:
        """`subjects` are the files that the new test imports."""
        self._project = project
        self._scripts = [s for s in project.sources.values() if isinstance(s, ScriptSource)]
        self._tests = [each for each in self._scripts if each.path in project.tests]
        self.runner = self._runner()
        self._is_typed = any(each.path.endswith(_TYPED) for each in subjects)
        self.is_module = self.runner.needs_modules or not all(map(is_common_js, subjects))

    @property
    def path(self) -> str:
        """Beside the outermost test, and named like it, so that the runner finds it."""
        found = filter(None, (_TEST_NAME.fullmatch(each.path) for each in self._tests))
        like = min(found, key=lambda each: (each[0].count("/"), each[0]), default=None)
        folder, mark = (posixpath.dirname(like[0]), like[1]) if like else ("test", ".test")
        return posixpath.join(folder, f"wire-values{mark}{self._own_suffix()}")

    def specifier(self, path: str) -> str:
        """By which that test imports the file."""
        stem, suffix = posixpath.splitext(path)
        if suffix in _TYPED and (habit := self._import_suffix()) != ".ts":
            suffix = _COMPILED[suffix] if habit or suffix in (".mts", ".cts") else ""
        relative = posixpath.relpath(f"/{stem}{suffix}", f"/{posixpath.dirname(self.path)}")
        return relative if relative.startswith("../") else f"./{relative}"

    def _runner(self) -> Runner:
        """What its tests import tells best, since a workspace may declare the runner above."""
        imported = {name for each in self._tests for name in each.specifiers}
        for known in (imported, self._project.required):
            if name := next((each for each in _BY_PACKAGE if each in known), None):
                return _BY_PACKAGE[name]
        has_deno = any(each.startswith("deno.json") for each in self._project.manifest.files)
        return _DENO if has_deno or any(b"Deno.test" in s.data for s in self._tests) else _NODE

    def _own_suffix(self) -> str:
        if self._is_typed:
            return ".ts"
        manifest = self._project.manifest.files.get("package.json")
        has_modules = bool(manifest and read_object(manifest.data).get("type") == "module")
        is_transformed = self.is_module and self.runner.name == "jest"
        if has_modules == self.is_module or is_transformed:
            return ".js"
        return ".mjs" if self.is_module else ".cjs"

    def _import_suffix(self) -> str:
        """The tests' habit, or else that of all the code."""
        for scripts in (self._tests, self._scripts):
            typed = (each for each in scripts if each.path.endswith(_TYPED))
            written = (name for each in typed for name in sorted(each.specifiers))
            relative = (name for name in written if name[0] == "." and not name.endswith(".json"))
            for suffix, _ in Counter(map(_suffix_kind, relative)).most_common(1):
                return suffix
        return self.runner.suffix


def is_common_js(source: Source) -> bool:
    return not source.path.endswith((*_TYPED, ".mjs")) and not _MODULE_SYNTAX.search(
        source.searchable
    )


def _suffix_kind(specifier: str) -> str:
    if specifier == without_suffix(specifier):
        return ""
    return ".ts" if specifier.endswith(_TYPED) else ".js"
