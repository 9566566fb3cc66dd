"""The ways in which a file makes use of a library, each reduced to one record."""

from collections.abc import Collection, Iterable, Iterator

from msgspec import Struct

from auditor.graph import Graph, branches
from auditor.syntax import ir
from auditor.syntax import navigation as nav
from auditor.workspace.module import Module
from auditor.workspace.modules import Part


class Access(Struct, frozen=True):
    """A member that is read, written or asked for."""

    node: ir.Syntax
    base: ir.Syntax
    name: str
    is_optional: bool = False
    """Its absence raises nothing."""
    is_written: bool = False
    lookup: ir.Syntax | None = None
    """Where the name is put to use, if that is not where it is spelled."""


def accesses(module: Module, name: str, graph: Graph | None = None) -> Iterator[Access]:
    """With the graph, also where the name gets to a lookup through a constant or a helper."""
    for node in module.names.get(name, ()):
        if isinstance(node, ir.Get):
            yield Access(node, node.base, name, node.default is not None, nav.is_written(node))
        elif isinstance(node, ir.Operation):
            yield Access(node, node.operands[0], name)
    for text in (each for each in module.spelling(name) if each.value == name):
        for end in [site.end for site in graph.uses(text)] if graph else [text]:
            match end.parent:
                case ir.Compare(is_attribute=True, operands=[key, base]) as test if key is end:
                    yield Access(test if end is text else text, base, name, True, lookup=test)
                case ir.Get(is_attribute=True) as read if read.key is end:
                    yield Access(text, read.base, name, read.default is not None, lookup=read)


def patched(module: Module, graph: Graph) -> Iterator[tuple[ir.Syntax, str]]:
    """The texts that name what a call imports in order to replace it."""
    for call in calls(module, graph.library.patching):
        match call.arguments:
            case [ir.Literal(value=str(dotted)) as text, *_] if "." in dotted:
                yield text, dotted


def is_class_tested(node: ir.Syntax) -> bool:
    """Whether a test on the way has asked what class it is of."""
    tests = (test for test, _ in branches.certainties(node) if isinstance(test, ir.Operation))
    asked = (test.operands[0] for test in tests if test.operator == "instance-of")
    return ir.name_of(node) in map(ir.name_of, asked)


def defines(module: Module, name: str) -> bool:
    named = module.names.get(name, ())
    return any(isinstance(each, ir.Function) or nav.is_written(each) for each in named)


def are_together(one: ir.Syntax, other: ir.Syntax) -> bool:
    """In one call, collection or table."""
    around = [parent for _, parent in nav.ancestry(one)][:2]
    return other.parent in around or getattr(other.parent, "parent", None) in around


def has_other_lookup(access: Access) -> bool:
    """Whether the helper that is given the name also tries one that it was not given there."""
    scope = nav.scope_of(access.lookup or access.node)
    lookups = (each for each in nav.within(scope) if getattr(each, "is_attribute", False))
    keys = [each.children()[isinstance(each, ir.Get)] for each in lookups]
    names = {ir.name_of(key) or key for key in keys if not isinstance(key, ir.Literal)}
    looped = (
        each.value.operands[0]
        for each in nav.within(scope)
        if isinstance(each, ir.Bind) and isinstance(each.value, ir.Operation)
        if each.name in names and each.value.operator == "each"
    )
    tried = (each for row in looped for each in getattr(row, "items", ()))
    return len(names) > 1 or sum(not isinstance(each, ir.Literal) for each in tried) > 1


def calls(module: Module, names: Collection[str]) -> Iterator[ir.Call]:
    """Those of one of the names, of another name for one, or of a class that may inherit one."""
    others = {each.name for each in module.imports if each.member in names}
    others |= {
        each.parent.name
        for name in (*others, *(module.names.keys() & names))
        for each in module.names.get(name, ())
        if isinstance(each.parent, ir.Class | ir.Bind)
    }
    for name in sorted(module.names.keys() & {*names, *others}):
        for node in module.names[name]:
            if isinstance(node.parent, ir.Call) and nav.is_callee(node):
                yield node.parent


