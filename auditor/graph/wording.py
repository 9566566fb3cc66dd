"""The names and texts that bear on one use of a value."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from auditor.graph import Graph, branches, places
from auditor.graph.trace import Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Constant, Record, Symbol, Value
from auditor.syntax import ir
from auditor.syntax import navigation as nav

_LONGEST_ROW = 40
"""A longer list or record is a table, whose texts are about its other members."""


def near_texts(graph: Graph, origin: ir.Syntax, site: Site) -> Iterator[str]:
    """The names that the value goes by, and the message and data that are sent with it."""
    for named in takewhile(lambda each: not _is_group(each), site.trail):
        if not _is_scratch(named):
            yield named.name or ir.name_of(getattr(named, "key", None))
        if isinstance(named, ir.Parameter) and not site.is_read:
            yield ir.name_of(named.parent)
    for row in dict.fromkeys((origin.parent, site.node.parent)):
        if isinstance(row, ir.Items) and len(row.items) <= _LONGEST_ROW:
            yield from _stated(graph, row.items)
    if isinstance(origin.parent, ir.Entry) and (site.operand, site.role) != (origin, Role.SENT):
        yield from _messages_in(graph, origin.parent.parent)
    if error := class_of_code(graph, origin):
        yield from _messages_of(graph, error)
    holder = site.operand.parent
    if site.role is Role.KEYED and site.keyed_value:
        yield from _texts(graph, [site.keyed_value])
    if site.role is not Role.SENT or holder is None:
        return
    if isinstance(holder, ir.Entry) and holder.parent:
        yield holder.name
        holder = holder.parent
    if isinstance(holder, ir.Record | ir.Call | ir.Class):
        parts = _parts_with(holder, graph)
        numbers = (each.value for each in parts if isinstance(each, ir.Entry))
        is_short = len(parts) <= _LONGEST_ROW
        if is_short and sum(isinstance(graph.origins(each).only, int) for each in numbers) < 3:
            yield from _stated(graph, parts)
    is_error = places.is_raised(holder) or "err" in ir.name_of(holder).lower()
    if isinstance(holder, ir.Call) and is_error and not _takes_other_codes(holder, graph):
        yield ir.name_of(holder)
    for each in (holder, holder.parent):  # a class's option or decorator
        if isinstance(each, ir.Class) and holder in (each, *each.decorators):
            yield each.name
    method = places.function_of(holder)
    if method and method.kind == "constructor" and ir.name_of(holder) == method.name:
        yield ir.name_of(method.parent)  # an error that hands its code to its base


def class_of_code(graph: Graph, origin: ir.Syntax) -> ir.Class | None:
    """The heir, most often an error, that has it as its one code."""
    field = origin.parent
    if not isinstance(field, ir.Bind) or not isinstance(kind := field.parent, ir.Class):
        return None
    is_alone = _has_one_code(graph, (each.value for each in places.fields_of(kind)))
    return kind if is_alone and kind.bases and not kind.is_enum else None


def _messages_of(graph: Graph, error: ir.Class) -> Iterator[str]:
    """The sentences among its fields and its arguments."""
    values = (each.value for each in places.fields_of(error) if each.value)
    texts = _stated(graph, [*values, *graph.constructor_arguments(error)[:_LONGEST_ROW]])
    return (each for each in texts if " " in each)


def _messages_in(graph: Graph, row: ir.Syntax | None) -> Iterator[str]:
    """The sentences of a record that has one code."""
    entries = row.entries if isinstance(row, ir.Record) else []
    values = [each.value for each in entries[:_LONGEST_ROW] if isinstance(each, ir.Entry)]
    if _has_one_code(graph, values):
        yield from (each for each in _stated(graph, values) if " " in each)


def _has_one_code(graph: Graph, values: Iterable[ir.Syntax | None]) -> bool:
    numbers = (graph.origins(each).only for each in values)
    codes = (each for each in numbers if isinstance(each, int) and each < 0)
    return len(list(islice(codes, 2))) == 1


def _takes_other_codes(call: ir.Call, graph: Graph) -> bool:
    """Then its name says nothing of this one."""
    return len(graph.first_numbers(graph.modules.of(call), ir.name_of(call))) > 1


def name_of_row(graph: Graph, site: Site) -> str:
    """The key or the name that is given to the call which it is the one code of."""
    call = places.call_taking(site.operand)
    if not call or not _has_one_code(graph, map(nav.without_label, call.arguments)):
        return ""
    whole = _begun_by(call) or call
    return graph.key_above(whole) or ir.name_of(places.holder_of(whole))


def options_beside(site: Site) -> list[str]:
    """The names of the other arguments of the call that it is given to."""
    call = places.call_taking(site.operand)
    return [each.name for each in call.arguments if isinstance(each, ir.Entry)] if call else []


def _parts_with(holder: ir.Record | ir.Call | ir.Class, graph: Graph) -> list[ir.Syntax]:
    """Its entries or arguments, with those that complete it where it is only begun."""
    if not isinstance(holder, ir.Call):
        return holder.entries if isinstance(holder, ir.Record) else holder.bases
    begun = _begun_by(holder)
    calls = (places.call_of(site.end) for site in (graph.uses(begun) if begun else ()))
    return [*holder.arguments, *(each for call in calls if call for each in call.arguments)]


def _begun_by(call: ir.Call) -> ir.Syntax | None:
    """The function that it makes, where it only binds some of the arguments."""
    return call.parent if getattr(call.parent, "operator", "") == "partial" else None


def passed_texts(graph: Graph, site: Site) -> Iterator[tuple[ir.Call, list[str]]]:
    """Where it is sent with words that its function is given: each call, with those words."""
    holder, function = site.operand.parent, places.function_of(site.node)
    holder = holder.parent if isinstance(holder, ir.Entry) else holder
    if not function or not isinstance(holder, ir.Record | ir.Call):
        return
    names = nav.find(ir.Name, *holder.children())
    taken = {each.variable for each in names}
    wanted = [p for p in function.parameters if p.variable in taken and p.kind == "plain"]
    for call in graph.linker.callers(function) if wanted else ():
        given = nav.arguments_of(call, function)
        texts = (graph.origins(given[each]).text for each in wanted if each in given)
        if given.keys().isdisjoint(site.trail):  # else the value is a default, which it replaces
            yield call, list(filter(None, texts))


def far_texts(graph: Graph, site: Site) -> Iterator[str]:
    """The block that it guards, the tests that lead to it, and the definitions around it."""
    yield from (each.name for each in site.trail)
    yield from (each.parent.name for each in site.trail if isinstance(each.parent, ir.Class))
    if site.role is Role.COMPARED:
        test = places.call_taking(site.operand) if site.inside else site.consumer
        yield from _decided_by(
            graph, test or site.consumer, not branches.is_negative(site.consumer)
        )
    for handler in filter(places.is_short, graph.functions_at(site.keyed_value)):
        yield from (handler.name, *_texts(graph, handler.body))
    tests = [test for test, is_true in branches.conditions(site.node) if is_true]
    yield from _texts(graph, tests, with_names=True)
    for _, parent in nav.ancestry(site.node):
        if isinstance(parent, ir.Function | ir.Class):
            yield parent.name
        if isinstance(parent, ir.Handler):
            yield from map(ir.name_of, parent.caught)
        if isinstance(parent, ir.Class) and site.trail and site.trail[-1].parent is parent:
            yield from _of_model(graph, parent) if site.role is not Role.IDLE else ()
    if site.is_read:
        yield from _asked_before(graph, site.node)


def _decided_by(graph: Graph, test: ir.Syntax, is_true: bool) -> Iterator[str]:
    """The rest of the test, and what runs on a match, here or where the outcome is taken."""
    for site in graph.uses(test):
        yield from map(ir.name_of, (*site.trail, nav.scope_of(site.node)))
        yield from _texts(graph, [site.operand, *branches.consequences(site.node, is_true=is_true)])
        yield from _asked_before(graph, site.node) if site.trail else ()


def _asked_before(graph: Graph, use: ir.Syntax) -> Iterator[str]:
    """The last calls and method-like texts before the use: the request whose answer is read."""
    asked = graph.method_texts(nav.scope_of(use))
    at = bisect_right(asked, use.start, key=lambda pair: pair[0])
    yield from (text for _, text in asked[max(at - 3, 0) : at])
    if (handler := nav.enclosing(use, ir.Handler)) and isinstance(handler.parent, ir.Try):
        for call in nav.find(ir.Call, *handler.parent.body):
            helpers = filter(places.is_short, graph.functions_at(call.callee))
            yield from map(ir.name_of, (call, *nav.find(ir.Call, *helpers)))


def _of_model(graph: Graph, model: ir.Class) -> Iterator[str]:
    """A generated class may have a meaningless name, and be a field of one that has none."""
    yield from _texts(graph, places.fields_of(model))
    for reference in graph.linker.references(model):
        if (owner := places.class_of(reference)) and nav.is_annotation(reference):
            yield owner.name


def _stated(graph: Graph, parts: Iterable[ir.Syntax]) -> Iterator[str]:
    """The message and the data's keys, but not how an id or a detail is fetched."""
    for node in map(nav.without_label, parts):
        yield from () if isinstance(node, ir.Items) else graph.about(node, _said)


