"""The tables of several releases, indexed as one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from auditor.base.dependencies import releases as specified
from auditor.base.dependencies import since
from auditor.base.memo import memoized
from auditor.base.toml import convert, read_toml
from auditor.spec.model import Spec
from auditor.spec.sdk.model import Break, Kind, Release


class Rule(Struct, frozen=True, eq=False):
    """One row of a table, for one of its symbols and one of its names."""

    release: Release
    row: Break
    owner: str
    name: str

    @property
    def new(self) -> str:
        return self.row.names.get(self.name, "")

    @property
    def gone_with(self) -> str:
        path, features = f"{_bare(self.owner)}.{self.name}.", self.release.gone_with
        return next((each for start, each in features.items() if path.startswith(f"{start}.")), "")

    @property
    def short_owner(self) -> str:
        """From its class on, or its last name."""
        bare = _bare(self.owner)
        return bare.removeprefix(_root(bare).rpartition(".")[0]).lstrip(".")


class Catalog:
    def __init__(self, releases: Sequence[Release]) -> None:
        self.releases = sorted(releases, key=lambda each: each.version)
        self.packages = sorted(
            {path.partition(".")[0] for each in releases for path in (each.package, *each.aliases)}
        )
        self._aliases: dict[str, str] = {}
        aliases = (pair for each in releases for pair in each.aliases.items())
        for path, same in sorted(aliases, key=lambda pair: pair[0].count(".")):
            if self._unaliased(path) != self._unaliased(same):
                self._aliases[self._unaliased(path)] = self._unaliased(same)
        self._gives: dict[str, dict[str, None]] = defaultdict(dict)
        for path, given in (pair for each in releases for pair in each.gives.items()):
            self._gives[self.canonical(path)] |= dict.fromkeys(map(self.canonical, given))
        self._rules: dict[tuple[Kind, str], list[Rule]] = defaultdict(list)
        unique = {
            (release, rule.row.kind, rule.owner, rule.name, rule.row.feature, rule.row.values): rule
            for release in self.releases
            for rule in self._rules_of(release)
        }
        self._all = list(unique.values())
        for rule in self._all:
            self._rules[rule.row.kind, rule.owner].append(rule)

    def _rules_of(self, release: Release) -> Iterator[Rule]:
        for row in release.breaks:
            owners = row.of if row.kind == "name" else map(self.canonical, row.of)
            for owner in self._with_renamed_fields(release) if row.kind == "dump" else owners:
                yield from (Rule(release, row, owner, name) for name in row.names or [""])

    def _with_renamed_fields(self, release: Release) -> list[str]:
        """The models that have such a field, or hold one that does."""
        rows = (row for row in release.breaks if row.kind == "member" and not row.rule)
        found = {self.canonical(each) for row in rows if row.is_rename for each in row.of}
        models = {self.canonical(p) for row in release.breaks if row.known for p in row.of}
        fields = [(path.rpartition(".")[0], given) for path, given in self._gives.items()]
        while more := {
            owner
            for owner, given in fields
            if owner in models - found and not found.isdisjoint(map(_bare, given))
        }:
            found |= more
        return sorted(found)

    @memoized("")
    def canonical(self, path: str) -> str:
        return self._unaliased(path)

    def _unaliased(self, path: str) -> str:
        found = ""
        for name in _bare(path).split("."):
            found = f"{found}.{name}".lstrip(".")
            while found in self._aliases:
                found = self._aliases[found]
        return found + path.removeprefix(_bare(path))

    def gives(self, path: str) -> Sequence[str]:
        return list(self._gives.get(path, ()))

    def of_kind(self, *kinds: Kind) -> list[Rule]:
        return [each for each in self._all if each.row.kind in kinds]

    def find(self, kind: Kind, owners: Iterable[str], name: str | None = None) -> list[Rule]:
        """The earliest release first."""
        found = (rule for owner in owners for rule in self._rules.get((kind, owner), ()))
        named = (rule for rule in found if name in (None, rule.name))
        return sorted(named, key=lambda rule: rule.release.version)

    def gone(self, path: str) -> Iterator[tuple[list[Rule], str]]:
        """For each release that breaks a dotted path: the rules met, and what it becomes."""
        for release in self.releases:
            met: list[Rule] = []
            found, *rest = path.split(".")
            for name, after in zip(rest, [*rest[1:], ""], strict=False):
                rules = (r for r in self.find("name", [found], name) if r.release is release)
                if not (rule := next((r for r in rules if after or not r.row.known), None)):
                    found = found and f"{found}.{name}"
                    continue
                met.append(rule)
                new = rule.new if not rule.row.known or after in rule.row.known else ""
                found = new if "." in new or not new else f"{found}.{new}"
            if met:
                yield met, found
                path = found

    def brought_by(self, release: Release, spec: Spec) -> list[Release]:
        """It, the earlier ones of its SDK, and those of other SDKs that it implies."""

        def implies(sdk: str, other: Release) -> bool:
            pairs = [*spec.sdks[release.sdk].needs.get(sdk, {}).items()]
            pairs += [(b, a) for a, b in spec.sdks[sdk].needs.get(release.sdk, {}).items()]
            return any(
                release.version in specified(own)
                and specified(theirs).is_subset(since(other.release))
                for own, theirs in pairs
            )

        return [
            each
            for each in self.releases
            if (
                each.version <= release.version
                if each.sdk == release.sdk
                else implies(each.sdk, each)
            )
        ]

    @cached_property
    def old_fields(self) -> dict[str, str]:
        """Each with its new spelling."""
        return {each.name: each.new for each in self.of_kind("member") if each.row.is_rename}

    @memoized(frozenset())
    def spellings(self, path: str) -> frozenset[str]:
        """The last names by which a symbol is written."""
        same = (each for each in self._aliases if self.canonical(each) == path)
        return frozenset(_bare(each).rpartition(".")[2] for each in (path, *same))

    @memoized(frozenset())
    def entrances(self, path: str) -> frozenset[str]:
        """One of these is named by a file that gets hold of the symbol."""
        reached = [_root(path)]
        for each in reached:  # grows with what gives it
            reached += [giver for giver in self._givers().get(each, ()) if giver not in reached]
        return frozenset(word for each in reached for word in self.spellings(each))

    @memoized({})
    def _givers(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, given in self._gives.items():
            for each in given:
                found[_bare(each)].append(_root(path))
        return found


def load_catalog(spec: Spec, imported: Collection[str], own: Collection[str]) -> Catalog:
    """With the tables of the SDKs that are imported, and of those that they need.

    An SDK that the project itself is breaks nothing, but may still bridge another's breaks.
    """
    needed = {other for name in imported for other in spec.sdks[name].needs}
    paths = (
        (path, name in own)
        for name in sorted({*imported, *needed})
        for path in spec.sdks[name].changes
    )
    return _catalog(tuple(paths))


@cache
def _catalog(tables: tuple[tuple[str, bool], ...]) -> Catalog:
    return Catalog(
        [
            replace(_read(Path(path)), breaks=(), gives={}) if is_own else _with_derived(Path(path))
            for path, is_own in tables
        ]
    )


def _read(path: Path) -> Release:
    return convert(read_toml(path), Release, str(path))


def _with_derived(path: Path) -> Release:
    """What is written comes last, so that it wins."""
    written = _read(path)
    if not (beside := path.with_suffix(".derived.toml")).is_file():
        return written
    derived = _read(beside)
    return replace(
        written,
        breaks=derived.breaks + written.breaks,
        added=derived.added + written.added,
        aliases=written.aliases | derived.aliases,
        gives=derived.gives | written.gives,
    )


def _bare(path: str) -> str:
    return path.rstrip("()[]{}@")


def _root(path: str) -> str:
    """The class that it is a member of, or else itself."""
    parts = _bare(path).split(".")
    last = next((at for at, each in enumerate(parts) if each[:1].isupper()), len(parts))
    return ".".join(parts[: last + 1])
