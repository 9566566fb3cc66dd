"""Drafts the table of a release by comparing what it offers with what the one before did."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from msgspec import to_builtins
from msgspec.structs import replace

from auditor.base.words import quoted, snake_case, words_of
from auditor.spec.sdk.model import Break, Release
from auditor.spec.sdk.surface import Surface, Symbol

_NEAR = 2
"""How many dots the paths have by which an SDK offers what is meant for daily use."""


class Comparison:
    def __init__(
        self, old: Surface, new: Surface, latest: Surface | None, moved: Mapping[str, str]
    ) -> None:
        """What `latest` has again is no break. `moved` pairs the paths that nothing else would."""
        self._old, self._new, self._moved = old, new, moved
        self._later = [each.root for each in (new, latest) if each]
        self._old_paths, self._new_paths = _paths(old.root), _paths(new.root)
        self._names = {symbol: paths[0] for symbol, paths in self._old_paths.items()}
        for symbol, path in list(self._names.items()):
            if successors := self._successors(symbol):
                self._names.setdefault(successors[0], path)
        for symbol, paths in self._new_paths.items():
            self._names.setdefault(symbol, paths[0])

    def table(self) -> Release:
        breaks = _merged([*self._gone_names(), *self._changed_symbols()])
        changed = {owner for each in breaks if each.kind != "name" for owner in each.of}
        gives = _leading_to(changed, self._gives, self._old.root.path)
        named = {part for path in (*changed, *gives) for part in (_owner(path), path.rstrip("()"))}
        aliases = {
            path: name
            for paths in (self._old_paths, self._new_paths)
            for symbol, each in paths.items()
            for path in each
            if path != (name := self._names[symbol]) and name in named and symbol.kind != "module"
        }
        added = _offered(self._new_paths) - {n for each in self._old_paths for n in each.members}
        return Release(
            format=1,
            sdk=self._old.sdk,
            release=self._new.release,
            package=self._old.root.path,
            breaks=breaks,
            added=tuple(sorted(added)),
            aliases=dict(sorted(aliases.items())),
            gives=gives,
        )

    def _move(self, path: str) -> str:
        for old in sorted(self._moved, key=len, reverse=True):
            if f"{path}.".startswith(f"{old}."):
                return self._moved[old] + path.removeprefix(old)
        return path

    def _successors(self, symbol: Symbol) -> list[Symbol]:
        """What it has become in each later release."""
        paths = [self._move(each) for each in self._old_paths[symbol]]
        found = (next(filter(None, map(root.at, paths)), None) for root in self._later)
        return [each for each in found if each]

    def _gone_names(self) -> Iterator[Break]:
        for module in (each for each in self._old_paths if each.kind == "module"):
            path = self._move(module.path)
            later = [found for root in self._later if (found := root.at(path))]
            if not later or any(each.is_open for each in later):
                continue
            for name, member in module.members.items():
                is_offered = name in module.exports or (
                    member in self._old_paths and member.kind == "class"
                )
                if (
                    is_offered
                    and name[0] != "_"
                    and all(name not in each.members for each in later)
                ):
                    new = _respelled(name, later[0]) or self._new_home(member, module, name)
                    yield Break("name", (path,), {name: new})

    def _new_home(self, member: Symbol, module: Symbol, name: str) -> str:
        if (moved := self._move(f"{module.path}.{name}")) != f"{self._move(module.path)}.{name}":
            return moved
        fresh = (each for each in self._new_paths if not self._old.root.at(each.path))
        namesakes = [each for each in fresh if each.path.endswith(f".{name}")]
        same = self._successors(member)[:1] if member in self._old_paths else []
        found = same or (namesakes if len(namesakes) == 1 and member.kind != "module" else [])
        return self._new_paths.get(found[0], [""])[0] if found else ""

    def _changed_symbols(self) -> Iterator[Break]:
        for old in (each for each in self._old_paths if each.kind in ("class", "function")):
            path, later = self._names[old], self._successors(old)
            if not later or any(each.kind != old.kind for each in later):
                continue
            yield from _changed_calls(path, old, later)
            if old.extras == "kept" and all(each.extras == "dropped" for each in later):
                members = (pair for each in later for pair in each.members.items())
                fields = (name for name, member in members if member.kind == "value")
                yield Break("other-argument", (path,), known=tuple(sorted(set(fields))))
            for name, member in old.members.items():
                kept = [each.members[name] for each in later if name in each.members]
                is_used_outside = name[0] != "_" or (path.count(".") < 3 and name[1] != "_")
                if kept and name[0] != "_":
                    yield from _changed_calls(f"{path}.{name}", member, kept)
                elif not kept and is_used_outside and not any(each.is_open for each in later):
                    new = _respelled(name, later[0])
                    is_rename = bool(new) and member.kind == "value"
                    yield Break("member", (path,), {name: new}, is_rename=is_rename)

    @cached_property
    def _gives(self) -> dict[str, dict[str, None]]:
        """A class of another package goes by the path that defines it."""
        found: dict[str, dict[str, None]] = defaultdict(dict)
        for owner in (*self._old_paths, *self._new_paths):
            members = owner.members.items() if owner.kind == "class" else [("", owner)]
            for name, member in (each for each in members if each[0][:1] != "_"):
                key = f"{self._names[owner]}.{name}".rstrip(".") + "()" * bool(member.signature)
                for given, marks in member.gives:
                    found[key][self._names.get(given, given.path) + marks] = None
        return found


def table_text(table: Release, before: str) -> str:
    """With a line for each row, so that a new comparison shows as a small diff."""
    parts = to_builtins(table)
    lines = [f"# Made by `spec-auditor rules derive`, from {before} and {table.release}."]
    for key, part in parts.items():
        if key == "breaks":
            lines += ["breaks = [", *(f"    {_inline(row)}," for row in part), "]"]
        elif isinstance(part, dict):
            lines += ["", f"[{key}]", *(f"{quoted(k)} = {_inline(v)}" for k, v in part.items())]
        else:
            lines.append(f"{key} = {_inline(part)}")
    return "\n".join(lines) + "\n"


def _inline(value: object) -> str:
    if not isinstance(value, dict):
        return quoted(value)
    return "{ " + ", ".join(f"{key} = {_inline(part)}" for key, part in value.items()) + " }"


def _changed_calls(path: str, old: Symbol, later: Sequence[Symbol]) -> Iterator[Break]:
    before, after = old.signature, [each.signature for each in later if each.signature]
    if not before or len(after) < len(later):
        return
    for name in before.named:
        if not any(each.takes_any_name or name in each.named for each in after):
            new = snake_case(name) if snake_case(name) in after[0].named else ""
            yield Break("argument", (path,), {name: new})
    alike = max(_alike(before.positional, each.positional, before.named) for each in after)
    if alike < len(before.positional) and not any(each.takes_more for each in after):
        is_taken = any(alike < len(each.positional) for each in after)
        name = before.positional[alike]
        yield Break("position", (path,), {name: ""}, number=alike, is_mild=is_taken)
    for name in after[0].required:
        is_demanded = all(name in each.required for each in after)
        if is_demanded and name in before.named and name not in before.required:
            place = after[0].positional.index(name) if name in after[0].positional else None
            yield Break("required", (path,), {name: ""}, number=place)


def _alike(before: Sequence[str], after: Sequence[str], names: Sequence[str]) -> int:
    """How many places still take what they took. A parameter may be renamed in its place."""
    for place, (old, new) in enumerate(zip(before, after, strict=False)):
        if old != new and (old in after or new in names):
            return place
    return min(len(before), len(after))


def _respelled(name: str, owner: Symbol) -> str:
    """A member that differs only in case and underscores."""
    letters = "".join(words_of(name))
    same = (each for each in owner.members if "".join(words_of(each)) == letters)
    return next((each for each in same if _style(each) == _style(name)), "")


def _style(name: str) -> tuple[bool, bool]:
    return name[0] == "_", name[0].isupper()


def _paths(root: Symbol) -> dict[Symbol, list[str]]:
    """The paths by which each module, class and function is meant to be named, shortest first."""
    found: dict[Symbol, list[str]] = {root: [root.path]}
    modules = [root]
    for module in modules:  # grows with each module within it
        for name in sorted(module.exports):
            member, path = module.members[name], f"{module.path}.{name}"
            if member.kind != "module" or member.path == path:
                found.setdefault(member, []).append(path)
                modules += [member] * (member.kind == "module")
    return found


def _offered(paths: Mapping[Symbol, list[str]]) -> set[str]:
    """The names that a user meets, and that are too particular to be a project's by chance."""
    near = (symbol for symbol, each in paths.items() if each[0].count(".") <= _NEAR)
    names = {name for each in near for name in each.exports or each.members}
    return {each for each in names if each[0] != "_" and len(words_of(each)) > 1}


