"""Which uses of an old error code would go wrong against a conforming peer."""

from collections.abc import Sequence

from auditor.facts.codes import Code, Codes, CodeUse
from auditor.facts.era import Era
from auditor.facts.lanes import Lane
from auditor.facts.names import Names
from auditor.graph.flow import Role
from auditor.spec.model import Error, Spec
from auditor.workspace.module import scope_of


class Staleness:
    def __init__(self, codes: Codes, names: Names, era: Era, spec: Spec) -> None:
        self._codes = codes
        self._names = names
        self._era = era
        self._spec = spec

    def stale_uses(self, code: Code) -> list[CodeUse]:
        """The uses in production that a conforming peer would misunderstand, or be missed by."""
        if code.is_test or code.is_bound:
            return []
        return [use for use in self.judged_uses(code) if self._is_stale(code, use)]

    def is_fault(self, code: Code) -> bool:
        """Stale, and not just a released number that is kept for older peers."""
        uses = self.stale_uses(code)
        is_draft = self._spec.retired(code.value) is None
        return bool(uses) and (is_draft or not self.is_legacy_only(uses))

    def is_awaited(self, code: Code) -> bool:
        """Whether other code looks for the number and would not follow it to its new value."""
        others = (each for each in self._codes.numbered(code.value) if each is not code)
        return any(
            use.is_accepted
            and not (use.is_beside_released or use.own_meaning or self.stale_uses(each))
            for each in others
            if not each.is_test
            for use in self.judged_uses(each)
        )

    def judged_uses(self, code: Code) -> list[CodeUse]:
        uses = [use for use in code.uses if not use.is_test and (use.is_emitted or use.is_accepted)]
        return [
            use for use in uses or [code.definition] if use.protocol in (self._spec.title, None)
        ]

    def is_legacy_only(self, uses: Sequence[CodeUse]) -> bool:
        return self._era.name == "dual" and all(
            self._codes.lane(use) is Lane.LEGACY for use in uses
        )

    def error_of(self, code: Code, use: CodeUse) -> Error | None:
        return self._spec.errors[use.rule] if use.rule else self._spec.retired(code.value)

    def _is_stale(self, code: Code, use: CodeUse) -> bool:
        error = self.error_of(code, use)
        former = error and error.former(code.value)
        if not error or not former or use.is_beside_released:
            return False
        if self._codes.is_translation(code, use) or self._codes.is_renumbered(code, use):
            return False
        if code.value not in self._spec.codes.watched:
            return former.is_draft and use.is_stated and self._is_modern_by_hand(use)
        if former.is_draft:
            return use.rule is not None
        if use.protocol is None:  # a neighbour may use the number with the same meaning
            return False
        if use.rule is None:
            is_reachable = bool(self._era.modern) and self._codes.lane(use) is not Lane.LEGACY
            return use.is_emitted and is_reachable and not self._spec.reserves(code.value)
        return use.is_emitted or (use.is_accepted and error.code is not None)

    def _is_modern_by_hand(self, use: CodeUse) -> bool:
        """The handshake refuses a version with the same borrowed code, and rightly so."""
        meta = self._spec.meta
        if not meta or use.site.role is Role.IDLE:
            return bool(self._era.modern)
        return self._names.is_among([meta.version], [scope_of(use.node)])
