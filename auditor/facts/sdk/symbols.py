"""Where a module, a class or a package is named that a release changes or no longer has."""

from collections.abc import Iterator
from functools import partial

from auditor.base.source import Source, identifiers_in
from auditor.facts.context.releases import Releases
from auditor.facts.sdk.search import Search, Use
from auditor.graph import mentions, places
from auditor.graph.uses import Role
from auditor.spec.sdk.catalog import Rule
from auditor.spec.sdk.model import Kind


def gone_names(search: Search) -> Iterator[Use]:
    rules = search.catalog.of_kind("name")
    gone = (f"{each.owner}.{each.name}" for each in rules)
    paths = {dotted: identifiers_in(dotted) for dotted in gone}
    may_name = search.modules.language.may_name
    patchers = (search.modules.holding(each) for each in search.graph.library.patching)
    near = search.importers.union(*patchers)
    likely = {
        s for s in near if any(w <= s.identifiers and may_name(s, d) for d, w in paths.items())
    }
    names = {each.name for each in rules}
    for module in search.where(likely.__contains__):
        for node in module.imports:
            is_own = node.level or search.modules.locate(node.module, module.source.path)
            dotted = f"{node.module}.{node.member}".rstrip(".")
            for (first, *later), path in () if is_own else search.catalog.gone(dotted):
                yield Use(first, node, path, tuple(later))
        for text, dotted in mentions.patched(module, search.graph):
            for (first, *later), path in search.catalog.gone(dotted):
                yield Use(first, text, path, tuple(later))
        for name in sorted(names & module.names.keys()):
            for access in mentions.accesses(module, name):
                dotted = search.graph.outside_symbol(access.base)
                for (*_, last), path in search.catalog.gone(f"{dotted}.{name}"):
                    if last.name == name:
                        yield Use(last, access.node, path, access=access)


def dropped_packages(search: Search, releases: Releases) -> Iterator[Use]:
    """Imports of what only the SDK used to install."""
    for rule in search.catalog.of_kind("package"):
        importers = search.modules.importing([rule.name])
        wanting = {
            each: declared
            for each in importers
            if rule.release.sdk in (declared := releases.installed_with(each.path))
            if rule.name.replace("_", "-") not in declared
        }
        for module in search.where(wanting.__contains__):
            others = sorted(wanting[module.source].difference(rule.row.known))
            doubt = f"another dependency, such as {others[0]}, may install it" if others else ""
            for node in module.imports:
                is_named = node.module.partition(".")[0] == rule.name and not node.level
                if is_named and not places.is_optional(node):
                    yield Use(rule, node, doubt=doubt)


def type_arguments(search: Search) -> Iterator[Use]:
    for rule, node in _mentions(search, "generic"):
        if len(mentions.type_arguments(node)) > (rule.row.number or 0):
            yield Use(rule, node)


def class_tests(search: Search) -> Iterator[Use]:
    return (
        Use(rule, node) for rule, node in _mentions(search, "tested") if mentions.is_tested(node)
    )


def overrides(search: Search) -> Iterator[Use]:
    for rule in search.catalog.of_kind("override"):
        for module in search.files([(rule, [rule.name])]):
            for node in module.names.get(rule.name, ()):
                is_method = isinstance(node, places.Function)
                if is_method and isinstance(kind := node.parent, places.Class):
                    yield from [Use(rule, node)] * (rule.owner in search.types.bases(kind))


def renamed_keys(search: Search) -> Iterator[Use]:
    for rule in search.catalog.of_kind("key"):
        for module in search.files([(rule, [rule.name])]):
            for text in module.spelling(rule.name):
                for site in search.graph.uses(text):
                    is_alone = not mentions.quotes(module, [rule.new], places.scope_of(site.node))
                    if site.role is not Role.KEYED and site.container and is_alone:
                        yield Use(rule, site.node)


def _mentions(search: Search, kind: Kind) -> Iterator[tuple[Rule, places.Node]]:
    for rule in search.catalog.of_kind(kind):
        for word in sorted(search.catalog.spellings(rule.owner)):
            for module in search.files([(rule, [word])], partial(_may_be_used, word, kind)):
                named = module.names.get(word, ())
                yield from ((rule, n) for n in named if rule.owner in search.types.symbols(n))


def _may_be_used(word: str, kind: Kind, source: Source) -> bool:
    """Type arguments follow a name at once."""
    return kind != "generic" or any(f"{word}{each}".encode() in source.searchable for each in "[<")
