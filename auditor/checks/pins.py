"""The pytest module that holds each of a project's constants to its released value."""

import keyword
import posixpath
from collections import defaultdict

from auditor.base.source import folders
from auditor.base.words import inert, quoted, snake_case
from auditor.checks.reporter import citation
from auditor.facts import Facts
from auditor.facts.wire import WireValue
from auditor.graph import Program
from auditor.graph.values import is_enum
from auditor.spec.model import Spec
from auditor.syntax import ir

_HEADER = """\
# Holds this project's wire values to {name}.
# Each right-hand side is typed in on purpose: never import it from the code under test.
"""


def assertion(wire: WireValue, program: Program, prefix: str = "") -> str:
    assert wire.constant
    owners = _classes_around(wire.constant)
    name = prefix + ".".join([*(each.name for each in owners), wire.constant.name])
    if owners and is_enum(owners[-1]):
        name += ".value"
    literal = quoted(wire.value if wire.released is None else wire.released)
    if wire.constant.value and program.is_collection(wire.constant.value):
        return f"assert {literal} in {name}"
    return f"assert {name} == {literal}"


def pin_module(facts: Facts, wanted: list[WireValue], spec: Spec) -> tuple[str, list[str]]:
    """The module's text, and a remark on whatever had to be left out."""
    by_module: dict[str, list[WireValue]] = defaultdict(list)
    left_out = []
    for wire in sorted(wanted, key=lambda each: (ir.path_of(each.node), each.node.start)):
        if wire.constant and wire.constant.value and wire.released is not None:
            path = ir.path_of(wire.node)
            dotted = _module_name(path, facts.program)
            if not _can_be_stated(wire, facts.program):
                left_out.append(
                    f"{wire.constant.name} is left out: it is private to its class, or has more "
                    "than one value"
                )
            elif all(
                part.isidentifier() and not keyword.iskeyword(part) for part in dotted.split(".")
            ):
                by_module[dotted].append(wire)
            else:
                left_out.append(f"{wire.constant.name} is left out: {path} cannot be imported")
    tests: dict[str, list[str]] = defaultdict(list)
    for dotted, values in by_module.items():
        for wire in values:
            lines = tests[snake_case(f"test {dotted} {ir.name_of(wire.constant)}")]
            if not lines:
                lines.append(
                    f"# {inert(citation(wire.cite, spec).title if wire.cite else spec.name)}"
                )
            lines.append(assertion(wire, facts.program, f"{dotted}."))
    if not tests:
        left_out.append(
            f"No constant holds a wire value of {spec.name}, so there is nothing to pin."
        )
    imports = "".join(f"import {dotted}\n" for dotted in sorted(by_module))
    functions = (
        f"\n\ndef {name}():\n" + "".join(f"    {line}\n" for line in lines)
        for name, lines in tests.items()
    )
    header = _HEADER.format(name=inert(f"{spec.name}, {spec.url}"))
    return f"{header}\n{imports}{''.join(functions)}".rstrip() + "\n", left_out


def _can_be_stated(wire: WireValue, program: Program) -> bool:
    assert wire.constant and wire.constant.value
    constant, value = wire.constant, wire.constant.value
    is_mangled = (
        constant.name.startswith("__")
        and not constant.name.endswith("__")
        and _classes_around(constant)
    )
    is_conditional = ir.enclosing(constant, ir.Branch) is not None
    has_one_value = program.is_collection(value) or program.value(value) is not None
    return has_one_value and not is_conditional and not is_mangled


def _classes_around(constant: ir.Bind) -> list[ir.Class]:
    return [each for _, each in ir.ancestry(constant) if isinstance(each, ir.Class)][::-1]


def _module_name(path: str, program: Program) -> str:
    """From the folder above the outermost package, or below `src`, or else from the root."""
    above = list(folders(path))
    packages = [each for each in above if f"{each}/__init__.py" in program.modules.sources]
    root = posixpath.dirname(packages[-1]) if packages else ""
    root = next((each for each in above if posixpath.basename(each) == "src"), root)
    inside = path.removeprefix(root).strip("/").removesuffix(".py").removesuffix("/__init__")
    return inside.replace(".", "-").replace("/", ".")
