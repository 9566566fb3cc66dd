"""What Python's conventions say of a function, or of a field of a model."""

from auditor.syntax import ir
from auditor.syntax.navigation import find, walk

_FIELD_CALLS = ("Field", "field")
_ALIASES = ("alias", "serialization_alias", "validation_alias", "name")
_PROPERTIES = {"property", "cached_property"}


def with_kind(function: ir.Function, *, is_method: bool) -> ir.Function:
    decorators = set(map(ir.name_of, function.decorators))
    if is_method and function.name == "__init__":
        function.kind = "constructor"
    elif is_method and _is_placeholder(function.body):
        function.kind = "abstract"
    elif decorators & _PROPERTIES:
        function.kind = "property"
    elif "fixture" in decorators:
        function.kind = "fixture"
    return function


def _is_placeholder(body: list[ir.Syntax]) -> bool:
    match body:
        case [] | [ir.Other(parts=[])]:
            return True
        case [ir.Exit(kind="raise", value=error)]:
            return ir.name_of(error) == "NotImplementedError"
    return False


def as_field(bind: ir.Bind) -> list[ir.Syntax]:
    """Takes the default and the alias out of `Field(...)`. A required field has no value."""
    assert bind.annotation
    rest: list[ir.Syntax] = []
    if isinstance(call := bind.value, ir.Call) and ir.name_of(call) in _FIELD_CALLS:
        bind.value = None
        _take_options(call, bind)
        rest = [call]
    for call in list(find(ir.Call, bind.annotation)):
        if ir.name_of(call) in _FIELD_CALLS:
            _take_options(call, bind)
    if not bind.value and "NotRequired" in map(ir.name_of, walk(bind.annotation)):
        bind.value = ir.Literal(bind.end, bind.end, None)
    return [bind, *rest]


def _take_options(call: ir.Call, bind: ir.Bind) -> None:
    kept: list[ir.Syntax] = []
    for argument in call.arguments:
        match argument:
            case ir.Entry(name="default", value=value):
                bind.value = value
            case ir.Entry(name="default_factory", value=ir.Name(name="dict")):
                bind.value = ir.Record(argument.start, argument.end, [])
            case ir.Entry(name="default_factory", value=ir.Function(body=[ir.Exit(value=value)])):
                bind.value = value
            case ir.Entry(name="default_factory", value=factory):
                bind.value = ir.Call(factory.start, factory.end, factory, [])
            case ir.Entry(name=name, value=alias) if name in _ALIASES and not bind.alias:
                bind.alias = alias
            case ir.Entry() | ir.Spread() | ir.Other(parts=[]):
                kept.append(argument)
            case _:
                bind.value = argument
    call.arguments = kept
