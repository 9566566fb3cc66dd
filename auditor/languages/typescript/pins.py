"""The test that holds each of a package's constants to its released value."""

from collections.abc import Iterable

from auditor.base.words import quoted
from auditor.languages.frontend import Member
from auditor.syntax.language import Pin


def assertion(pin: Pin) -> str:
    return f"expect({pin.constant.name}).toBe({quoted(pin.value)})"


def pin_module(pins: Iterable[Pin], project: Member, title: str) -> tuple[str, list[str]]:
    raise NotImplementedError
