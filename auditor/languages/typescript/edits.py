"""The text edits for an intended change. There are none where the spelling is not the plain one."""

import re

from auditor.base.finding import Edit
from auditor.base.source import Source
from auditor.base.words import quoted
from auditor.languages.edits import renamed, renumbered, respelled
from auditor.syntax import ir
from auditor.syntax.language import Change
from auditor.syntax.navigation import enclosing, find, scope_of, walk

_NEARBY = 200
_EQUALITY = re.compile(r"[^=!]*[=!]==?[\s(]*")
_LIST_START = re.compile(r"(new\s+Set\s*(<[^()]*>)?\s*\(\s*)?\[\s*")
_OPENS_VALUE = re.compile(r"(?:[(,]|\breturn|=>|[\w\s]=)\s*\Z")
_CLOSES_VALUE = re.compile(r"\s*(?:[),;}]|\?(?![?.])|\Z)")
_IN_BRACES = re.compile(r"(?:\s+as\s|\s*[:,}])")
_CLAUSE = re.compile(r"\b(import|export|const|let|var)\b[^{};]*\{[^{}]*\Z")


def spell(change: Change, source: Source) -> list[Edit]:
    node, old, new = change.node, str(change.old), str(change.new)
    match change.kind:
        case "accept too":
            return _widened(node, new, source)
        case "rename" | "alias" if isinstance(node, ir.Import | ir.Name):
            return _reimported(node, old, new, source, keeps_name=change.kind == "alias")
        case "rename":
            return renamed(node, old, new, source) if _is_after_dot(node, source) else []
        case "replace" if isinstance(change.new, int):
            is_big = source.text[node.end - 1 : node.end] == "n"
            return [] if is_big else renumbered(node, change.new, source)
        case "replace" if source.text[node.start : node.end] == old:
            return _rekeyed(node, old, new, source)
        case "replace":
            return respelled(node, old, new, source)
    return []


def _before(node: ir.Syntax, source: Source) -> str:
    return source.text[max(node.start - _NEARBY, 0) : node.start]


def _is_after_dot(read: ir.Syntax, source: Source) -> bool:
    """In a pattern, the name of a member is that of a variable too."""
    return isinstance(read, ir.Get) and _before(read.key, source).rstrip().endswith(".")


def _rekeyed(key: ir.Syntax, old: str, new: str, source: Source) -> list[Edit]:
    """Of a key that has no quotes, and may need them now."""
    entry, written = key.parent, new if new.isidentifier() else quoted(new)
    if isinstance(entry, ir.Entry) and entry.key is key:
        is_shorthand = entry.value.start == key.start and isinstance(entry.value, ir.Name)
        return [Edit(source.path, key.start, key.end, written + f": {old}" * is_shorthand)]
    is_plain = entry and written == new and _is_after_dot(entry, source)
    return [Edit(source.path, key.start, key.end, new)] if is_plain else []


def _reimported(
    node: ir.Import | ir.Name, old: str, new: str, source: Source, *, keeps_name: bool
) -> list[Edit]:
    """Where a use cannot be renamed, the import keeps the old name, and all give that one edit."""
    file = enclosing(node, ir.File)
    assert file
    imports = (each for each in find(ir.Import, file) if each.variable == node.variable)
    if not (imported := next(imports, None)):
        return []
    clause = _CLAUSE.search(source.text[max(imported.start - 20 * _NEARBY, 0) : imported.start])
    if not clause or not _IN_BRACES.match(source.text, imported.start + len(old)):
        return []
    is_passed_on = clause[1] == "export"
    if imported.name == old and (keeps_name or is_passed_on or _is_tied(imported, file, source)):
        link = " as " if clause[1] in ("import", "export") else ": "
        return renamed(imported, old, f"{new}{link}{old}", source)
    return renamed(node, old, new, source)


def _is_tied(imported: ir.Import, file: ir.File, source: Source) -> bool:
    """Whether its name is also a key, or stands where the tree has nothing, as in a type."""
    readers = [each for each in find(ir.Name, file) if each.variable == imported.variable]
    keys = {each.parent.start for each in readers if isinstance(each.parent, ir.Entry)}
    plain = {each.start for each in readers} - keys
    written = re.finditer(rf"(?<![\w$]){re.escape(imported.name)}(?![\w$])", source.text)
    return not {each.start() for each in written} <= {imported.start, *plain}


def _widened(old: ir.Syntax, code: str, source: Source) -> list[Edit]:
    """Makes a test against the operand `old` accept `code` as well."""
    test = old.parent
    if not isinstance(test, ir.Compare) or len(test.operands) != 2:
        return []
    left, right = test.operands
    if isinstance(old, ir.Items):
        first = old.items[0]
        is_listed = old is right and test.relations[0] in ("in", "not in")
        is_plain = is_listed and _LIST_START.fullmatch(source.text, old.start, first.start)
        return [Edit(source.path, first.start, first.start, f"{code}, ")] if is_plain else []
    if test.relations[0] not in ("==", "!="):
        return []
    if left.start == left.end:
        return _with_label(old, left, code, source)
    is_plain = _EQUALITY.fullmatch(source.text, left.end, right.start)
    return _doubled(test, old, code, source) if is_plain else []


def _with_label(old: ir.Syntax, subject: ir.Syntax, code: str, source: Source) -> list[Edit]:
    """Not where the `switch` has a case for the code, which this one might take over."""
    if not isinstance(subject, ir.Name) or not re.search(r"\bcase\s*\Z", _before(old, source)):
        return []
    reads = (each for each in find(ir.Name, scope_of(old)) if each.variable == subject.variable)
    labels = (each.parent.operands[1] for each in reads if isinstance(each.parent, ir.Compare))
    if any(str(getattr(each, "value", "")) == code for each in labels):
        return []
    return [Edit(source.path, old.start, old.start, f"{code}: case ")]


def _doubled(test: ir.Compare, old: ir.Syntax, code: str, source: Source) -> list[Edit]:
    """A second comparison, since `includes` on a list of numbers does not take every type."""
    text, path = source.text, source.path
    again = text[test.start : old.start] + code + text[old.end : test.end]
    has_effect = any(isinstance(each, ir.Call | ir.Bind | ir.Exit) for each in walk(test))
    if has_effect or "\n" in again:
        return []
    both = f"{again} {'||' if test.relations[0] == '==' else '&&'} "
    if _OPENS_VALUE.search(_before(test, source)) and _CLOSES_VALUE.match(text, test.end):
        return [Edit(path, test.start, test.start, both)]
    return [Edit(path, test.start, test.start, f"({both}"), Edit(path, test.end, test.end, ")")]
