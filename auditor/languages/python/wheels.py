"""What a release offers, read from its wheels by griffe. Nothing in them is run."""

import logging
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import griffe
from packaging.utils import InvalidWheelFilename, parse_wheel_filename

from auditor.base.errors import AuditError
from auditor.languages.python.language import PYTHON
from auditor.spec.sdk.surface import Signature, Surface, Symbol

_LIBRARY = PYTHON.language.library
_Kind = griffe.ParameterKind
_KINDS: dict[griffe.Kind, Literal["module", "class", "function"]] = {
    griffe.Kind.MODULE: "module",
    griffe.Kind.CLASS: "class",
    griffe.Kind.FUNCTION: "function",
}
_OF_ANY_MODEL = {"model_config", "model_copy", "model_dump", "settings_customise_sources"}
_UNRESOLVED = (griffe.AliasResolutionError, griffe.CyclicAliasError, KeyError, ValueError)


def read_surface(wheels: Sequence[Path], peers: Sequence[str]) -> Surface:
    """The first wheel is the SDK, and the others are parts of it. `peers` are other SDKs."""
    logging.getLogger("griffe").setLevel(logging.CRITICAL)
    with TemporaryDirectory() as folder:
        packages = [name for wheel in wheels for name in _unpack(wheel, folder)]
        loader = griffe.GriffeLoader(search_paths=[folder], allow_inspection=False)
        try:
            root, *_ = (loader.load(each, try_relative_path=False) for each in packages)
            loader.resolve_aliases(implicit=True, external=False)
            sdk, release, *_ = parse_wheel_filename(wheels[0].name)
        except (griffe.GriffeError, InvalidWheelFilename) as error:
            raise AuditError(f"{wheels[0]}: {error}") from error
        reader = _Reader(loader.modules_collection, [*packages, *peers])
        return Surface(sdk, str(release), reader.read(root))


def _unpack(wheel: Path, folder: str) -> list[str]:
    """The names of its packages."""
    try:
        with zipfile.ZipFile(wheel) as archive:
            code = [name for name in archive.namelist() if name.endswith(".py")]
            archive.extractall(folder, code)
    except (OSError, zipfile.BadZipFile) as error:
        raise AuditError(f"{wheel}: it cannot be read as a wheel ({error})") from error
    found = [each[1] for name in code if (each := re.fullmatch(r"(\w+)/__init__\.py", name))]
    if not found:
        raise AuditError(f"{wheel}: it holds no Python package")
    return found


