"""Where a member of an SDK's object is read or written, and what becomes of its value."""

from collections.abc import Iterator

from auditor.base.source import Source
from auditor.base.words import quoted
from auditor.facts.sdk.search import Search, Use
from auditor.graph import arguments, mentions, places
from auditor.graph.mentions import Access
from auditor.graph.places import Node
from auditor.spec.sdk.catalog import Rule
from auditor.spec.sdk.model import Kind
from auditor.workspace.module import Module
from auditor.workspace.modules import Filter


def gone_members(search: Search) -> Iterator[Use]:
    for name, rules in search.by_name("member").items():
        field = next((each for each in rules if each.row.is_rename), None)
        files = search.files(((each, [name]) for each in rules), _may_read(search, name))
        uses: list[Use] = []
        for module in dict.fromkeys([*files, *(_readers(search, name) if field else ())]):
            found = list(mentions.accesses(module, name, search.graph if field else None))
            is_put_back = any(e.is_optional for e in found) and any(e.is_written for e in found)
            for access in found:
                if field or access.is_optional or not is_put_back:
                    uses += _missing(search, access)
        supplied = {u.rule for u in uses if _supplies(u) and not search.modules.is_test(u.node)}
        yield from (each for each in uses if each.rule not in supplied and not _supplies(each))


def _supplies(use: Use) -> bool:
    """Whether it gives the object a member of the project's own, under the name that is gone."""
    row = use.rule.row
    return bool(use.access and use.access.is_written) and not (row.is_rename or row.rule)


def _missing(search: Search, access: Access) -> Iterator[Use]:
    owners = search.types.providers(access.base, access.name)
    for rule in _one_of_each_feature(search.rules_for("member", owners, access.name)):
        is_asked = "." in rule.short_owner and mentions.is_class_tested(access.base)
        is_asked |= rule.row.is_rename and mentions.is_no_model(access.base, search.graph)
        if not is_asked:
            yield Use(rule, access.node, access=access)


def unknown_receivers(search: Search) -> Iterator[Use]:
    """Old fields of objects that cannot be traced, where the project defines no such field."""
    for name, rules in search.by_name("member").items():
        rule = next((each for each in rules if each.row.is_rename), None)
        if not rule:
            continue
        files = search.files((each, [name]) for each in rules)
        if not any(mentions.defines(module, name) for module in files):
            for module in files:
                for access in mentions.accesses(module, name):
                    if not search.types.is_known(access.base):
                        doubt = "the object could not be traced to the SDK"
                        yield Use(rule, access.node, access=access, doubt=doubt)


def has_other_spelling(search: Search, use: Use) -> bool:
    """Whether the old name goes to a helper together with the new one, or to one that has two."""
    if not use.access or not use.access.lookup or not places.is_literal(use.node):
        return False
    spellings = search.modules.of(use.node).spelling(use.rule.new)
    is_given = any(mentions.are_together(each, use.node) for each in spellings)
    return is_given or mentions.has_other_lookup(use.access)


def reads_both(search: Search, use: Use) -> bool:
    """Whether the lookup is one of two, and the other has the new spelling."""
    assert use.access
    module, new, node = search.modules.of(use.node), use.rule.new, use.access.node
    return any(
        places.scope_of(each.node) is places.scope_of(node)
        and places.name_of(each.base) == places.name_of(use.access.base)
        for each in mentions.accesses(module, new)
    )


def dumps(search: Search) -> Iterator[Use]:
    for name, rules in search.by_name("dump").items():
        for module in search.files((each, [name]) for each in rules):
            for access in mentions.accesses(module, name):
                node, owners = access.node, search.types.providers(access.base, name)
                rule = next(iter(search.catalog.find("dump", owners, name)), None)
                is_told = rule and arguments.may_be_given(node, rule.new)
                if rule and not is_told and not _stays_inside(search, node):
                    yield Use(rule, node)


def changed_values(search: Search) -> Iterator[Use]:
    for rule, access in _accesses(search, "value"):
        tests = list(mentions.compared_with(access.node, search.graph))
        known = {quoted(v) for _, other in tests for v in search.graph.origins(other).known}
        for _, other in tests if rule.new not in known else ():
            values = map(quoted, search.graph.origins(other).known)
            if {*rule.row.values, *rule.row.types} & {*values, *search.types.symbols(other)}:
                yield Use(rule, other)


def kept_keys(search: Search) -> Iterator[Use]:
    """Where the member picks what earlier calls have left."""
    for rule, access in _accesses(search, "kept"):
        if mentions.is_key(access.node, search.graph):
            yield Use(rule, access.node)


def kept_state(search: Search) -> Iterator[Use]:
    """Where a handler reads what only a handler's earlier call can have stored."""
    for rule, access in _accesses(search, "state"):
        stores = [
            each.node
            for module in search.files([(rule, [rule.new])])
            for each in mentions.accesses(module, rule.new)
            if rule.owner in search.types.providers(each.base, rule.new)
            if _key_of(search, each.node) == _key_of(search, access.node)
        ]
        is_earlier = any(
            places.scope_of(each) is places.scope_of(access.node) and each.start < access.node.start
            for each in stores
        )
        handlers = (search.types.symbols(places.function_of(each)) for each in stores)
        if stores and not is_earlier and all(set(rule.row.types) & set(h) for h in handlers):
            yield Use(rule, access.node)


def _accesses(search: Search, kind: Kind) -> Iterator[tuple[Rule, Access]]:
    for rule in search.catalog.of_kind(kind):
        hints = [*rule.row.values, *(each.rpartition(".")[2] for each in rule.row.types)]
        words = hints if kind == "value" else [""]
        for module in search.files((rule, [rule.name, each]) for each in words):
            for access in mentions.accesses(module, rule.name):
                if rule.owner in search.types.providers(access.base, rule.name):
                    yield rule, access


def _readers(search: Search, name: str) -> list[Module]:
    """A protocol's objects travel far, so their fields are sought in every file."""
    return search.where(_may_read(search, name))


def _may_read(search: Search, name: str) -> Filter:
    word, lookups = name.encode(), [each.encode() for each in search.graph.library.lookups]

    def may_read(source: Source) -> bool:
        if not source.is_code or not source.has_word(word):
            return False
        return b"." + word in source.searchable or any(map(source.has_word, lookups))

    return may_read


def _one_of_each_feature(rules: list[Rule]) -> list[Rule]:
    return list({each.row.feature: each for each in reversed(rules)}.values())


def _key_of(search: Search, method: Node) -> object:
    call = places.call_of(method)
    return search.graph.origins(call.arguments[0]).only if call and call.arguments else None


def _stays_inside(search: Search, dump: Node) -> bool:
    """Whether it is only shown or validated again, or is read by its new keys."""
    module, new = search.modules.of(dump), search.catalog.old_fields.values()
    is_read_anew = mentions.quotes(module, new, places.scope_of(dump))
    return is_read_anew or mentions.is_only_observed(dump, search.graph)