def _leading_to(
    changed: Collection[str], gives: Mapping[str, Collection[str]], package: str
) -> dict[str, tuple[str, ...]]:
    """The ways from what a user meets to something changed, or to another SDK."""
    wanted = {*changed, *map(_owner, changed)}

    def is_wanted(given: str) -> bool:
        return given.rstrip("[]{}") in wanted or not given.startswith(f"{package}.")

    near = {key: found for key, found in gives.items() if _owner(key).count(".") <= _NEAR}
    near |= {key: found for key, found in gives.items() if _owner(key) in changed}
    while more := {_owner(k) for k, found in near.items() if any(map(is_wanted, found))} - wanted:
        wanted |= more
    kept = {key: tuple(filter(is_wanted, found)) for key, found in sorted(near.items())}
    return {key: found for key, found in kept.items() if found}


def _owner(path: str) -> str:
    return path.rpartition(".")[0]


def _merged(breaks: Sequence[Break]) -> tuple[Break, ...]:
    """One row for each owner, and then one for the owners that have the same."""
    by_owner: dict[object, Break] = {}
    for each in breaks:
        key = (each.kind, each.of, each.is_rename, each.number, each.is_mild)
        by_owner[key] = replace(each, names=by_owner.get(key, each).names | each.names)
    shared: dict[str, Break] = {}
    for each in by_owner.values():
        same = shared.get(text := repr(replace(each, of=())))
        shared[text] = replace(each, of=(*same.of, *each.of)) if same else each
    return tuple(sorted(shared.values(), key=lambda each: (each.kind, each.of)))
