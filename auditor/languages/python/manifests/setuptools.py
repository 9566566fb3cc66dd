"""`setup.cfg`, the literal lists of a `setup.py`, and the metadata of a built package."""

import ast
import posixpath
import re
import warnings

from auditor.base.dependencies import Need
from auditor.base.errors import UnreadableError
from auditor.base.source import Source
from auditor.languages.python.manifests.declarations import (
    PYTEST_KEYS,
    Declarations,
    beside,
    need_of_extra,
)

_EXTRAS_SECTION = "options.extras_require"
_EXTRA = re.compile(r"""(?:\band\s+)?\bextra\s*==\s*["']([^"']*)["']""")


def read_ini(source: Source, declared: Declarations) -> None:
    import configparser  # few projects have such a file

    ini = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes="#")
    try:
        ini.read_string(source.text)
    except configparser.Error as error:
        raise UnreadableError("it is not a valid configuration file") from error
    for section in ("pytest", "tool:pytest"):
        declared.add_pytest(source, *(ini.get(section, key, fallback="") for key in PYTEST_KEYS))
    extras = ini.items(_EXTRAS_SECTION) if ini.has_section(_EXTRAS_SECTION) else []
    home = posixpath.dirname(source.path)
    for extra, lines in (
        ("", ini.get("options", "install_requires", fallback="")),
        *extras,
    ):
        need = need_of_extra(extra) if extra else Need.REQUIRED
        if lines.startswith("file:"):
            paths = lines.removeprefix("file:").replace(",", " ").split()
            declared.included |= {beside(source, each): (need, extra, home) for each in paths}
        for text in lines.splitlines():
            declared.require(text.strip(), source, need, group=extra)
    declared.published.update([home] * ini.has_section("options"))


def read_script(source: Source, declared: Declarations) -> None:
    """It is parsed and never run, so a list that it computes is not seen."""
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
    for option in (each for each in ast.walk(tree) if isinstance(each, ast.keyword)):
        value = assigned.get(getattr(option.value, "id", ""), option.value)
        lists = [("", value)] if option.arg == "install_requires" else []
        if option.arg == "extras_require" and isinstance(value, ast.Dict):
            lists = [
                (str(getattr(k, "value", "")), v)
                for k, v in zip(value.keys, value.values, strict=True)
            ]
        for extra, texts in lists:
            for text in _texts(texts, assigned):
                declared.require(
                    text, source, need_of_extra(extra) if extra else Need.REQUIRED, group=extra
                )
            declared.published.add(posixpath.dirname(source.path))


def _texts(node: ast.expr, assigned: dict[str, ast.expr]) -> list[str]:
    match node:
        case ast.Constant(value=str(text)):
            return [line.strip() for line in text.splitlines()]
        case ast.Name(id=name) if name in assigned:
            return _texts(assigned[name], {k: v for k, v in assigned.items() if k != name})
        case ast.List() | ast.Tuple() | ast.Starred() | ast.BinOp(op=ast.Add()):
            parts = (each for each in ast.iter_child_nodes(node) if isinstance(each, ast.expr))
            return [text for each in parts for text in _texts(each, assigned)]
    return []


def read_metadata(source: Source, declared: Declarations) -> None:
    """It repeats what the author wrote, so it counts only where that could not be read."""
    from email.parser import HeaderParser  # only a built package has such a file

    headers, home = HeaderParser().parsestr(source.text), posixpath.dirname(source.path)
    home = posixpath.dirname(home) if home.endswith("-info") else home
    declared.names.update(headers.get_all("Name", ()))
    declared.published.add(home)
    stated = (each for each in declared.dependencies if each.home == home)
    if any(each.need is Need.REQUIRED for each in stated) or declared.included:
        return
    known = {each.name for each in declared.dependencies}
    for text in headers.get_all("Requires-Dist", ()):
        extra = found[1] if (found := _EXTRA.search(text)) else ""
        if not extra or re.split(r"[^\w.-]", text)[0] not in known:
            need = need_of_extra(extra) if extra else Need.REQUIRED
            start = max(source.text.find(f": {text}\n") + 2, 0)
            declared.require(text, source, need, group=extra, home=home, start=start)