class _Reader:
    def __init__(self, collection: griffe.ModulesCollection, packages: Sequence[str]) -> None:
        self._collection = collection
        self._packages = packages
        self._symbols: dict[str, Symbol] = {}
        self._unread: list[tuple[griffe.Object, Symbol]] = []

    def read(self, root: griffe.Object | griffe.Alias) -> Symbol:
        top = self._symbol(root)
        for definition, symbol in self._unread:  # grows with each new symbol
            match definition:
                case griffe.Module():
                    self._module(definition, symbol)
                case griffe.Class():
                    self._class(definition, symbol)
                case griffe.Function():
                    symbol.signature = _signature(definition)
                    symbol.gives = list(self._classes(definition.returns))
                case griffe.Attribute():
                    made = definition.value if isinstance(definition.value, griffe.Expr) else None
                    symbol.gives = list(self._classes(definition.annotation or made))
        return top

    def _symbol(self, member: griffe.Object | griffe.Alias) -> Symbol:
        if not (found := _target(member)):
            return Symbol("value", getattr(member, "target_path", member.path))
        if found.path not in self._symbols:
            symbol = self._symbols[found.path] = Symbol("value", found.path)
            symbol.kind = _KINDS.get(found.kind, "value")
            self._unread.append((found, symbol))
        return self._symbols[found.path]

    def _module(self, module: griffe.Module, symbol: Symbol) -> None:
        is_lazy = "__getattr__" in module.members
        for name, member in module.members.items():
            if not name.isidentifier() or not (member.runtime or is_lazy) or _only_raises(member):
                continue
            found = symbol.members[name] = self._symbol(member)
            is_own = found.path.partition(".")[0] in self._packages
            is_passed_on = module.is_init_module or name in (module.exports or ())
            if name[0] != "_" and is_own and (is_passed_on or not member.is_alias):
                symbol.exports.add(name)
        if is_lazy:
            for name in re.findall(r"""["'](\w+)["']""", module.source):
                symbol.members.setdefault(name, Symbol("value", f"{module.path}.{name}"))

    def _class(self, kind: griffe.Class, symbol: Symbol) -> None:
        members = kind.all_members
        symbol.members = {name: self._symbol(each) for name, each in members.items()}
        ancestors = (kind, *kind.mro())
        for name in (n for each in ancestors for n in re.findall(r"self\.(\w+) = ", each.source)):
            symbol.members.setdefault(name, Symbol("value", f"{kind.path}.{name}"))
        bases = [getattr(b, "canonical_path", "") for each in ancestors for b in each.bases]
        unseen = (each.partition(".")[0] for each in bases if not self._find(each))
        symbol.is_open = "__getattr__" in members or any(p in self._packages for p in unseen)
        if isinstance(constructor := _target(members.get("__init__")), griffe.Function):
            symbol.signature = _signature(constructor)
        if settings := getattr(_target(members.get("model_config")), "value", None):
            symbol.members = {k: v for k, v in symbol.members.items() if k not in _OF_ANY_MODEL}
            symbol.extras = "kept" if "extra='allow'" in str(settings) else "dropped"

    def _classes(
        self, annotation: object, marks: str = "", depth: int = 0
    ) -> Iterator[tuple[Symbol, str]]:
        parts: list[object] = []
        match annotation:
            case griffe.ExprBinOp():
                parts = [annotation.left, annotation.right]
            case griffe.ExprCall():
                parts = [annotation.function]
            case griffe.ExprSubscript(left=left, slice=inner):
                name = getattr(left, "canonical_name", "")
                parts = list(inner.elements) if isinstance(inner, griffe.ExprTuple) else [inner]
                if name in _LIBRARY.lists or name in _LIBRARY.records:
                    parts, marks = parts[-1:], marks + ("[]" if name in _LIBRARY.lists else "{}")
                elif name not in _LIBRARY.wrappers and name not in _LIBRARY.streams:
                    parts = [left]
            case griffe.ExprName() | griffe.ExprAttribute():
                path = annotation.canonical_path
                found = self._find(path)
                if found and found.is_class:
                    yield self._symbol(found), marks
                elif not found and path.partition(".")[0] in self._packages:
                    yield Symbol("class", path), marks
                parts = [getattr(found, "value", None)]
        for part in parts if depth < 20 else ():
            yield from self._classes(part, marks, depth + 1)

    def _find(self, path: str) -> griffe.Object | None:
        try:
            return _target(self._collection.get_member(path))
        except _UNRESOLVED:
            return None


def _target(member: griffe.Object | griffe.Alias | None) -> griffe.Object | None:
    try:
        return member.final_target if isinstance(member, griffe.Alias) else member
    except _UNRESOLVED:
        return None


def _only_raises(member: griffe.Object | griffe.Alias) -> bool:
    """A module that is kept only to say that it is gone."""
    return isinstance(member, griffe.Module) and "\nraise " in member.source


def _signature(function: griffe.Function) -> Signature:
    parameters = [each for each in function.parameters if each.name not in ("self", "cls")]

    def names(*kinds: griffe.ParameterKind) -> tuple[str, ...]:
        return tuple(each.name for each in parameters if each.kind in kinds)

    return Signature(
        positional=names(_Kind.positional_only, _Kind.positional_or_keyword),
        named=names(_Kind.positional_or_keyword, _Kind.keyword_only),
        required=tuple(each.name for each in parameters if each.required),
        takes_more=bool(names(_Kind.var_positional)),
        takes_any_name=bool(names(_Kind.var_keyword)),
    )