def is_dropped_unawaited(call: ir.Call) -> bool:
    """Neither awaited, nor returned or handed on for others to await."""
    is_handed_on = isinstance(call.parent, ir.Exit | ir.Items | ir.Loop) or nav.call_taking(call)
    return not call.is_awaited and (bool(nav.block_of(call)) or not is_handed_on)


def is_made_outside(call: ir.Call, graph: Graph) -> bool:
    """Whether it names an outside class itself, and no heir or base."""
    is_plain = not any(isinstance(each, ir.Entry | ir.Spread) for each in call.arguments)
    is_named = ir.name_of(call) != graph.library.constructor
    return is_plain and is_named and bool(graph.outside_symbol(call.callee))


def decorated(module: Module, names: Collection[str]) -> Iterator[ir.Function]:
    for node in (each for name in sorted(names) for each in module.names.get(name, ())):
        mark = node.parent if nav.is_callee(node) and node.parent else node
        if isinstance(mark.parent, ir.Function) and mark in mark.parent.decorators:
            yield mark.parent


def is_tested(kind: ir.Syntax) -> bool:
    """Whether an object is asked if it is of this class."""
    test = kind.parent
    while isinstance(test, ir.Items) or getattr(test, "operator", "") == "|":
        test = test and test.parent
    return getattr(test, "operator", "") == "instance-of"


def is_only_tested(imported: ir.Import, graph: Graph) -> bool:
    """Whether all that is done with it is to ask if some object is of its class."""

    def whole(node: ir.Syntax) -> ir.Syntax:
        return whole(node.parent) if isinstance(node.parent, ir.Get) else node

    found = readers(imported, graph)
    return bool(found) and all(is_tested(whole(each)) for each in found)


def is_no_model(node: ir.Syntax, graph: Graph) -> bool:
    """Whether a test on the way has found that it lacks what every model has."""
    library = graph.library
    for test in (test for test, outcome in branches.certainties(node) if not outcome):
        match test:
            case ir.Compare(is_attribute=True, operands=[ir.Literal(value=name), subject]):
                is_lacking = name in library.dumping
            case ir.Operation(operator="instance-of", operands=[subject, kind]):
                is_lacking = ir.name_of(kind) in library.plain_bases
            case _:
                continue
        if is_lacking and ir.name_of(subject) == ir.name_of(node):
            return True
    return False


def type_arguments(node: ir.Syntax) -> list[ir.Syntax]:
    match node.parent:
        case ir.Get(is_attribute=False, base=base, key=key) if base is node:
            return key.items if isinstance(key, ir.Items) else [key]
    return []


def demands(module: Module) -> Iterator[tuple[ir.Syntax, ir.Syntax, int]]:
    """Where a value must have so many members: the place, the value and their number."""
    indexes = (each.parent for found in module.numbers.values() for each in found)
    for node in (*module.unpackings, *indexes):
        match node:
            case ir.Bind(size=size, value=value) if size and value:
                yield node, value, size
            case ir.Get(is_attribute=False, key=ir.Literal(value=int(index))) if (
                node.start < node.end
            ):
                yield node, node.base, index + 1


def unread_last(unpacking: ir.Syntax, size: int, graph: Graph) -> ir.Syntax | None:
    """The last of so many names that are bound, if nothing reads it."""
    if not isinstance(unpacking, ir.Bind) or unpacking.size != size:
        return None
    parts = graph.modules.of(unpacking).names[unpacking.name]
    reads = [each.parent for each in parts if isinstance(each.parent, ir.Get)]
    last = next(e.parent for e in reads if getattr(e.key, "value", None) == size - 1)
    is_name = isinstance(last, ir.Bind) and isinstance(last.target, ir.Name)
    assert isinstance(last, ir.Bind)
    return last.target if is_name and not graph.linker.references(last) else None


def readers(imported: ir.Import, graph: Graph) -> list[ir.Syntax]:
    named = graph.modules.of(imported).named_like(imported)
    return [each for each in named if isinstance(each, ir.Name)]


