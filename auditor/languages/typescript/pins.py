"""The test that holds each of a package's constants to its released value."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from auditor.base.source import Source
from auditor.base.words import inert, quoted, words_of
from auditor.languages.frontend import Member
from auditor.languages.typescript.runners import Habits, is_common_js
from auditor.languages.typescript.specifiers import without_suffix
from auditor.syntax import ir
from auditor.syntax.language import Pin
from auditor.syntax.navigation import ancestry, enclosing, path_of

_HEADER = """\
// Holds this project's wire values to {name}.
// Each expected value is typed in on purpose: never import it from the code under test.
// It is written for {runner}. Save it as {path}, where its imports lead to the code.
"""
_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*", re.ASCII)
_PUBLIC_STATIC = re.compile(r"(?:public\s+)?static\s+(?:override\s+)?(?:readonly\s+)?")
_EXPORTING = re.compile(r"export\s+(?:const|let|var|enum|class|namespace)?\s*\Z")
_MAP = re.compile(r"new\s+Map\b")
_PART_OF_ADDRESS = re.compile(r"[#?%\\]")


class _Claim(Struct, frozen=True):
    subject: str
    value: int | str
    is_member: bool = False

    def written(self, *, has_expect: bool) -> str:
        subject, value = self.subject, quoted(self.value)
        if not self.is_member:
            form = "expect({}).toBe({})" if has_expect else "assert.equal({}, {})"
            return form.format(subject, value)
        if has_expect:
            return f"expect(Array.from({subject})).toContain({value})"
        # As texts, since a list of literal types would not compile with a value that it lacks.
        return f"assert.ok(Array.from({subject}, String).includes({quoted(str(self.value))}))"


def assertion(pin: Pin, source: Source) -> str:
    return _claim(pin, source, _definitions(pin)[0].name).written(has_expect=True)


def pin_module(pins: Iterable[Pin], project: Member, title: str) -> tuple[str, list[str]]:
    """The test's text, and a remark on whatever had to be left out."""
    kept, left_out = [], []
    for pin in sorted(pins, key=lambda each: (path_of(each.node), each.node.start)):
        source = project.sources[path_of(pin.node)]
        if obstacle := _obstacle(pin, source):
            left_out.append(f"{pin.constant.name} is left out: {obstacle}")
        else:
            kept.append((pin, source))
    names = _module_names(source for _, source in kept)
    habits = Habits(project, list(names))
    runner, tests = habits.runner, defaultdict[str, list[str]](list)
    for pin, source in kept:
        own = ".".join(each.name for each in _definitions(pin))
        exported = _exported_as(pin)
        is_whole = exported == "default" and is_common_js(source)
        claim = _claim(pin, source, names[source] + ("" if is_whole else _member(exported)))
        lines = tests[f"{own} in {source.path}"]
        lines += [f"// {inert(pin.source)}"] * (not lines)
        lines.append(f"{claim.written(has_expect=runner.has_expect)};")
    header = _HEADER.format(name=inert(title), runner=runner.name, path=inert(habits.path))
    bodies = {name: "".join(f"  {each}\n" for each in lines) for name, lines in tests.items()}
    blocks = (f"\n{runner.test}({quoted(k)}, () => {{\n{body}}});\n" for k, body in bodies.items())
    return f"{header}\n{_imports(names, habits)}{''.join(blocks)}".rstrip() + "\n", left_out


def _imports(names: dict[Source, str], habits: Habits) -> str:
    """An ES module gets all that CommonJS exports only as the default."""
    own = {
        habits.specifier(source.path): name if is_common_js(source) else f"* as {name}"
        for source, name in names.items()
    }
    form = "import {} from {};\n" if habits.is_module else "const {} = require({});\n"
    taken = habits.runner.imports | own if own else {}
    return "".join(form.format(what, quoted(module)) for module, what in taken.items())


def _module_names(sources: Iterable[Source]) -> dict[Source, str]:
    """None is a keyword, or one of the runner's."""
    names: dict[Source, str] = {}
    for source in dict.fromkeys(sources):
        words = words_of(without_suffix(posixpath.basename(source.path)))
        first, *others = [*(each for each in words if each.isalpha()), "module"]
        name = first + "".join(map(str.capitalize, others)) if others else "ownModule"
        names[source] = f"{name}{len(names) + 1}" if name in names.values() else name
    return names


def _claim(pin: Pin, source: Source, subject: str) -> _Claim:
    """`subject` is the outermost definition, as the test names it."""
    subject += "".join(_member(each.name) for each in _definitions(pin)[1:])
    for child, holder in reversed(_holders(pin)):
        if isinstance(holder, ir.Items):
            return _Claim(subject, pin.value, is_member=True)
        if not isinstance(holder, ir.Entry) or not holder.parent:
            continue
        is_map = _MAP.match(source.text, holder.parent.start)
        if child is holder.value and holder.name:
            subject += f".get({quoted(holder.name)})" if is_map else _member(holder.name)
        elif is_map:
            part = "keys" if child is holder.key else "values"
            return _Claim(f"{subject}.{part}()", pin.value, is_member=True)
        elif child is holder.key:
            return _Claim(f"Object.keys({subject})", str(pin.value), is_member=True)
        else:
            return _Claim(f"Object.values({subject})", pin.value, is_member=True)
    return _Claim(subject, pin.value)


def _member(name: str) -> str:
    return f".{name}" if _IDENTIFIER.fullmatch(name) else f"[{quoted(name)}]"


def _obstacle(pin: Pin, source: Source) -> str:
    if not _exported_as(pin) or not all(_is_public(e, source) for e in _definitions(pin)[1:]):
        return f"{source.path} does not export it"
    if _PART_OF_ADDRESS.search(source.path):
        return f"{source.path} cannot be imported"
    holders = [holder for _, holder in _holders(pin)]
    is_computed = not all(isinstance(each, ir.Items | ir.Record | ir.Entry) for each in holders)
    is_buried = any(not (isinstance(e, ir.Record) or ir.name_of(e)) for e in holders[1:])
    return "its value is computed, or lies within a list's member" * (is_computed or is_buried)


def _exported_as(pin: Pin) -> str:
    file, outermost = enclosing(pin.constant, ir.File), _definitions(pin)[0]
    assert file
    variable = getattr(getattr(outermost, "target", outermost), "variable", 0)
    return next((name for name in file.exported if file.members.get(name) == variable), "")


def _is_public(member: ir.Bind | ir.Class, source: Source) -> bool:
    """Of an enum, a class or a namespace."""
    if getattr(member.parent, "is_enum", False):
        return True
    start, name_start = member.start, getattr(member, "target", member).start
    is_static = _PUBLIC_STATIC.fullmatch(source.text, start, name_start)
    is_exported = _EXPORTING.search(source.text[max(start - 40, 0) : start])
    return bool(is_static or is_exported) and source.text[name_start] not in "#["


def _definitions(pin: Pin) -> list[ir.Bind | ir.Class]:
    """The constant and the classes around it, outermost first."""
    around = [each for _, each in ancestry(pin.constant) if isinstance(each, ir.Class)]
    return [*reversed(around), pin.constant]


def _holders(pin: Pin) -> list[tuple[ir.Syntax, ir.Syntax]]:
    """All between the value and its constant, innermost first, each after its own part."""
    pairs = list(ancestry(pin.node))
    return pairs[: [holder for _, holder in pairs].index(pin.constant)]
