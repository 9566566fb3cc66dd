"""Which uses of an old error code would go wrong against a conforming peer."""

from collections.abc import Iterator, Sequence

from auditor.base.memo import memoized
from auditor.base.words import words_of
from auditor.facts.context import Context, Topic
from auditor.facts.context.versions import Lane
from auditor.facts.errors.codes import Code, Codes, CodeUse
from auditor.graph import places
from auditor.graph.places import Node
from auditor.graph.run.conditions import holds
from auditor.graph.trace import Given
from auditor.graph.uses import Role, Site
from auditor.graph.values import Focus
from auditor.spec.model.codes import JSON_RPC_ERRORS, Error
from auditor.workspace.modules import Part


class Staleness(Topic):
    def __init__(self, context: Context, codes: Codes) -> None:
        super().__init__(context)
        self._codes = codes

    @memoized([])
    def stale_uses(self, code: Code) -> list[CodeUse]:
        """The uses in production that a conforming peer would misunderstand, or be missed by."""
        if code.is_test or code.is_bound:
            return []
        return [use for use in self.judged_uses(code) if self._is_stale(code, use)]

    def is_fault(self, code: Code) -> bool:
        """Stale, and not just a released number that is kept for older peers."""
        uses = self.stale_uses(code)
        is_draft = self.spec.retired(code.value) is None
        return bool(uses) and (is_draft or not self.is_legacy_only(uses))

    def is_awaited(self, code: Code) -> bool:
        """Whether other code looks for the number and would not follow it to its new value."""
        return any(each is not code for each in self._awaiting(code.value))

    @memoized([])
    def _awaiting(self, value: int) -> list[Code]:
        def is_waiting(code: Code, use: CodeUse) -> bool:
            is_settled = use.own_meaning or self.is_tolerated(use) or self.stale_uses(code)
            return use.is_accepted and not is_settled

        own = (each for each in self._codes.numbered(value) if not each.is_test)
        return [code for code in own if any(is_waiting(code, u) for u in self.judged_uses(code))]

    def judged_uses(self, code: Code) -> list[CodeUse]:
        uses = [use for use in code.uses if not use.is_test and (use.is_emitted or use.is_accepted)]
        return [use for use in uses or [code.definition] if use.protocol in (self.spec.title, None)]

    def is_legacy_only(self, uses: Sequence[CodeUse]) -> bool:
        """Whether only older peers get it. If none is named, it must mean their error."""
        is_served = self.era.name == "dual" or (self.era.modern and all(use.rule for use in uses))
        return bool(is_served) and all(self.lane(use) is Lane.LEGACY for use in uses)

    def lane(self, use: CodeUse) -> Lane | None:
        return self.lanes.at(use.site)

    def error_of(self, code: Code, use: CodeUse) -> Error | None:
        return self.spec.errors[use.rule] if use.rule else self.spec.retired(code.value)

    @memoized(False)
    def is_tolerated(self, use: CodeUse) -> bool:
        """Whether the code that replaced it is handled too: beside it, or on the same way."""
        site, released = use.site, self.spec.errors[use.rule].code if use.rule else None
        if released is None:
            return False
        if not site.is_single and released in self.graph.origins(site.operand).known:
            return True
        given = (self.graph.origins(each) for each in places.given_with(site.operand))
        if any(released in each.known for each in given if each.is_complete):
            return True
        if use.is_emitted:
            return False
        if site.role is Role.IDLE or not places.function_of(site.node):
            path = places.path_of(site.node)
            return released in self.modules.of(site.node).numbers or any(
                places.path_of(each.node) == path for each in self._codes.sites(released)
            )
        scope = places.scope_of(site.node)
        if self._is_provided_for(released, scope):
            return True
        tests = (
            each.node
            for each in self._codes.sites(released)
            if each.is_read or each.role is Role.KEYED
        )
        return self.names.are_near([site.node], tests)

    def is_renumbered(self, code: Code, use: CodeUse) -> bool:
        """Whether the project turns this number into the released one on its way out."""
        path = places.path_of(use.node)
        return any(path in self._reach(each) for each in self._translations(code.value))

    @memoized(None)
    def given(self, code: int) -> Given:
        """What is tested against any error's code is that of the error at hand."""
        return lambda _, atom: (
            holds(code, atom.relation, atom.constant) if atom.constant in JSON_RPC_ERRORS else None
        )

    def _is_stale(self, code: Code, use: CodeUse) -> bool:
        error = self.error_of(code, use)
        former = error and error.former(code.value)
        if not error or not former:
            return False
        if code.value not in self.spec.codes.watched:
            is_wrong = former.is_draft and use.is_stated and self._is_modern_by_hand(use)
        elif former.is_draft:
            is_wrong = use.rule is not None
        elif use.protocol is None:  # a neighbour may use the number with the same meaning
            is_wrong = False
        elif use.rule is None:
            is_sent = use.is_emitted and self.era.modern and not self.spec.reserves(code.value)
            is_wrong = bool(is_sent) and self.lane(use) is not Lane.LEGACY and self._may_go_out(use)
        else:
            is_wrong = use.is_emitted or (use.is_accepted and error.code is not None)
        return is_wrong and not (
            self.is_tolerated(use)
            or (use.is_accepted and self._is_reported(use.node))
            or self.is_renumbered(code, use)
            or (use.is_emitted and self._is_replaced_when_caught(code, error))
            or (error.code is None and self._is_withheld(code.value))
        )

    def _may_go_out(self, use: CodeUse) -> bool:
        """Whether a number with a meaning of its own may become the code of a peer's error."""
        if self.era.has_modern_sdk and not self.protocols.is_own_nearby(use.node, 1):
            return False
        call, linker = places.call_taking(use.site.operand), self.graph.linker
        kind = self.records.slots.class_made(call) if call else None
        name = self.graph.key_above(use.site.operand)
        if not kind or linker.outside_bases(kind) or name in ("", "code"):
            return True
        fields = (each for each in linker.member(kind, name) if isinstance(each, places.Definition))
        readers = (
            each for field in fields for each in self.modules.named(field.name, Part.PRODUCTION)
        )
        sites = (
            site for each in readers if hasattr(each, "base") for site in self.graph.uses(each)
        )
        return any(
            self.graph.key_above(each.end) == "code"
            or places.is_raised(places.call_taking(each.end))
            for each in sites
        )

    def _is_reported(self, test: Node) -> bool:
        """Whether a checker looks for it among modern peers, in order to complain of it."""
        return self.intent.is_bad_on_purpose(test) and self.lanes.of(test) is not Lane.LEGACY

    @memoized(False)
    def _is_withheld(self, value: int) -> bool:
        """Whether the project catches a retired number, and gives modern peers another error."""
        uses = (use for code in self._codes.numbered(value) for use in code.uses)
        return any(
            self.lanes.guarded(node) is Lane.MODERN
            for use in uses
            if use.site.role is Role.COMPARED and not use.is_test
            for other in self.spec.codes.standard.values()
            for node in self._replacements(use.site, value, other)
        )

    def _is_replaced_when_caught(self, code: Code, error: Error) -> bool:
        """Whether its error's class has a handler that modern peers get the released code from."""
        kind = places.class_of(code.node)
        named = self.graph.linker.references(kind) if kind and error.code else ()
        handlers = {each for node in named if (each := places.handler_catching(node))}
        return any(
            places.handler_around(each.node) in handlers and self.lanes.at(each) is not Lane.LEGACY
            for each in (self._codes.sites(error.code) if handlers and error.code else ())
            if not each.is_read
        )

    def _is_modern_by_hand(self, use: CodeUse) -> bool:
        """The handshake refuses a version with the same borrowed code, and rightly so."""
        if not self.spec.meta or use.site.role is Role.IDLE:
            return bool(self.era.modern)
        reads = (site.node for site in self.names.sites(self.spec.meta.version))
        return self.names.are_near([use.node], reads)

    @memoized(False)
    def _is_provided_for(self, code: int, scope: places.Scope) -> bool:
        spoken_of = (word for text in places.words_in(scope)[1] for word in words_of(text[:500]))
        return str(-code) in spoken_of or self._is_in_range(code, scope)

    def _is_in_range(self, code: int, scope: places.Scope) -> bool:
        for test in (each for each in places.comparisons_in(scope) if len(each.operands) == 3):
            low, _, high = (self.graph.origins(each).only for each in test.operands)
            if (
                isinstance(low, int)
                and isinstance(high, int)
                and min(low, high) <= code <= max(low, high)
            ):
                return True
        return False

    @memoized([])
    def _translations(self, value: int) -> list[Node]:
        """Where a table or a test puts the released code in this one's place."""
        released = {each.code for each in self.spec.errors_numbered(value).values() if each.code}
        sites = (u.site for code in self._codes.numbered(value) for u in code.uses if not u.is_test)
        own = (each for each in self._codes.numbered(value) if not each.is_test)
        pairs = filter(None, (places.pair_around(each.node) for each in own))
        return [
            *(each for each in pairs if self.graph.origins(each.items[1]).only in released),
            *(site.node for site in sites if any(self._gives(site, value, e) for e in released)),
        ]

    def _gives(self, site: Site, old: int, new: int) -> bool:
        if places.name_of(places.call_taking(site.operand)) in self.graph.library.zipping:
            return any(new in self.graph.origins(e).known for e in places.given_with(site.operand))
        if site.role is not Role.COMPARED:
            return self.graph.origins(site.keyed_value).only == new
        return any(self._replacements(site, old, new))

    def _replacements(self, test: Site, old: int, new: int) -> Iterator[Node]:
        """Where the new code is used because the test has found the old one."""
        scope, focus = places.scope_of(test.node), Focus(frozenset([old]))
        sent = (each.node for each in self._codes.sites(new) if not each.is_read)
        return (
            each
            for each in (*sent, *self._codes.literals(new))
            if places.scope_of(each) is scope
            and self.graph.reaches(each, focus, self.given(old))
            and not self.graph.reaches(each, focus, self.given(0))
        )

    @memoized(frozenset())
    def _reach(self, translation: Node) -> frozenset[str]:
        """The files whose errors may leave through it: its own, its users, and their imports."""
        holders = places.definitions_around(translation)[:2]
        users = [translation, *(r for each in holders for r in self.graph.linker.references(each))]
        readers = () if places.function_of(translation) else places.functions_of(users)
        users += [
            call
            for each in readers
            if places.is_short(each)
            for call in self.graph.invocations(each)
        ]
        files = set(map(self.modules.of, users))
        files |= {facade for each in files for facade in self.modules.facades_of(each.source.path)}
        return frozenset(
            path for each in files for path in (each.source.path, *self.modules.imported_by(each))
        )
