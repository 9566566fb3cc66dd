"""The files that steer an audit, read into types, with mistakes reported by file and key."""

import json
import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

import msgspec
import tomli

from auditor.base.errors import AuditError

T = TypeVar("T")


def read_file(path: Path) -> bytes:
    """A file that the user named, and without which nothing can be done."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise AuditError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise AuditError(f"{path}: no file can have this name ({error})") from error


def read_toml(path: Path) -> dict[str, Any]:
    return parse_toml(read_file(path), str(path))


def read_json(path: Path) -> object:
    try:
        return json.loads(read_file(path))
    except (ValueError, RecursionError) as error:
        raise AuditError(f"{path}: it is not valid JSON ({error})") from error


def parse_toml(data: bytes, name: str) -> dict[str, Any]:
    try:
        return tomli.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise AuditError(f"{name}: TOML must be saved as UTF-8 ({error})") from error
    except (ValueError, RecursionError) as error:  # also a number of thousands of digits
        raise AuditError(f"{name}: {error}") from error


def convert(table: object, kind: type[T], name: str, key: str = "") -> T:
    try:
        return msgspec.convert(table, kind, str_keys=True)
    except msgspec.ValidationError as error:
        raise AuditError(f"{name}: {_locate(table, kind, key) or error}") from error
    except UnicodeEncodeError as error:  # JSON can spell that
        raise AuditError(f"{name}: {error.object!a} holds half of a surrogate pair") from error


def suggestion(word: str, known: Sequence[str]) -> str:
    nearest = get_close_matches(word, known, n=1, cutoff=0.5)
    return f"; did you mean `{nearest[0]}`?" if nearest else f"; known: {', '.join(known)}"


def _locate(value: object, kind: Any, key: str) -> str:
    """The deepest mistake under `key`, or "". msgspec's own path leaves out the names of tables."""
    try:
        msgspec.convert(value, kind, str_keys=True)
    except msgspec.ValidationError as error:
        problem = re.sub(r" - at `.*", "", str(error))
    else:
        return ""
    kinds = _member_kinds(value, kind)
    members: Any = dict(enumerate(value)) if isinstance(value, list) else value
    for name, member in members.items() if kinds else ():
        inner = f"{key}.{name}" if key else str(name)
        if name not in kinds:
            return f"unknown key `{inner}`{suggestion(str(name), list(map(str, kinds)))}"
        if found := _locate(member, kinds[name], inner):
            return found
    return f"`{key}`: {problem}" if key else problem


def _member_kinds(value: object, kind: Any) -> dict[Any, Any]:
    arguments = get_args(kind)
    if type(None) in arguments:
        return _member_kinds(value, arguments[0])
    if isinstance(value, dict) and get_origin(kind) is dict:
        return dict.fromkeys(value, arguments[1])
    if isinstance(value, list) and get_origin(kind) is tuple:
        return dict.fromkeys(range(len(value)), arguments[0])
    if isinstance(value, dict) and hasattr(kind, "__struct_fields__"):
        return {each.encode_name: each.type for each in msgspec.structs.fields(kind)}
    return {}