def is_passed_on(imported: ir.Syntax, graph: Graph) -> bool:
    """Whether another file may get the name from the one that imports it."""
    modules, name, path = graph.modules, ir.name_of(imported), nav.path_of(imported)
    near = modules.mentioning([modules.sources[path]]).__contains__
    for node in modules.named(name, Part.ALL, near) if isinstance(imported, ir.Import) else ():
        if isinstance(node, ir.Get):
            owners = graph.linker.owners(node.base)
            if any(getattr(each, "path", None) == path for each in owners):
                return True
        elif nav.path_of(node) != path:
            imports = (e for e in modules.of(node).imports if e.member in (name, "*"))
            if any(modules.locate(e.module, nav.path_of(e), e.level) == path for e in imports):
                return True
    return not modules.language.module_word(path)


def handlers_around(node: ir.Syntax) -> Iterator[tuple[ir.Try, ir.Handler]]:
    """Those of its own function, nearest first."""
    for child, parent in nav.ancestry(node):
        if isinstance(parent, ir.Function):
            return
        if isinstance(parent, ir.Try) and child in parent.body:
            yield from ((parent, each) for each in parent.handlers)


def compared_with(node: ir.Syntax, graph: Graph) -> Iterator[tuple[ir.Syntax, ir.Syntax]]:
    """Each test that its value gets into, with each thing that it is held against."""
    for site in graph.uses(node):
        if isinstance(test := site.consumer, ir.Compare):
            for other in (each for each in test.operands if each is not site.end):
                yield from ((test, each) for each in getattr(other, "items", [other]))


def is_key(node: ir.Syntax, graph: Graph) -> bool:
    """Whether it, or what identifies it, picks an entry of a collection that is not made there."""
    call = nav.call_taking(node)
    start = call if call and ir.name_of(call) in graph.library.observing else node
    return any(
        site.container and not isinstance(site.container, ir.Record) for site in graph.uses(start)
    )


def is_only_observed(node: ir.Syntax, graph: Graph) -> bool:
    """Whether it is only shown, compared, or turned into an object again."""
    library = graph.library
    harmless = {*library.observing, *library.showing, *library.copying}

    def is_observed(end: ir.Syntax) -> bool:
        for child, parent in nav.ancestry(end):
            if isinstance(parent, ir.Call):
                return ir.name_of(parent) in harmless or isinstance(child, ir.Spread)
            if isinstance(parent, ir.Compare) or nav.block_of(parent):
                break
        return False

    return all(is_observed(site.end) for site in graph.uses(node))


def vocabulary(scope: ir.Syntax) -> set[object]:
    """Its names, attributes and texts."""
    return {
        getattr(e, "value", 0)
        if isinstance(e, ir.Literal)
        else ir.name_of(e) or getattr(e, "spelled", "")
        for e in nav.walk(scope)
    }


def is_made_of(value: ir.Syntax, texts: Collection[str]) -> bool:
    """Whether it is written out, with nothing but these texts as its keys and values."""
    parts = (each for each in nav.walk(value) if not isinstance(each, ir.Record | ir.Entry))
    return all(isinstance(each, ir.Literal) and each.value in (None, *texts) for each in parts)


def quotes(module: Module, texts: Iterable[str], scope: ir.Scope) -> bool:
    """Whether one of the texts is written in the scope, and not as a name."""
    return any(nav.is_within(each, scope) for text in texts for each in module.spelling(text))


def emptiness(node: ir.Syntax) -> str:
    """As JSON, where it is written as an empty record."""
    return "{}" if isinstance(node, ir.Record) and not node.entries else ""


def shapes(node: ir.Syntax) -> set[str]:
    """How it is written: `[]` for a list or tuple, `{}` for a record, and `[]{}` for both."""
    if isinstance(node, ir.Items | ir.Loop):
        parts = node.children() if isinstance(node, ir.Items) else node.children()[-1:]
        return {"[]", *(f"[]{each}" for part in parts for each in shapes(part))}
    return {"{}"} if isinstance(node, ir.Record) else set()


def is_for_type_checkers(node: ir.Syntax, graph: Graph, *, is_type: bool) -> bool:
    library, imports = graph.library, graph.modules.of(node).imports
    if is_type and nav.is_annotation(node) and any(e.member == library.deferring for e in imports):
        return True
    return any(
        isinstance(parent, ir.Branch)
        and child in parent.then
        and ir.name_of(parent.test) == library.type_checking
        for child, parent in nav.ancestry(node)
    )
