"""The pytest module that holds each of a project's constants to its released value."""

import keyword
from collections import defaultdict
from collections.abc import Iterable

from auditor.base.words import inert, quoted, snake_case
from auditor.languages.frontend import Member
from auditor.languages.python.imports import importable_name
from auditor.syntax import ir
from auditor.syntax.language import Pin
from auditor.syntax.navigation import ancestry, enclosing, path_of

_HEADER = """\
# Holds this project's wire values to {name}.
# Each right-hand side is typed in on purpose: never import it from the code under test.
"""


def assertion(pin: Pin, prefix: str = "") -> str:
    owners = _classes_around(pin.constant)
    name = prefix + ".".join([*(each.name for each in owners), pin.constant.name])
    if owners and owners[-1].is_enum:
        name += ".value"
    for child, holder in reversed(_holders(pin)):
        if not isinstance(holder, ir.Entry) or child is holder.key or not holder.name:
            within = ".values()" if child is getattr(holder, "value", None) else ""
            return f"assert {quoted(pin.value)} in {name}{within}"
        name += f"[{quoted(holder.name)}]"
    return f"assert {name} == {quoted(pin.value)}"


def pin_module(pins: Iterable[Pin], project: Member, title: str) -> tuple[str, list[str]]:
    """The module's text, and a remark on whatever had to be left out."""
    tests: dict[str, list[str]] = defaultdict(list)
    modules, left_out = set(), []
    for pin in sorted(pins, key=lambda each: (path_of(each.node), each.node.start)):
        path, name = path_of(pin.node), pin.constant.name
        dotted = importable_name(path, project.sources)
        if not _can_be_stated(pin):
            left_out.append(
                f"{name} is left out: it is private to its class, or has more than one value"
            )
        elif all(part.isidentifier() and not keyword.iskeyword(part) for part in dotted.split(".")):
            modules.add(dotted)
            lines = tests[snake_case(f"test {dotted} {name}")]
            lines += [f"# {inert(pin.source)}"] * (not lines) + [assertion(pin, f"{dotted}.")]
        else:
            left_out.append(f"{name} is left out: {path} cannot be imported")
    imports = "".join(f"import {dotted}\n" for dotted in sorted(modules))
    functions = (
        f"\n\ndef {name}():\n" + "".join(f"    {line}\n" for line in lines)
        for name, lines in tests.items()
    )
    header = _HEADER.format(name=inert(title))
    return f"{header}\n{imports}{''.join(functions)}".rstrip() + "\n", left_out


def _holders(pin: Pin) -> list[tuple[ir.Syntax, ir.Syntax]]:
    """The lists and entries between the value and its constant, innermost first."""
    return [pair for pair in ancestry(pin.node) if isinstance(pair[1], ir.Items | ir.Entry)]


def _can_be_stated(pin: Pin) -> bool:
    name = pin.constant.name
    is_mangled = name.startswith("__") and not name.endswith("__") and _classes_around(pin.constant)
    is_chosen = enclosing(pin.node, ir.Branch) or enclosing(pin.node, ir.Logic)
    is_computed = enclosing(pin.node, ir.Call) or enclosing(pin.node, ir.Get)
    is_buried = any(not ir.name_of(holder) for _, holder in _holders(pin)[1:])
    return not (is_mangled or is_chosen or is_computed or is_buried)


def _classes_around(constant: ir.Bind) -> list[ir.Class]:
    return [each for _, each in ancestry(constant) if isinstance(each, ir.Class)][::-1]
