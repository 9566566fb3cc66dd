"""Which of a package's files are tests, and which a build made from others."""

import posixpath
import re
from collections.abc import Collection

from auditor.base.source import folders, is_minified, is_named_for_tests
from auditor.languages.frontend import Read
from auditor.languages.typescript.source import SUFFIXES
from auditor.languages.typescript.specifiers import without_suffix

OUTPUT_FOLDERS = ("dist", "build", "out", "_esm", "_cjs", "_types")

_TEST_NAME = re.compile(r"(?:.*[._-](?:test|spec|e2e|bench|stories)|test)\.[cm]?[jt]sx?")
_TEST_FOLDERS = ("__mocks__", "__fixtures__", "e2e")
_ASIDE = ("bin", "scripts", "examples", "example", "templates", "docs")
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
_TYPED = (".ts", ".tsx", ".mts", ".cts")
_MODULE_KINDS = {"cjs": "esm", "_cjs": "_esm", "commonjs": "esm", "umd": "esm"}


def is_test(path: str) -> bool:
    *above, name = path.split("/")
    is_among_tests = any(is_named_for_tests(each) or each in _TEST_FOLDERS for each in above)
    return is_among_tests or bool(_TEST_NAME.fullmatch(name))


def is_declaration(path: str) -> bool:
    return path.endswith(_DECLARATIONS)


def copies(paths: Collection[str], read: Read) -> set[str]:
    """Of twins, the source counts, and else the ES module.

    A minified file counts only in a package that has nothing else, or in its build output.
    """
    scripts = {each for each in paths if each.endswith(SUFFIXES)}
    found = {each for each in scripts if is_declaration(each) or "node_modules" in each.split("/")}
    code = scripts - found
    built = {each for each in code if _is_built(each, code)}
    if any(map(_is_written_source, code - built)):
        found |= built
    found |= _twins(code - found, built)
    loose = code - found - built
    minified = {each for each in loose if not each.endswith(_TYPED) and is_minified(read(each))}
    is_all_there_is = "package.json" in paths and not any(map(_is_product, code - found - minified))
    return found if is_all_there_is else found | minified


def _is_product(path: str) -> bool:
    return not is_test(path) and path.partition("/")[0] not in _ASIDE


def _is_built(path: str, code: Collection[str]) -> bool:
    top = path.partition("/")[0]
    is_compiled = top == "lib" and not path.endswith(_TYPED) and _has_source(path, code)
    return top in OUTPUT_FOLDERS or is_compiled


def _has_source(path: str, code: Collection[str]) -> bool:
    stem = without_suffix("src/" + re.sub(r"^lib/(?:(?:esm|cjs)/)?", "", path))
    return any(stem + each in code for each in SUFFIXES)


def _is_written_source(path: str) -> bool:
    """A launcher, a build script or an example may ship beside the build output alone."""
    top, _, rest = path.partition("/")
    is_own = top == "src" or (
        path.endswith(_TYPED) and top not in _ASIDE and ".config." not in path
    )
    return is_own and not is_test(path) and (bool(rest) or top.startswith(("index", "main", "mod")))


def _twins(code: set[str], built: set[str]) -> set[str]:
    above = {folder for each in code for folder in folders(each)}
    with_modules = {posixpath.dirname(each) for each in built if each.endswith((".mjs", ".js"))}
    found = set()
    for path in (each for each in code if not each.endswith(_TYPED)):
        stem = without_suffix(path)
        better = (
            *_TYPED,
            *[".mjs"] * (not path.endswith(".mjs")),
            *[".js"] * path.endswith(".cjs"),
        )
        is_twin = any(stem + each in code for each in better)
        is_twin |= stem.endswith(".min") and path.replace(".min.", ".") in code
        is_twin |= (
            path in built and path.endswith(".cjs") and posixpath.dirname(path) in with_modules
        )
        for parent, name in map(posixpath.split, folders(path)):
            is_twin |= posixpath.join(parent, _MODULE_KINDS.get(name, "/")) in above
        if is_twin:
            found.add(path)
    return found
