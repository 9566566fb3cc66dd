"""Every error-code literal, with what each of its uses does and means."""

from collections.abc import Collection, Iterator
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from auditor.base.memo import memoized
from auditor.base.words import says
from auditor.facts.context import Topic
from auditor.facts.errors.meanings import Wording
from auditor.graph import places
from auditor.graph.places import Node
from auditor.graph.uses import Role, Site
from auditor.graph.wording import (
    class_of_code,
    far_texts,
    name_of_row,
    near_texts,
    options_beside,
    passed_texts,
)
from auditor.spec.model.codes import Error
from auditor.workspace.modules import Part


class CodeUse(Struct, frozen=True):
    site: Site
    protocol: str | None
    rule: str | None
    """Which of the errors that ever had this number it stands for."""
    is_stated: bool
    """Its own name, message or data says so, and not just the code around it."""
    own_meaning: str
    """What it is said to mean, when that is none of them."""
    is_test: bool

    @property
    def node(self) -> Node:
        return self.site.node

    @property
    def is_emitted(self) -> bool:
        return self.site.role in (Role.SENT, Role.DECLARED)

    @property
    def is_accepted(self) -> bool:
        return self.site.role in (Role.COMPARED, Role.KEYED, Role.LOOKED_UP)


class Code(Struct, frozen=True, eq=False):
    node: Node
    value: int
    is_test: bool
    is_bound: bool
    """It marks one end of a range, and is no code."""
    definition: CodeUse
    """The literal as it is written, judged by its own name and surroundings."""
    uses: tuple[CodeUse, ...]
    """Where it ends up. For a literal with no name, that is `definition` alone."""

    @property
    def name(self) -> str:
        return places.name_of(self.definition.site.origin_name)


