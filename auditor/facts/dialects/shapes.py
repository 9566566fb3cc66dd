"""Records that lack a required key, and results that lack the member which should hold them."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.base.words import snake_case
from auditor.facts.context import Context, Topic
from auditor.facts.context.versions import Lane
from auditor.facts.messages.dispatch import Dispatch
from auditor.graph import branches, places
from auditor.graph.answers import Answers
from auditor.graph.places import Function, Node
from auditor.graph.uses import Role, Site
from auditor.spec.model.messages import RecordKind, Wrapper

_ENVELOPE = "result"


class Incomplete(Struct, frozen=True):
    node: Node
    missing: tuple[str, ...]


class Misshapen(Struct, frozen=True):
    node: Node
    key: str
    made: Node
    served: Node


class Shapes(Topic):
    def __init__(self, context: Context, dispatch: Dispatch) -> None:
        super().__init__(context)
        self._dispatch = dispatch

    def incomplete(self, kind: RecordKind) -> Iterator[Incomplete]:
        for shape in self.records.of_kind(kind) if kind.required else ():
            missing = tuple(key for key in kind.required if snake_case(key) not in shape.values)
            is_lacking = (
                missing and shape.values and shape.is_closed and not self._is_added(missing)
            )
            if is_lacking and not self.lanes.is_kept_for_older(shape.node):
                yield Incomplete(shape.node, missing)

    def _is_added(self, keys: tuple[str, ...]) -> bool:
        """Whether code stores those keys into records that it did not make, as this one may be."""
        return all(
            any(each.action == "written" and each.is_stored for each in self.records.keyed(key))
            for key in keys
        )

    def unwrapped(self, method: str, wrapper: Wrapper) -> Iterator[Misshapen]:
        aliased = self._dispatch.served_as_alias(method)
        for site in (*self._dispatch.served(method), *aliased):
            answers = Answers(self.graph, self.records.slots, _ENVELOPE)
            handlers = self._dispatch.handlers(site)
            found = [
                Misshapen(node, key, shape.node, site.node)
                for node, shape in answers.of(self._answering(site, handlers))
                for key, kind in wrapper.one_of.items()
                if self.records.is_within(shape, [kind])
                and not shape.values.keys() & wrapper.one_of
                if site in aliased or Lane.LEGACY not in map(self.lanes.guarded, (node, shape.node))
            ]
            on_the_way = {*handlers, *answers.entered, *self._dispatchers(site)}
            if found and not self._wraps(on_the_way, wrapper):
                yield found[0]

    def overwrapped(self, method: str, wrapper: Wrapper) -> Iterator[Misshapen]:
        """Where a result that should be bare is put under one of the wrapper's members."""
        key = next(iter(wrapper.one_of))
        for site in (each for each in self._dispatch.served(method) if each.is_single):
            answers = Answers(self.graph, self.records.slots, _ENVELOPE)
            for node, shape in answers.of(self._answering(site, self._dispatch.handlers(site))):
                if shape.is_closed and shape.values.keys() == {key}:
                    yield Misshapen(node, key, shape.node, site.node)
                    break

    def _answering(self, site: Site, handlers: list[Function]) -> list[Node]:
        if site.role is Role.COMPARED:
            return branches.on_match(site.consumer)
        return [each for handler in handlers for each in handler.body]

    def _dispatchers(self, site: Site) -> list[Function]:
        """The functions that get the handler's answer, with their helpers."""
        table = places.constant_around(site.node) or next(
            iter(places.definitions_around(site.node)), None
        )
        readers = self.graph.linker.references(table) if table else ()
        found = [*self.graph.climb(places.functions_of([site.node, *readers]), 1)]
        return found + (
            [] if site.role is Role.COMPARED else [h for f in found for h in self.graph.helpers(f)]
        )

    def _wraps(self, functions: set[Function], wrapper: Wrapper) -> bool:
        """Whether one of them makes a record that is such a member and no more."""
        return any(
            slot.action == "written"
            and places.function_of(slot.node) in functions
            and {key for key, value in slot.shape.values.items() if value} <= wrapper.one_of.keys()
            for key in list(wrapper.one_of)[:1]
            for slot in self.records.keyed(key)
        )
