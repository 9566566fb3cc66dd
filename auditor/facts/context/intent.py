"""What the author expects of an exchange. A request that is wrong on purpose is no fault."""

from collections.abc import Collection, Iterable, Sequence
from http import HTTPStatus

from auditor.base.memo import memoized
from auditor.graph import Graph, assertions, places
from auditor.graph.places import Node, Scope
from auditor.spec.model import Spec
from auditor.spec.model.codes import JSON_RPC_ERRORS
from auditor.spec.vocabulary import load_vocabulary

_FAILING_STATUSES = range(400, 600)


class Intent:
    def __init__(self, graph: Graph, spec: Spec) -> None:
        self._graph = graph
        self._refusals = {spec.headers.status, spec.headers.code} if spec.headers else set()
        self._words = load_vocabulary()

    def is_meant_to_fail(self, node: Node) -> bool:
        scope = places.scope_of(node)
        return (
            self._is_all_about_failure(scope)
            or (self._claims_failure(scope) and not self._is_claimed_to_succeed(node))
            or self._tells_of_failure(assertions.held_against(node))
        )

    @memoized(False)
    def _is_all_about_failure(self, scope: Scope) -> bool:
        """A name alone decides only in a test or a check. Other code must expect the failure."""
        name, words = places.name_of(scope), self._words
        return assertions.must_fail(scope) or (
            words.refusal.start_a_word_of(name)
            and (
                self._is_check(scope)
                or words.probing.occur_in(name)
                or self._tells_of_failure(places.comparisons_in(scope))
            )
        )

    @memoized(False)
    def _claims_failure(self, scope: Scope) -> bool:
        return self._tells_of_failure(assertions.claims_in(scope)) or (
            self._is_check(scope) and self.awaits_refusal(scope)
        )

    def _is_check(self, scope: Scope) -> bool:
        is_test = self._graph.modules.is_test(scope)
        return is_test or self._words.checking.occur_in(places.name_of(scope))

    def _is_claimed_to_succeed(self, node: Node) -> bool:
        """One test may send a good request and a bad one."""
        claims = assertions.claims_about(node)
        return self._tells_of_success(claims) and not self._tells_of_failure(claims)

    def awaits_refusal(self, scope: Scope) -> bool:
        """Whether it tests for the answer to a malformed request."""
        return not self._refusals.isdisjoint(self._graph.values_below(places.comparisons_in(scope)))

    def is_bad_on_purpose(self, node: Node) -> bool:
        """Whether it is fed to a checker, which should complain of it."""
        names = (each.name for each in places.definitions_around(node))
        return any(map(self._words.on_purpose.start_a_word_of, (*names, places.path_of(node))))

    def is_hopeful(self, node: Node) -> bool:
        return self._expects_success(places.scope_of(node)) and not self.is_meant_to_fail(node)

    @memoized(False)
    def _expects_success(self, scope: Scope) -> bool:
        return self._tells_of_success(assertions.claims_in(scope))

    def _tells_of_success(self, claims: Collection[Node]) -> bool:
        values = self._graph.values_below
        signs = {HTTPStatus.OK, "result", *self._graph.library.successes}
        is_affirmed = not signs.isdisjoint(values(claims, _is_affirmed))
        return is_affirmed or "error" in values(claims, assertions.is_ruled_out)

    def claimed(self, node: Node) -> set[object]:
        """The constants in what the enclosing function asserts."""
        return self._claimed_in(places.scope_of(node))

    @memoized(set())
    def _claimed_in(self, scope: Scope) -> set[object]:
        return set(self._graph.values_below(assertions.claims_in(scope)))

    def is_refusal(self, block: Sequence[Node]) -> bool:
        """Whether the block ends in an error, whichever way it is left."""
        return all(self._is_error([each]) for each in places.answers_in(block[:-1])) and (
            self._is_error(block[-1:])
        )

    def _is_error(self, last: Sequence[Node]) -> bool:
        names = (name for each in last for name in places.words_in(each)[0])
        is_named = any(
            "err" in name.lower() or self._words.refusal.start_a_word_of(name) for name in names
        )
        return places.raises(last) or is_named or self._tells_of_failure(last)

    def _tells_of_failure(self, roots: Iterable[Node]) -> bool:
        return any(
            value == "error" or value in _FAILING_STATUSES or _number(value) in JSON_RPC_ERRORS
            for value in self._graph.values_below(roots, _is_affirmed)
            if isinstance(value, int | str)
        )


def _is_affirmed(node: Node) -> bool:
    """A test that code makes may be written either way round. Only a claim rules a value out."""
    return not (assertions.is_ruled_out(node) and assertions.is_claimed(node))


def _number(value: int | str) -> int:
    """A test may look for a code in the text of a response."""
    is_digits = str(value).removeprefix("-").isdecimal() and len(str(value)) < 10
    return int(value) if is_digits else 0