def _said(trace: Trace, value: Value) -> Iterator[str]:
    match trace.options(value):
        case [(_, Constant(value=str(text)))]:
            yield text
        case [(_, Record(kind=None) as record)]:
            keys = (write.key for write in record.writes)
            yield from (str(each.value) for each in keys if isinstance(each, Constant))
        case [(_, Symbol(node=ir.Parameter(value=ir.Literal(value=str(text)))))]:
            yield text
        case [(_, Symbol(call=call, base=None, parts=parts))]:  # a template
            template = [getattr(call.value, "base", None)] if call else parts
            pieces = [each.value for each in template if isinstance(each, Constant)]
            yield " ".join(each for each in pieces if isinstance(each, str))


def _texts(graph: Graph, roots: Iterable[ir.Syntax], *, with_names: bool = False) -> Iterator[str]:
    for node in nav.walk(*roots):
        match node:
            case ir.Literal(value=str(text)) if getattr(node.parent, "operator", "") != "+":
                yield text
            case ir.Operation(operator="+", operands=parts):
                yield " ".join(str(each.value) for each in parts if isinstance(each, ir.Literal))
            case ir.Call(arguments=[]):
                yield graph.origins(node).text
            case ir.Name(name=name) | ir.Get(name=name):
                value = None if nav.is_callee(node) else graph.origins(node).only
                if isinstance(value, str):
                    yield value
                if (with_names or name[:1].isupper()) and not isinstance(value, int):
                    yield name


def _is_scratch(holder: ir.Syntax) -> bool:
    """A local of one word, such as `wanted`, is too weak a sign of a meaning of the value's own."""
    is_local = isinstance(getattr(holder, "target", None), ir.Name) and places.function_of(holder)
    return bool(is_local) and ir.name_of(holder).isalpha() and ir.name_of(holder).islower()


def _is_group(holder: ir.Syntax) -> bool:
    """A collection's name speaks of the group, which is weaker than a name of the value's own."""
    value = getattr(holder, "value", None)
    is_collection = isinstance(value, ir.Items | ir.Record) and not isinstance(holder, ir.Entry)
    return is_collection or isinstance(holder, ir.Function)
