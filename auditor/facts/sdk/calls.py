"""Where a call of an SDK, or a function handed to one, no longer fits."""

from collections.abc import Iterator

from msgspec.structs import replace

from auditor.base.words import quoted, snake_case
from auditor.facts.sdk.search import Search, Use
from auditor.graph import arguments, mentions, places
from auditor.graph.arguments import Arguments
from auditor.graph.places import Call, Function, Node
from auditor.spec.sdk.catalog import Rule
from auditor.spec.sdk.model import Kind

_KINDS: tuple[Kind, ...] = (
    "argument", "other-argument", "position", "required", "awaited", "caught", "returns",
)  # fmt: skip


def misfit_calls(search: Search) -> Iterator[Use]:
    catalog, constructor = search.catalog, search.graph.library.constructor
    needs = [
        (rule, [word, rule.name if _needs_name(rule) else ""])
        for rule in catalog.of_kind(*_KINDS)
        for word in catalog.spellings(rule.owner)
    ]
    words = {constructor, *(word for _, (word, _) in needs)}
    for module in search.files(needs):
        for call in mentions.calls(module, words):
            owners = search.types.callees(call)
            if rules := [each for kind in _KINDS for each in search.rules_for(kind, owners)]:
                given = arguments.of(call, search.graph)
                found = (use for rule in rules for use in _misfits(search, rule, call, given))
                for node, use in {each.node: each for each in reversed(list(found))}.items():
                    yield replace(use, way=given.ways.get(node, ()))


def wrong_sizes(search: Search) -> Iterator[Use]:
    rules = search.catalog.of_kind("size")
    needs = ((rule, [word]) for rule in rules for word in search.catalog.spellings(rule.owner))
    for module in search.files(needs):
        for node, value, size in mentions.demands(module):
            for rule in search.catalog.find("size", search.types.symbols(value))[:1]:
                if size > (rule.row.number or 0):
                    yield Use(rule, node, value=value)


def misfit_handlers(search: Search) -> Iterator[Use]:
    """Of the functions that an SDK's decorator registers."""
    rules = [each for each in search.catalog.of_kind("thread", "returns") if each.owner[-1:] == "@"]
    for rule in rules:
        needs = ((rule, [word, rule.name]) for word in search.catalog.spellings(rule.owner))
        for module in search.files(needs):
            for function in mentions.decorated(module, search.catalog.spellings(rule.owner)):
                if rule.owner not in search.types.symbols(function):
                    continue
                if rule.row.kind == "returns":
                    yield from _wrong_returns(search, rule, function)
                elif not function.is_async:
                    named = module.names.get(rule.name, ())
                    own = (each for each in named if places.scope_of(each) is function)
                    yield from (Use(rule, each) for each in own if not places.is_optional(each))


def _needs_name(rule: Rule) -> bool:
    return rule.row.kind in ("argument", "caught", "returns") and rule.row.number is None


def _misfits(search: Search, rule: Rule, call: Call, given: Arguments) -> Iterator[Use]:
    row, found = rule.row, given.given(rule.name, rule.row.number)
    match row.kind:
        case "argument" if found and _is_refused(search, rule, found[1]):
            yield Use(rule, found[0], value=found[1] if row.types or row.values else None)
        case "other-argument" if search.graph.outside_symbol(call.callee):
            for name, (node, _) in given.named.items():
                if {name, snake_case(name)}.isdisjoint(row.known):
                    yield Use(rule, node, name=name)
        case "position" if len(given.unnamed) > (row.number or 0):
            yield Use(rule, given.unnamed[row.number or 0])
        case "required" if not found and not given.may_have_more:
            yield Use(rule, call.callee if rule.new else call)
        case "awaited" if mentions.is_dropped_unawaited(call):
            yield Use(rule, call)
        case "caught":
            yield from _dead_handlers(search, rule, call)
        case "returns" if found:
            for function in search.graph.functions_at(found[1]):
                yield from _wrong_returns(search, rule, function)


def _is_refused(search: Search, rule: Rule, value: Node | None) -> bool:
    row = rule.row
    if row.values:
        origins = search.graph.origins(value)
        spelled = [quoted(each) for each in origins.known if origins.is_complete]
        return bool(value and set(row.values) & {*spelled, mentions.emptiness(value)})
    kinds = [each.removesuffix("()") for each in search.types.ancestry(value)]
    owners = (each.rpartition(".")[0].removesuffix("()") for each in kinds)
    is_converted = not set(row.types).isdisjoint(owners)
    return not row.types or (not is_converted and not set(row.types).isdisjoint(kinds))


def _dead_handlers(search: Search, rule: Rule, call: Call) -> Iterator[Use]:
    """Those for the errors of a library that the SDK has left, in a file that does not call it."""

    def package(node: Node) -> str:
        return search.graph.outside_symbol(node).partition(".")[0]

    module = search.modules.of(call)
    if any(package(each.callee) == rule.name for each in places.calls_in(module.tree)):
        return
    caught = [kind for _, handler in mentions.handlers_around(call) for kind in handler.caught]
    if rule.new not in map(package, caught):
        yield from (Use(rule, each) for each in caught if package(each) == rule.name)


def _wrong_returns(search: Search, rule: Rule, function: Function) -> Iterator[Use]:
    for value in places.returns(function):
        kinds = {*mentions.shapes(value), *search.types.contents(value)}
        if not kinds.isdisjoint(rule.row.types):
            yield Use(rule, value)
