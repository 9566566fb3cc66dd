"""`setup.cfg`, the literal lists of a `setup.py`, and the metadata of a built package."""

import ast
import posixpath
import re
import warnings
from collections.abc import Iterator

from msgspec import structs
from packaging.utils import canonicalize_name

from auditor.base.dependencies import Need
from auditor.base.errors import UnreadableError
from auditor.base.source import Source, folders
from auditor.languages.python.manifests.declarations import (
    PRIVATE,
    PYTEST_KEYS,
    Declarations,
    key_span,
    need_of_extra,
    offset_of,
)

_EXTRAS_SECTION = "options.extras_require"
_EXTRA = re.compile(r"""\bextra\s*==\s*["']([^"']*)["']""")
_RANGED = re.compile(r"[\w.-]+\s*(\[.*\])?\s*[<>=!~]=?\s*\d")
_WIDE_GAP = re.compile(r"([^\S\n]{100})[^\S\n]+")
"""The time that configparser takes over a gap in a line grows with the square of its width."""
_KEYWORDS = {"install_requires": "", "tests_require": "tests", "setup_requires": "dev"}
"""Each with the extra that it amounts to."""


def read_ini(source: Source, declared: Declarations) -> None:
    import configparser  # few projects have such a file

    ini = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes="#")
    try:
        ini.read_string(_WIDE_GAP.sub(r"\1", source.text))
    except configparser.Error as error:
        line = getattr(error, "lineno", 0) or getattr(error, "errors", [(1,)])[0][0]
        raise UnreadableError(
            "it has a line that is no `key = value` in a section", line
        ) from error
    for section in ("pytest", "tool:pytest"):
        declared.add_pytest(source, *(ini.get(section, key, fallback="") for key in PYTEST_KEYS))
    extras = ini.options(_EXTRAS_SECTION) if ini.has_section(_EXTRAS_SECTION) else []
    for section, key, extra in (
        ("options", "install_requires", ""),
        ("options", "install-requires", ""),
        *((_EXTRAS_SECTION, each, each) for each in extras),
    ):
        value = ini.get(section, key, fallback="")
        if value.lstrip().startswith("file:"):
            for path in value.partition(":")[2].replace(",", " ").split():
                declared.include(source, path, extra)
            continue
        after = key_span(source, (section, key))[1]
        for text in filter(None, value.split("\n" if "\n" in value else ";")):
            start = offset_of(text, source, after)
            declared.require(text, source, need_of_extra(extra), start=start, group=extra)
    if ini.has_section("options"):
        declared.built.add(posixpath.dirname(source.path))
    if PRIVATE in ini.get("metadata", "classifiers", fallback=""):
        declared.private.add(posixpath.dirname(source.path))


