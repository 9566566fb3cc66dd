"""Where a server picks what to do by a request's method."""

from collections import defaultdict
from functools import cached_property

from auditor.base.memo import memoized
from auditor.base.words import snake_case, words_of
from auditor.facts.context import Topic
from auditor.graph import places
from auditor.graph.places import Function, Node, Scope
from auditor.graph.run.conditions import holds
from auditor.graph.trace import Given, Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Atom


class Dispatch(Topic):
    @memoized([])
    def served(self, method: str) -> list[Site]:
        sites = (each for each in self.names.sites(method) if self._is_dispatch(each, method))
        named = (Site(each, each, Role.KEYED) for each in self._named.get(method, ()))
        return [each for each in (*sites, *named) if not self.protocols.is_foreign(each.node)]

    def fetching(self, handler: Node) -> list[Node]:
        """Where a handler that is only named after its method is fetched by that name."""
        is_named = any(handler in each for each in self._named.values())
        return self._reflections(handler) if is_named else []

    @memoized([])
    def _reflections(self, handler: Node) -> list[Node]:
        def is_by_method(key: Node) -> bool:
            sources = self.graph.about(key, Trace.sources)
            return any("method" in words_of(getattr(each, "name", "")) for each in sources)

        kind = handler.parent if isinstance(handler.parent, places.Class) else None
        lookups = self.graph.linker.reflections_on(kind) if kind else ()
        return [each for each in lookups if is_by_method(each.key)]

    @cached_property
    def _named(self) -> dict[str, list[Function]]:
        """For each method, the functions that are named after it and fetched by that name."""
        found, starts = defaultdict(list), set()
        is_possible = any(map(self.modules.holding, self.graph.library.reflecting))
        for method in sorted(self._methods, key=lambda m: ("/" not in m, m)) if is_possible else ():
            for function in self.graph.functions_ending(snake_case(method)):
                start = function.name.lower().removesuffix(snake_case(method))
                is_alike = "/" in method or (places.path_of(function), start) in starts
                if is_alike and self._reflections(function):
                    found[method].append(function)
                    starts.add((places.path_of(function), start))
        return found

    @memoized([])
    def served_as_alias(self, method: str) -> list[Site]:
        """Where an old method is served, which a table makes this one another name for."""
        aliases = (self.graph.origins(each.keyed_value).text for each in self.names.sites(method))
        olds = dict.fromkeys(each for each in aliases if each in self.spec.renamed_methods)
        return [site for each in olds for site in self.served(each)]

    def handlers(self, site: Site) -> list[Function]:
        """The functions that a table, a decorator or a registration gives the method."""
        call = places.call_taking(site.operand)
        if function := site.node if isinstance(site.node, Function) else places.decorated_by(call):
            return [function]
        if functions := self._of_class(site):
            return functions
        is_filed = site.keyed_value and self.graph.is_parameter(site.keyed_value)
        is_aside = call and site.operand in call.arguments[1:] and not is_filed
        if call and is_aside and not self._is_registration(call):
            return []  # a label, as for a log or an error's text
        row = site.node.parent if not site.is_single and site.role is Role.SENT else None
        row = row or (places.pair_around(site.way[0]) if site.way and site.keyed_value else None)
        filed = places.parts_of_row(site.keyed_value)
        given = call.arguments if call else [*filed, *(row.children() if row else ())]
        values = (
            places.value_under(each.key) if hasattr(each, "key") and call else each
            for each in given
            if each
        )
        return [
            f for each in values if each is not site.operand for f in self.graph.functions_at(each)
        ]

    def _is_registration(self, call: places.Call) -> bool:
        """By its name; or it cannot be read, takes just one thing more, and gives nothing."""
        is_statement = places.statement_around(call) is call and not call.is_awaited
        is_plain = (
            is_statement and len(call.arguments) == 2 and not self.graph.functions_at(call.callee)
        )
        return is_plain or self.words.serving.occur_in(places.name_of(call))

    def _of_class(self, site: Site) -> list[Function]:
        """Those that make the method's result, in a class which is declared for the method."""
        kind = places.class_declared_with(site.operand)
        mark = self.marks.get(self.graph.origins(site.node).text)
        functions = (each for each in kind.body if isinstance(each, Function)) if kind else ()
        return [each for each in functions if mark in places.keys_written_in(each)]

    def _is_canned(self, site: Site, method: str) -> bool:
        """Whether a table has the method's result under it, as a record or as a model."""
        if not (value := site.keyed_value) or not (mark := self.marks.get(method)):
            return False
        made = (value, *self.graph.linker.definitions(getattr(value, "callee", value)))
        models = (each for each in made if isinstance(each, places.Class))
        shapes = filter(None, map(self.records.slots.shape, models))
        makers = (each for each in made[1:] if isinstance(each, Function | places.Definition))
        if any(mark in places.keys_written_in(each) for each in (value, *makers)) or any(
            snake_case(mark) in s.values for s in shapes
        ):
            others = (each for each in self.spec.results if method not in self.spec.results)
            path = places.path_of(site.node)
            beside = (places.path_of(s.node) == path for m in others for s in self.served(m))
            return method in self.spec.results or any(beside)  # a request has the handshake's mark
        return False

    @cached_property
    def marks(self) -> dict[str, str]:
        """For each method, the key that tells its result."""
        rules = self.spec.negotiation
        marks = {method: each.mark for method, each in self.spec.results.items()}
        return marks | ({rules.handshake: rules.offer} if rules else {})

    def deciders(self, site: Site) -> list[Scope]:
        """The function that names the method, and those that take the outcome of its test."""
        takers = self.graph.uses(site.consumer) if site.role is Role.COMPARED else ()
        return places.runners_of(each.node for each in (site, *takers))

    @memoized(None)
    def given(self, method: str) -> Given:
        return lambda _, atom: self.outcome(atom, method)

    def outcome(self, atom: Atom, method: str) -> bool | None:
        """What is tested against any method is the request's."""
        if not isinstance(text := atom.constant, str) or atom.relation not in ("==", "starts with"):
            return None
        if self._handler_names and getattr(atom.node, "is_attribute", False):
            return self._handler_names.get(text) == method  # a member, fetched by a computed name
        is_named = atom.subject and atom.subject.name == "method" and not text.isupper()
        is_method = text in self._methods or is_named
        is_like = "/" in text[1:] and text.partition("/")[0] in self._families
        return holds(method, atom.relation, text) if is_method or is_like else None

    @cached_property
    def _handler_names(self) -> dict[str, str]:
        return {each.name: method for method, found in self._named.items() for each in found}

    @cached_property
    def _methods(self) -> set[str]:
        removed = (method for each in self.spec.features.values() for method in each.methods)
        return {*self.spec.methods, *removed, *self.spec.renamed_methods}

    @cached_property
    def _families(self) -> set[str]:
        return {method.partition("/")[0] for method in self._methods}

    def _is_dispatch(self, site: Site, method: str) -> bool:
        if site.role is Role.COMPARED:
            is_subject = any(map(places.is_constant, places.other_operands(site)))
            return not is_subject and ("/" in method or self._is_method(site, method))
        if self._is_canned(site, method):
            return True
        call = places.call_taking(site.operand)
        if self.handlers(site) or (call and self.words.serving.occur_in(places.name_of(call))):
            return site.role in (Role.KEYED, Role.SENT)
        if call and (len(call.arguments) != 2 or self.words.sending.occur_in(places.name_of(call))):
            return False
        others = call.arguments if call else [site.keyed_value]
        members = (each for each in others if each and getattr(each, "is_attribute", False))
        return any(not self.graph.linker.definitions(each) for each in members)

    def _is_method(self, site: Site, word: str) -> bool:
        """A common word is a method where its subject is called one, or has company."""

        def is_named(each: places.Node) -> bool:
            names = (places.name_of(each), *self.graph.names_behind(each))
            return any("method" in words_of(name) for name in names)

        scope = places.scope_of(site.node)
        company = (s for each in self._methods - {word} for s in self.names.sites(each))
        has_offer = (
            self.spec.negotiation and self.spec.negotiation.offer in places.words_in(scope)[1]
        )
        return (
            any(map(is_named, places.other_operands(site)))
            or bool(has_offer)
            or any(places.scope_of(each.node) is scope for each in company)
        )
