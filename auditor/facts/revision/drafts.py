"""Where code holds a name or a shape that existed only in a draft."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Literal

from msgspec import Struct

from auditor.base.words import says, snake_case, words_of
from auditor.facts.context import Context, Topic
from auditor.facts.context.versions import Lane
from auditor.facts.messages.results import Results
from auditor.graph import branches, mentions, places
from auditor.graph.guards import NEVER
from auditor.graph.places import Class, Definition, Node
from auditor.graph.trace import Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Atom, Focus, Symbol, Value, provenance
from auditor.spec.model.changes import Provisional
from auditor.spec.model.eras import Negotiation
from auditor.workspace.modules import Part

_MOST_STEPS_BACK = 10


class DraftUse(Struct, frozen=True):
    node: Node
    was: str
    action: Literal["sends", "expects"]
    is_beside_released: bool = False
    sites: tuple[Site, ...] = ()
    """Where a constant is used."""


class Drafts(Topic):
    def __init__(self, context: Context, results: Results) -> None:
        super().__init__(context)
        self._results = results

    def uses(self, rule: Provisional, part: Part = Part.PRODUCTION) -> list[DraftUse]:
        find = {
            "text": self._texts,
            "field": self._fields,
            "data": self._data,
            "required": self._demands,
        }[rule.kind]
        found = {use.node: use for was in rule.was for use in find(rule, was, part)}
        own = (use for use in found.values() if not self.protocols.is_foreign(use.node))
        return [use for use in own if self._is_placed(use, rule) and not self._is_older(use, rule)]

    def _is_placed(self, use: DraftUse, rule: Provisional) -> bool:
        slots = filter(None, map(self.records.slots.of_key, (site.end for site in use.sites)))
        return not rule.within or any(self.records.is_within(s.shape, rule.within) for s in slots)

    def _is_older(self, use: DraftUse, rule: Provisional) -> bool:
        """Whether it is there for the older revision that released the same name."""
        if not rule.released_in:
            return False
        return not self.era.modern or self.lanes.is_kept_for_older(use.node)

    def in_tests(self, rule: Provisional) -> list[DraftUse]:
        return self.uses(rule, Part.TESTS)

    def is_released_beside(self, pin: Node, rule: Provisional) -> bool:
        """Whether a test that holds the released form is about the same thing."""
        if rule.kind != "field":
            return True
        signs = (rule.under, self.spec.results[rule.under].mark)
        about = (site.node for text in signs for site in self.names.sites(text, Part.TESTS))
        return self.names.are_near((each.node for each in self.graph.uses(pin)), about)

    def is_certain(self, use: DraftUse, rule: Provisional) -> bool:
        """A draft version that is sent, in a file that never names the released one."""
        is_sent_version = rule.now == self.spec.revision and use.action == "sends"
        is_alone = self.spec.revision not in self.modules.of(use.node).strings
        return (
            is_sent_version
            and is_alone
            and not use.is_beside_released
            and not self.lanes.reaches_legacy(use.node)
        )

    def _texts(self, rule: Provisional, was: str, part: Part) -> Iterator[DraftUse]:
        is_common = rule.under and rule.now not in self.spec.modern_versions
        if (
            is_common
            and not self.names.keys(rule.under)
            and not any(self.modules.in_tests(rule.under))
        ):
            return  # a common word is not even looked for
        for origin in self.names.literals(was, part):
            sites = self.graph.uses(origin)
            if not rule.under or (
                self.protocols.is_own(origin) and any(self._is_under(s, rule.under) for s in sites)
            ):
                is_read = bool(sites) and all(site.is_read for site in sites)
                is_beside = self.names.is_second_choice(origin, rule.now)
                yield DraftUse(origin, was, "expects" if is_read else "sends", is_beside, sites)

    def _is_under(self, site: Site, key: str) -> bool:
        """Whether the value is given to, or compared with, something of that name."""
        return any(says(name, [words_of(key)]) for name in self.names.labels(site))

    def _fields(self, rule: Provisional, was: str, part: Part) -> Iterator[DraftUse]:
        """A field that left the top of one method's result: written, read, or declared."""
        mark = self.spec.results[rule.under].mark
        if part is Part.TESTS:
            written = [
                self._results.keys_of(each).get(was)
                for each in self._results.marked(rule.under, part)
            ]
        else:
            fields = (each.fields.entries.get(was) for each in self._results.of(rule.under))
            written = [each.node for each in fields if each]
            yield from self._declarations(rule, was, mark)
        released = [site.node for site in self.names.sites(rule.now, part)] if any(written) else []
        for key in filter(None, written):
            is_stamped = part is Part.PRODUCTION and any(
                s.role is Role.KEYED and places.path_of(s.node) == places.path_of(key)
                for s in self.names.sites(rule.now)
            )
            yield DraftUse(key, was, "sends", is_stamped or self.names.are_near([key], released))
        rules = self.spec.negotiation
        if rules and (self.names.sites(rule.under, part) or self.names.sites(mark, part)):
            for site in self.names.keys(was, part):
                if site.is_read and site.is_single and self._reads_result_of(rule, site, rules):
                    yield DraftUse(site.node, was, "expects", self.names.is_beside(site, rule.now))

    def _declarations(self, rule: Provisional, was: str, mark: str) -> Iterator[DraftUse]:
        """The models that cannot be filled without a field which peers no longer send there."""
        for model in dict.fromkeys(
            self._models_with(mark) if self.modules.is_spoken and mark else ()
        ):
            fields = (
                f for each in self.graph.linker.lineage(model) for f in places.fields_of(each)
            )
            for field in fields:
                key = self.graph.origins(field.alias).text or field.name
                if snake_case(key) == snake_case(was) and self._mirrors_wire(model, field):
                    is_beside = field.value is not None and bool(self.names.sites(rule.now))
                    yield DraftUse(field.alias or field.target, was, "expects", is_beside)

    def _models_with(self, key: str) -> Iterator[Class]:
        named = (
            n
            for s in sorted({key, snake_case(key)})
            for n in self.modules.named(s, Part.PRODUCTION)
        )
        aliases = (site.end for site in self.names.sites(key))
        return filter(None, (places.class_of(e) for e in (*named, *aliases) if places.field_at(e)))

    def _mirrors_wire(self, model: Class, field: Definition) -> bool:
        """A plain class that the project fills or writes out by hand has keys of its own choice."""
        linker = self.graph.linker
        if not model.is_model:
            return False
        if not field.annotation or self._may_have_wire_keys(model, field):
            return bool(field.annotation)
        is_written_out = any(places.class_of(each) is model for each in linker.references(field))
        return not is_written_out and not self._is_filled(model)

    def _may_have_wire_keys(self, model: Class, field: Definition) -> bool:
        """Whether a library writes it out, and may spell the field as peers do."""
        linker, library = self.graph.linker, self.graph.library
        bases = set(linker.outside_bases(model)).difference(library.tuples)
        options = (mentions.vocabulary(each) for each in linker.lineage(model))
        is_respelled = field.alias or any(not e.isdisjoint(library.aliasing) for e in options)
        is_plain = bases <= {*library.plain_bases} and field.name.islower() and not is_respelled
        return bool(bases) and not is_plain

    def _is_filled(self, model: Node | None) -> bool:
        references = self.graph.linker.references(model) if isinstance(model, Class) else ()
        return any(call.arguments[1:] for call in filter(None, map(places.call_of, references)))

    def _reads_result_of(self, rule: Provisional, read: Site, rules: Negotiation) -> bool:
        """By the value's source; else by the last request before, or the function's name."""
        method, released, container = rule.under, rule.now, read.container
        name = places.name_of(container)
        if not container or (self.spec.meta and self.spec.meta.is_named_by(name)):
            return False
        key = places.key_read_by(container)
        if key and {"result", words_of(method)[-1]}.isdisjoint(words_of(key)):
            return False  # it lies deeper, or in a record of the project's own making
        own = {method: True, rules.handshake: False}
        if asked := set(self.graph.about(container, partial(_asked, own))):
            is_only_way = not self.modules.is_test(container) and not self.names.sites(released)
            return asked == {True} or (True in asked and is_only_way)
        if says(name, rules.handshake_words):
            return False
        own |= {self.spec.results[method].mark: True, rules.offer: False}
        scope, verb = places.scope_of(read.node), words_of(method)[-1]
        part = self.modules.part_of(scope)
        signs = [
            (site.node, is_own)
            for text, is_own in own.items()
            for site in self.names.sites(text, part)
            if site.role is not Role.KEYED  # as a server writes it, or lists its handlers
        ]
        for named in (*places.calls_in(scope), scope):
            is_handshake = says(places.name_of(named), rules.handshake_words)
            if is_handshake or verb in words_of(places.name_of(named)):
                signs.append((named, not is_handshake))
        earlier = [
            p
            for p in signs
            if p[0].start < read.node.start and scope in (p[0], places.scope_of(p[0]))
        ]
        node, is_own = max(earlier, key=lambda pair: pair[0].start, default=(scope, False))
        return is_own and (node is not scope or self.lanes.guarded(read.node) is not Lane.LEGACY)

    def _data(self, rule: Provisional, was: str, part: Part) -> Iterator[DraftUse]:
        """A key of one error's data."""
        code = self.spec.errors[rule.under].code
        for site in self.names.keys(was, part):
            if site.role is Role.KEYED and (data := places.record_around(site.end)):
                uses = (each.operand for each in self.graph.uses(data))
                errors = filter(
                    None, (places.record_around(each) or places.call_taking(each) for each in uses)
                )
                if any(code in self.graph.values_below([each]) for each in errors):
                    yield DraftUse(site.node, was, "sends", rule.now in self._results.keys_of(data))
            elif (
                site.role is Role.LOOKED_UP
                and site.container
                and "data" in self.graph.names_behind(site.container)
            ):
                kind = places.class_of(site.node)
                made = filter(places.call_of, self.graph.linker.references(kind) if kind else ())
                ways = (pair for each in (site.node, *made) for pair in branches.conditions(each))
                tested = (test for test, is_true in ways if is_true)
                if code in self.graph.values_below(
                    (*tested, *(places.fields_of(kind) if kind else ()))
                ):
                    yield DraftUse(site.node, was, "expects", self.names.is_beside(site, rule.now))

    def _demands(self, rule: Provisional, was: str, part: Part) -> Iterator[DraftUse]:
        """A key that became optional, where its absence is refused."""
        for site in () if part is Part.TESTS else self.names.sites(was):
            if self._is_demanded(site, was):
                yield DraftUse(site.node, was, "expects")
            elif site.role is Role.LOOKED_UP and places.is_optional(site.consumer):
                tested = (each.inside or each.node for each in self.graph.uses(site.consumer))
                refusing = (each for each in tested if self._refuses_absence(each, site, was))
                yield from (DraftUse(each, was, "expects") for each in islice(refusing, 1))

    def _is_demanded(self, site: Site, key: str) -> bool:
        if not site.is_single and any(
            self.words.required.occur_in(each.name) for each in site.trail
        ):
            return True
        if field := places.field_at(site.end):
            return field.value is None and not self._is_filled(field.parent)
        if site.role is Role.LOOKED_UP:
            is_own = site.container and key in self._results.keys_of(site.container)
            if is_own or (places.is_optional(site.consumer) and not self._is_miss_refused(site)):
                return False
            tests = (test for test, _ in branches.conditions(site.consumer))
            return key not in self.graph.values_below(tests)
        if site.role is not Role.COMPARED or not site.container:
            return False
        is_absent = branches.is_negative(site.consumer)
        whole = places.comprehension_around(site.consumer)
        outcomes = [each.node for each in self.graph.uses(whole)] if whole else [site.consumer]
        return any(
            self.intent.is_refusal(branches.consequences(e, is_true=is_absent)) for e in outcomes
        )

    def _is_miss_refused(self, read: Site) -> bool:
        """Whether it has no default, and the error that its absence raises becomes a refusal."""
        misses = self.graph.library.misses
        handlers = (
            each
            for _, each in mentions.handlers_around(read.node)
            if any(places.name_of(kind) in misses for kind in each.caught)
        )
        first = None if getattr(read.consumer, "default", None) else next(handlers, None)
        return bool(
            first and places.always_exits(first.body) and self.intent.is_refusal(first.body)
        )

    def _refuses_absence(self, value: Node, read: Site, key: str) -> bool:
        """Whether a test of the value leads to an error when that key alone is missing."""
        required = self.spec.meta.required if self.spec.meta else ()

        def without_key(_: Trace, atom: Atom) -> bool | None:
            tested, when_present = atom.presence
            is_known = tested in (key, *required) or (tested and atom.relation != "true")
            return when_present == (tested != key) if is_known else None

        block = branches.when_absent(value)
        leads = frozenset(places.functions_of([read.node]))
        if not places.always_exits(block) or not self.intent.is_refusal(block):
            return False
        focus = Focus(
            frozenset([key]),
            frozenset([read.node, block[-1]]),
            leads,
            lambda a: bool(a.presence[0]),
        )

        def refusals(trace: Trace) -> Iterator[bool]:
            """In a helper that is given the key, its other arguments may decide."""
            call = places.call_taking(read.operand)
            met = (
                each for each in trace.meetings if each.node is block[-1] and call in each.frame.via
            )
            return (trace.given(each.guard, without_key) != NEVER for each in met)

        if read.inside:
            return any(self.graph.ask(places.scope_of(read.node), focus, refusals) or ())
        return bool(self.graph.reaches(block[-1], focus, without_key))


def _asked(methods: dict[str, bool], trace: Trace, value: Value) -> set[bool]:
    """For each of the methods whose answer the value may come from, what `methods` has for it."""
    level = [value]
    for _ in range(_MOST_STEPS_BACK):
        sources = [each for source in level for each in provenance(source)]
        if found := {
            methods[text] for each in sources if (text := getattr(each, "value", None)) in methods
        }:
            return found
        unknown = [
            each
            for each in sources
            if isinstance(each, Symbol) and getattr(each.node, "kind", "") != "receiver"
        ]
        level = list(dict.fromkeys(v for each in unknown for v in trace.steps_back(each)))
    return set()
