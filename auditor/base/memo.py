from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

_Method = TypeVar("_Method", bound=Callable[..., Any])
_MOST_NESTED = 60
_SCOPES_KEPT = 2048
_forgetters: list[Callable[[], None]] = []


def memoized(unknown: object) -> Callable[[_Method], _Method]:
    """Remember a method's answers on its object.

    A question that depends on itself, or on too long a chain of others, gets `unknown`. That is
    how import cycles and constants defined in circles come to an end.
    """

    def decorate(method: _Method) -> _Method:
        slot = f"_{method.__name__}_answers"

        @wraps(method)
        def remember(self: Any, *question: Hashable) -> object:
            state = self.__dict__
            answers = state.get(slot) or state.setdefault(slot, {})
            if question in answers:
                return answers[question]
            depth = state.get("_depth", 0)
            if depth > _MOST_NESTED:
                return unknown
            answers[question], state["_depth"] = unknown, depth + 1
            try:
                answer = answers[question] = method(self, *question)
            finally:
                state["_depth"] = depth
            return answer

        return cast(_Method, remember)

    return decorate


def per_scope(function: _Method) -> _Method:
    """Remember what a function finds in the scopes that it was last asked about."""
    remembering = lru_cache(_SCOPES_KEPT)(function)
    _forgetters.append(remembering.cache_clear)
    return cast(_Method, remembering)


def forget_scopes() -> None:
    """A scope that is remembered keeps its whole tree alive."""
    for forget in _forgetters:
        forget()