def read_script(source: Source, declared: Declarations) -> None:
    """It is parsed and never run, so a range outside its literal lists is a problem."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(source.text if b"require" in source.data else "")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise UnreadableError("it has a syntax error", getattr(error, "lineno", 1) or 1) from error
    assigned = {
        target.id: each.value
        for each in tree.body
        if isinstance(each, ast.Assign | ast.AnnAssign) and each.value
        for target in getattr(each, "targets", None) or [getattr(each, "target", None)]
        if isinstance(target, ast.Name)
    }
    unread = {
        each: each.value
        for each in ast.walk(tree)
        if isinstance(each, ast.Constant) and isinstance(each.value, str)
    }
    if not (lists := list(_lists(tree, assigned))):
        return
    is_private = any(each.startswith(PRIVATE) for each in unread.values())
    (declared.private if is_private else declared.built).add(posixpath.dirname(source.path))
    for key, value in lists:
        extra, _, marker = key.partition(":")
        for literal in _literals(value, assigned):
            unread.pop(literal, None)
            for text, start in _lines(literal, source):
                need = need_of_extra(extra)
                declared.require(text, source, need, start=start, group=extra, marker=marker)
    strays = Declarations()
    for text, start in (line for literal in unread for line in _lines(literal, source)):
        if _RANGED.match(text):
            strays.require(text, source, Need.REQUIRED, start=start)
    declared.dependencies += (
        structs.replace(
            each, versions=None, problem=f"only running it shows if `{each.text}` holds"
        )
        for each in strays.dependencies
        if not each.problem
    )


def _lists(tree: ast.Module, assigned: dict[str, ast.expr]) -> Iterator[tuple[str, ast.expr]]:
    """Each list of requirements, after its extra."""
    for key, value in (pair for node in ast.walk(tree) for pair in _items(node)):
        if key in _KEYWORDS:
            yield _KEYWORDS[key], value
        elif key == "extras_require":
            yield from _items(assigned.get(getattr(value, "id", ""), value))


def _items(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(node, ast.Call):
        yield from ((each.arg, each.value) for each in node.keywords if each.arg)
    elif isinstance(node, ast.Dict):
        for key, value in zip(node.keys, node.values, strict=True):
            if isinstance(key, ast.Constant) and isinstance(key.value, str):
                yield key.value, value


def _literals(value: ast.expr, assigned: dict[str, ast.expr]) -> Iterator[ast.Constant]:
    pending: list[ast.AST] = [value]
    unseen = dict(assigned)
    while pending:
        match node := pending.pop():
            case ast.Constant(value=str()):
                yield node
            case ast.Name(id=name) if name in unseen:
                pending.append(unseen.pop(name))
            case ast.List() | ast.Tuple() | ast.Starred() | ast.BinOp(op=ast.Add()):
                pending += reversed(list(ast.iter_child_nodes(node)))


def _lines(literal: ast.Constant, source: Source) -> Iterator[tuple[str, int]]:
    """The lines of a string, without comments, each with its offset."""
    after = sum(len(line) + 1 for line in source.lines[: literal.lineno - 1])
    for line in str(literal.value).splitlines():
        if text := re.sub(r"(?<!\S)#.*", "", line).strip():
            yield text, max(source.text.find(text, after), after)


def read_metadata(source: Source, declared: Declarations) -> None:
    """It repeats what the author wrote, so it counts only where that could not be read."""
    from email.parser import HeaderParser  # only a built package has such a file

    headers, home = HeaderParser().parsestr(source.text.lstrip()), _home(source.path, declared)
    texts = headers.get_all("Requires-Dist", [])
    if not texts and (stray := re.search(r"(?im)^[ \t]*Requires-Dist[ \t]*:", source.text)):
        declared.complain(source, "its headers end before `Requires-Dist`", stray.start())
    declared.names.update(each.strip() for each in headers.get_all("Name", ()))
    if "Name" in headers:
        declared.built.add(home)
    stated = [d for d in declared.dependencies if d.home == home and d.versions is not None]
    if any(each.need is Need.REQUIRED for each in stated):
        return
    known = {each.name for each in stated if each.is_optional}
    for text in texts:
        extra = found[1] if (found := _EXTRA.search(text)) else ""
        if not extra or canonicalize_name(re.split(r"[^\w.-]", text)[0]) not in known:
            line = re.search(rf"(?im)^Requires-Dist:\s*({re.escape(text)})$", source.text)
            start, need = line.start(1) if line else 0, need_of_extra(extra)
            text = " ".join(text.split())
            declared.require(text, source, need, start=start, group=extra, home=home)


def _home(path: str, declared: Declarations) -> str:
    """An `.egg-info` lies beside the packages, which may be below the project's own folder."""
    folder = posixpath.dirname(path)
    if folder.endswith(".egg-info"):
        projects = declared.built | declared.private | {d.home for d in declared.dependencies}
        above = (each for each in (*folders(folder), "") if each in projects)
        return next(above, posixpath.dirname(folder))
    return posixpath.dirname(folder) if folder.endswith("-info") else folder