class Codes(Topic):
    @cached_property
    def watched(self) -> list[Code]:
        span = self.spec.codes.watched
        origins = self.graph.with_computed(self.modules.numbers(span.members, Part.ALL))
        found = ((origin, self._number(origin)) for origin in origins)
        return [self._code(origin, value) for origin, value in found if value in span]

    def borrowed(self) -> Iterator[Code]:
        """Codes that a draft borrowed from JSON-RPC, where production lacks the released one."""
        for error in self.spec.errors.values() if self.modules.is_spoken else ():
            olds = [each.code for each in error.was if each.code not in self.spec.codes.watched]
            if olds and error.code and not self.literals(error.code):
                yield from (self._code(node, old) for old in olds for node in self.literals(old))

    def literals(self, value: int) -> list[Node]:
        """Those in production."""
        return [*self.modules.numbers(range(value, value + 1), Part.PRODUCTION)]

    @memoized([])
    def sites(self, value: int) -> list[Site]:
        """Every use in production, of a literal or of an SDK's constant."""
        origins = (*self.literals(value), *self.names.imported(value, Part.PRODUCTION))
        return [site for origin in origins for site in self.graph.uses(origin)]

    def numbered(self, value: int) -> Iterator[Code]:
        """Of a number outside the watched range, only those in tests."""
        if value in self.spec.codes.watched:
            return (code for code in self.watched if code.value == value)
        return (self._code(each, value) for each in self.modules.in_tests(value))

    def _number(self, origin: Node) -> int:
        text = str(self.graph.origins(origin).only)
        return int(text) if text.removeprefix("-").isdecimal() else 0

    @memoized(None)
    def _code(self, origin: Node, value: int) -> Code:
        sites = self.graph.uses(origin)
        # Digits in a string can be tested for, but an error's code is always sent as a number.
        unused = (Role.IDLE, Role.SENT) if self.graph.origins(origin).text else (Role.IDLE,)
        uses = tuple(self._use(origin, site, value) for site in sites if site.role not in unused)
        explained = {each.name for use in uses if use.is_stated for each in use.site.trail}
        uses = tuple(replace(u, own_meaning="") if u.own_meaning in explained else u for u in uses)
        definition = next((use for use in uses if use.node is origin), None)
        if definition is None:
            first = Site(origin, origin, Role.IDLE, sites[0].trail[:1] if sites else ())
            definition = self._use(origin, first, value)
        name = places.name_of(definition.site.origin_name)
        is_bound = bool(uses) and all(use.site.role is Role.BOUND for use in uses)
        if value in self.spec.codes.edges and self.words.bounds.occur_in(name):
            is_bound = not any(self._is_an_errors_code(use.site) for use in uses if not use.is_test)
        return Code(origin, value, self.modules.is_test(origin), is_bound, definition, uses)

    def _is_an_errors_code(self, site: Site) -> bool:
        is_raised = places.is_raised(places.call_taking(site.operand))
        is_placed = is_raised or self.graph.key_above(site.operand) == "code"
        return site.role is Role.SENT and site.is_single and is_placed

    def _use(self, origin: Node, site: Site, value: int) -> CodeUse:
        candidates = self.spec.errors_numbered(value)
        near = (
            *self._stating(origin, site, candidates.values()),
            *near_texts(self.graph, origin, site),
        )
        filler = self.words.filler.union(self.spec.identity.words)
        wording = Wording(near, (), filler)
        if candidates and not any(map(wording.states, candidates.values())):
            wording = Wording(near, tuple(far_texts(self.graph, site)), filler)
        rule = next((rule for rule, error in candidates.items() if wording.means(error)), None)
        rule = rule or self._by_company(site, value, is_silent=not wording.own_meaning)
        return CodeUse(
            site=site,
            protocol=self.protocols.of(site.node),
            rule=rule,
            is_stated=rule is not None and wording.states(candidates[rule]),
            own_meaning="" if rule else self._own_meaning(site, wording, value),
            is_test=self.modules.is_test(site.node),
        )

    def _stating(self, origin: Node, site: Site, errors: Collection[Error]) -> Iterator[str]:
        """The names nearby that count where they state one of the errors, and else say nothing."""
        data = {key for error in errors for key in error.data}
        yield from sorted(data.intersection(options_beside(site)))
        if errors and site.role is Role.SENT and site.trail:
            passed = [text for _, texts in passed_texts(self.graph, site) for text in texts]
            if any(all(says(text, each.words) for text in passed) for each in errors):
                yield from passed[:1]
        kind = class_of_code(self.graph, origin)
        holders = (places.name_of(kind), name_of_row(self.graph, site) if errors else "")
        yield from (name for name in holders if any(says(name, each.words) for each in errors))
        if kind:
            given = map(places.name_of, self.graph.constructor_arguments(kind))
            yield from sorted(data.intersection(given))

    def _own_meaning(self, site: Site, wording: Wording, value: int) -> str:
        """None where it is about the error that has the number, or is filed under an old one."""
        errors = self.spec.errors.values() if self.spec.reserves(value) else ()
        current = [each for each in errors if each.code == value]
        formers = {former.code for each in current for former in each.was}
        keys = (getattr(each, "key", None) for each in (*site.trail, site.operand.parent))
        is_successor = any(self.graph.origins(key).only in formers for key in keys)
        return "" if is_successor or any(map(wording.touches, current)) else wording.own_meaning

    def _by_company(self, site: Site, value: int, *, is_silent: bool) -> str | None:
        """A draft's number stands for its error among all the draft's, or among released ones."""
        watched = self.spec.codes.watched
        drafts = {
            former.code: rule
            for rule, error in self.spec.errors.items()
            for former in error.was
            if former.is_draft and former.code in watched
        }
        if value not in drafts or len(drafts) < 2:
            return None
        table = places.record_around(site.end) if site.role is Role.KEYED else None
        listed = places.keys_of(table) if table else [site.operand]
        company = {v for each in listed for v in self.graph.origins(each).known if v in watched}
        released = {self.spec.errors[rule].code for old, rule in drafts.items() if old != value}
        successor = self.spec.errors[drafts[value]].code or 0
        is_left_behind = {value} < company <= {value, *released} and not self.sites(successor)
        return drafts[value] if company == set(drafts) or (is_silent and is_left_behind) else None
