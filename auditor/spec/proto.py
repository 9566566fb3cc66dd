"""A Protocol Buffers file, as the JSON Schema of its messages in ProtoJSON."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from antlr4.error.ErrorListener import ErrorListener
from proto_schema_parser import ast
from proto_schema_parser.parser import Parser

from auditor.base.errors import AuditError
from auditor.base.toml import read_file

_Definition = dict[str, Any]


class _Refusing(ErrorListener):  # type: ignore[misc]
    """Left to itself, the parser prints a mistake and goes on without that part."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def syntaxError(self, _: object, __: object, line: int, *rest: object) -> None:
        raise AuditError(f"{self._path}: line {line} is not valid in a .proto file")

    def attach(self, recognizer: Any) -> None:
        recognizer.removeErrorListeners()
        recognizer.addErrorListener(self)


def as_json_schema(path: Path) -> dict[str, Any]:
    """A method is a type with a constant `method`, whose `x-result` names what it returns."""
    listener = _Refusing(path)
    parser = Parser(setup_lexer=listener.attach, setup_parser=listener.attach)
    file = parser.parse(read_file(path).decode("utf-8-sig", errors="replace"))
    return {"$defs": dict(_types(file.file_elements))}


def _types(elements: Iterable[object]) -> Iterator[tuple[str, _Definition]]:
    for each in elements:
        match each:
            case ast.Enum():
                names = [value.name for value in each.elements if isinstance(value, ast.EnumValue)]
                yield each.name, {"type": "string", "enum": names}
            case ast.Message():
                yield each.name, _message(each)
                yield from _types(each.elements)
            case ast.Service():
                for call in (call for call in each.elements if isinstance(call, ast.Method)):
                    result = call.output_type.type.rpartition(".")[2]
                    method = {"properties": {"method": {"const": call.name}}, "x-result": result}
                    yield f"{each.name}.{call.name}", method


def _message(message: ast.Message) -> _Definition:
    groups = (each for each in message.elements if isinstance(each, ast.OneOf))
    chosen = [each for group in groups for each in group.elements if isinstance(each, ast.Field)]
    plain = [each for each in message.elements if isinstance(each, ast.Field | ast.MapField)]
    return {
        "properties": {_json_name(each): _field(each) for each in (*chosen, *plain)},
        "required": [_json_name(each) for each in plain if _is_required(each)],
        "x-one-of": list(map(_json_name, chosen)),
    }


def _field(field: ast.Field | ast.MapField) -> _Definition:
    if isinstance(field, ast.MapField) or field.cardinality is ast.FieldCardinality.REPEATED:
        return {}
    return {"$ref": f"#/$defs/{field.type.rpartition('.')[2]}"}


def _json_name(field: ast.Field | ast.MapField) -> str:
    first, *rest = field.name.split("_")
    stated = (str(each.value) for each in field.options if each.name == "json_name")
    return next(stated, first + "".join(word[:1].upper() + word[1:] for word in rest))


def _is_required(field: ast.Field | ast.MapField) -> bool:
    behaviours = (each.value for each in field.options if "field_behavior" in each.name)
    is_labelled = getattr(field, "cardinality", None) is ast.FieldCardinality.REQUIRED
    return is_labelled or any(getattr(each, "name", each) == "REQUIRED" for each in behaviours)
