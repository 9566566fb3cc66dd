"""Where production code has the old or the new form of something that the revision renamed."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.base.memo import memoized
from auditor.base.words import snake_case, words_of
from auditor.facts.context.names import Names
from auditor.facts.context.protocols import Protocols
from auditor.facts.context.records import Records
from auditor.graph import Graph, branches, places
from auditor.graph.places import Node
from auditor.graph.slots import Action, Slot, group_around
from auditor.graph.uses import Role, Site
from auditor.spec.model import Spec
from auditor.spec.model.changes import Renaming
from auditor.workspace.modules import Part


class Form(Struct, frozen=True, eq=False):
    text: str
    node: Node
    """Where it is used."""
    origin: Node
    """Where it is spelled."""
    action: Action
    site: Site | None = None
    slot: Slot | None = None


class Forms:
    def __init__(
        self, graph: Graph, spec: Spec, names: Names, protocols: Protocols, records: Records
    ) -> None:
        self._graph, self._modules, self._spec = graph, graph.modules, spec
        self._names, self._protocols, self._records = names, protocols, records

    @memoized([])
    def old(self, rule: Renaming) -> list[Form]:
        found = {each.node: each for text in rule.to for each in self._find(rule, text)}
        return sorted(found.values(), key=lambda each: places.position(each.node))

    @memoized([])
    def new(self, rule: Renaming, text: str) -> list[Form]:
        """A new name is its own evidence, so no record has to be known for it."""
        if rule.kind in ("method", "header", "path"):
            return list(self._find(rule, text))
        slots = self._records.keyed(text)
        is_common = rule.kind == "tag" and not words_of(text)[1:]
        if is_common:  # the old form has that key too, so only asking for it is new
            slots = [each for each in slots if self._is_asked_for(each)]
        found = [Form(text, each.node, each.node, each.action, slot=each) for each in slots]
        for origin in () if is_common else self._records.texts(text):
            found += [Form(text, origin, origin, "declared"), *self._used(text, origin)]
        if rule.kind == "value":
            named = self._modules.named(text, Part.PRODUCTION, self._records.near.__contains__)
            found += [Form(text, each, each, "declared") for each in named]
        return found

    def all_new(self, rule: Renaming) -> list[Form]:
        return [each for text in rule.successors for each in self.new(rule, text)]

    def of_requests(self, *, is_new: bool) -> Iterator[Form]:
        """The methods, and the paths that stand for them."""
        for rule in self._spec.renamed.values():
            if rule.kind == "method" or (rule.kind == "path" and not rule.is_mild):
                yield from self.all_new(rule) if is_new else self.old(rule)
        rules = [each for each in self._spec.renamed.values() if each.kind == "method"]
        for method in self._spec.methods if rules and is_new else ():
            if method not in self._spec.renamed_methods.values():
                yield from self.new(rules[0], method)

    def _find(self, rule: Renaming, text: str) -> Iterator[Form]:
        find = {
            "method": self._methods,
            "header": self._headers,
            "path": self._paths,
            "key": self._keys,
            "value": self._values,
            "tag": self._values,
        }[rule.kind]
        for form in find(rule, text):
            if not self._modules.of(form.origin).source.may_import(rule.unless_imports):
                yield form

    def _used(self, text: str, origin: Node) -> Iterator[Form]:
        for site in self._graph.uses(origin):
            action: Action = "read" if site.is_read else "written"
            is_listed = site.role is Role.SENT and not site.is_single
            if is_listed or site.role in (Role.IDLE, Role.DECLARED):
                action = "declared"
            yield Form(text, site.node, origin, action, site)

    def _methods(self, rule: Renaming, method: str) -> Iterator[Form]:
        for origin in self._names.literals(method):
            for form in self._used(method, origin):
                is_labelled = self._graph.key_above(form.site.end) if form.site else ""
                is_other = is_labelled and "/" not in method and not self._is_known(is_labelled)
                if not is_other and self._protocols.is_own(form.node):
                    yield form

    def _is_known(self, key: str) -> bool:
        """Whether a method may stand under the key."""
        return "method" in words_of(key) or key in (
            *self._spec.renamed_methods,
            *self._spec.versions,
        )

    def _headers(self, rule: Renaming, name: str) -> Iterator[Form]:
        origins = (*self._names.literals(name), *self._names.imported(name, Part.PRODUCTION))
        for origin in origins:
            yield from self._used(name, origin)

    def _paths(self, rule: Renaming, path: str) -> Iterator[Form]:
        """At the end of a longer text too."""
        bare = path.lstrip("/")
        found = self._modules.strings_holding(bare.lower(), Part.PRODUCTION)
        longer = tuple(each for each in rule.to if each != path and each.endswith(path))
        for origin in (*found, *self._names.imported(path, Part.PRODUCTION)):
            text = f"/{self._graph.origins(origin).text or path}"
            if text.endswith(f"/{bare}") and not text.endswith(longer):
                yield from self._used(path, origin)

    def _keys(self, rule: Renaming, key: str) -> Iterator[Form]:
        """What an SDK's class takes and gives is for that SDK's table to judge."""
        for slot in self._records.keyed(key):
            is_known = key in rule.telling or self._records.is_within(slot.shape, rule.within)
            is_object = slot.is_attribute and not self._modules.language.library.has_plain_objects
            is_respelled = slot.is_literal and self._graph.origins(slot.node).text != key
            is_sdks = self._names.is_sdk_path(slot.shape.maker)
            if is_known and not (is_sdks or is_object or is_respelled):
                yield Form(key, slot.node, slot.node, slot.action, slot=slot)

    def _values(self, rule: Renaming, value: str) -> Iterator[Form]:
        is_keyed = rule.telling or self._records.keyed(rule.under)
        for origin in self._records.texts(value) if is_keyed else ():
            is_told = value in rule.telling or self._has_telling_company(rule, origin)
            slots = self._records.slots.of_value(origin)
            found = [
                Form(value, node, origin, slot.action, slot=slot)
                for node, slot in slots
                if slot.key == snake_case(rule.under)
                if is_told
                or self._records.is_within(slot.shape, rule.within, f"{rule.under}={value}")
            ]
            if not found and value in rule.telling and not self._protocols.is_foreign(origin):
                found = [each for each in self._used(value, origin) if each.action == "read"]
            yield from found

    def _has_telling_company(self, rule: Renaming, origin: Node) -> bool:
        return not self._texts_in(group_around(origin)).isdisjoint(rule.telling)

    @memoized(set())
    def _texts_in(self, group: Node) -> set[str]:
        return places.words_in(group)[1]

    def _is_asked_for(self, slot: Slot) -> bool:
        """Whether code tests if the key is there, as it does to tell what kind a record is."""
        return slot.action == "read" and branches.is_test_of_presence(slot.node)
