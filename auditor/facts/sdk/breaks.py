"""Which of the uses that a release breaks are meant for other releases, and which are exposed."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from auditor.base.dependencies import releases, since
from auditor.base.memo import memoized
from auditor.facts.context import Topic
from auditor.facts.context.releases import Admitted
from auditor.facts.sdk import calls, members, symbols
from auditor.facts.sdk.search import Search, Use
from auditor.graph import assertions, mentions, places
from auditor.graph.probes import Probes
from auditor.spec.sdk.catalog import Rule, load_catalog
from auditor.spec.sdk.model import Release
from auditor.workspace.modules import Part


class Exposure(Enum):
    REQUIRED = auto()
    """The range has no older release."""
    OPEN = auto()
    LOCKED = auto()
    CAPPED = auto()
    UNDECLARED = auto()


class Excuse(Enum):
    """Why a use does no harm, or less, even on the release."""

    UNEVALUATED = auto()
    BRIDGED = auto()
    UNSENT = auto()


class Breakage(Struct, frozen=True, eq=False):
    """The uses of one symbol that fare alike."""

    uses: list[Use]
    exposure: Exposure
    admitted: Admitted | None
    excuse: Excuse | None

    @property
    def rule(self) -> Rule:
        return self.uses[0].rule

    @property
    def is_tried(self) -> bool:
        """Whether each use has a handler, so that only the code behind it is lost."""
        return all(places.is_optional(each.node) for each in self.uses)


class Breaks(Topic):
    @cached_property
    def search(self) -> Search:
        imported = [
            each for each in self.spec.sdks if self.modules.importing([self.spec.package_of(each)])
        ]
        return Search(self.graph, load_catalog(self.spec, imported, self._own))

    @cached_property
    def _own(self) -> list[str]:
        provides = self.modules.inventory.provides
        return [each for each in self.spec.sdks if provides(self.spec.package_of(each))]

    @cached_property
    def found(self) -> list[Breakage]:
        groups: dict[tuple[object, ...], list[Use]] = defaultdict(list)
        for use in (each for each in self._live if not each.rule.row.feature):
            rule, row = use.rule, use.rule.row
            family = "" if row.is_rename and row.kind == "member" else row.rule or rule.owner
            symbol = (rule.release, row.kind, family, rule.name, use.name, use.is_silent)
            groups[symbol, use.doubt, self.exposure(use), self._excuse(use)].append(use)
        return [
            Breakage(uses, self.exposure(uses[0]), self.admitted(uses[0]), self._excuse(uses[0]))
            for uses in groups.values()
        ]

    def of_feature(self, name: str) -> list[Use]:
        """The calls that still exist on a release that the project admits, and need the feature."""
        return [
            each
            for each in self._live
            if each.rule.row.feature == name and not self.modules.is_test(each.node)
            if self.exposure(each) in (Exposure.REQUIRED, Exposure.OPEN)
        ]

    def places_of(self, use: Use) -> list[places.Node]:
        """With an import, the places that use what it binds."""
        return [
            use.node,
            *(
                mentions.readers(use.node, self.graph)
                if isinstance(use.node, places.Import)
                else ()
            ),
        ]

    def is_provided_for(self, feature: str, node: places.Node) -> bool:
        """Whether the project shows that it has another way than that call, or never needs one."""
        uses = (each for each in self._all if each.node is node)
        return any(each.rule.row.feature == feature and self._is_answered(each) for each in uses)

    def admitted(self, use: Use) -> Admitted | None:
        return self.releases.admitted(use.rule.release.sdk, places.path_of(use.node))

    def exposure(self, use: Use) -> Exposure:
        release, admitted = use.rule.release, self.admitted(use)
        new = since(release.release)
        if release.is_first:  # only its pre-releases may differ
            got = (admitted.locked or admitted.versions) if admitted else None
            is_early = got is not None and got.is_disjoint(releases(f">={release.release}"))
            return Exposure.CAPPED if is_early and not use.rule.row.feature else Exposure.REQUIRED
        if not admitted:
            return Exposure.UNDECLARED
        if admitted.versions.is_disjoint(new):
            return Exposure.CAPPED
        if admitted.versions.is_subset(new):
            return Exposure.REQUIRED
        is_held = admitted.locked is not None and admitted.locked.is_disjoint(new)
        return Exposure.LOCKED if is_held else Exposure.OPEN

    @cached_property
    def _all(self) -> list[Use]:
        search = self.search
        finders = (
            *(symbols.gone_names, symbols.type_arguments, symbols.class_tests, symbols.overrides),
            *(symbols.renamed_keys, members.gone_members, members.unknown_receivers, members.dumps),
            *(members.changed_values, members.kept_keys, members.kept_state),
            *(calls.misfit_calls, calls.wrong_sizes, calls.misfit_handlers),
        )
        found = [use for find in finders for use in find(search)]
        found += symbols.dropped_packages(search, self.releases)
        unique = {(use.node, use.rule.release, use.rule.row.feature): use for use in found[::-1]}
        return sorted(unique.values(), key=lambda use: places.position(use.node))

    @cached_property
    def _live(self) -> list[Use]:
        live = _earliest(use for use in self._all if not self._is_deliberate(use))
        return [replace(each, doubt=each.doubt or self._doubt(each)) for each in live]

    def _doubt(self, use: Use) -> str:
        """A suite that asks which release it has may leave a test out in any way."""
        source, tests = self.modules.of(use.node).source, self.modules.inventory.tests
        setting_up = self.modules.read_with([source]) if source.path in tests else ()
        modules = self.modules.load(each for each in setting_up if each.path in tests)
        is_asked = any(map(self._probes(use.rule.release).is_asked_in, modules))
        return "the tests ask which release they have, and may leave this one out" * is_asked

    def _is_deliberate(self, use: Use) -> bool:
        row, probes = use.rule.row, self._probes(use.rule.release)
        is_field = row.is_rename and row.kind == "member"
        if is_field and members.has_other_spelling(self.search, use):
            return True
        is_asked = use.is_silent and not row.feature
        if is_asked and (not is_field or members.reads_both(self.search, use)):
            return True  # it asks which release this is
        is_new_place = row.kind == "position" and row.is_mild and not row.rule
        return (
            (is_new_place and self.exposure(use) is Exposure.REQUIRED)
            or self._is_answered(use)
            or assertions.is_expected_to_fail(use.node)
            or bool(use.value and probes.depends_on_release(use.value))
            or any(map(probes.is_avoided, (use.node, *use.way)))
        )

    def _is_answered(self, use: Use) -> bool:
        row = use.rule.row
        around = mentions.vocabulary(places.scope_of(use.node)) if row.guards else set()
        return not around.isdisjoint(row.guards) or any(map(self._is_written, row.unless))

    @memoized(False)
    def _is_written(self, word: str) -> bool:
        importers = self.search.importers.__contains__
        found = self.modules.named(word, Part.PRODUCTION)
        return bool(found or self.modules.strings(word, Part.PRODUCTION, importers))

    @memoized(None)
    def _probes(self, release: Release) -> Probes:
        """Releases that come together, as an SDK's with the one that it needs, fail together."""
        together = self.search.catalog.brought_by(release, self.spec)
        broken = {
            use.access.lookup or use.node if use.access else use.node: _new_name(use)
            for use in self._all
            if use.rule.release in together and not use.rule.row.feature
        }
        added = {name for each in together for name in each.added}
        packages = {name for each in together for name in (each.package, *each.companions)}
        return Probes(self.graph, broken, added, packages)

    def _excuse(self, use: Use) -> Excuse | None:
        if mentions.is_for_type_checkers(
            use.node, self.graph, is_type=use.rule.row.kind == "generic"
        ):
            return Excuse.UNEVALUATED
        if use.rule.row.kind == "dump" and self.exposure(use) is Exposure.REQUIRED:
            wire = ("jsonrpc", *self.search.catalog.old_fields)
            is_sent = mentions.quotes(self.modules.of(use.node), wire, places.scope_of(use.node))
            return None if is_sent else Excuse.UNSENT
        return Excuse.BRIDGED if self._is_bridged(use) else None

    def _is_bridged(self, use: Use) -> bool:
        """Whether the release comes with another SDK that puts the member back."""
        admitted = self.admitted(use)
        if not use.access or use.access.is_written or not admitted:
            return False
        needed = {self.releases.sdk_of(each) for each in admitted.reasons if not each.is_optional}
        source = self.modules.of(use.node).source
        imported = source.imported.union(*(e.imported for e in self.modules.read_with([source])))
        return any(
            (each.sdk in (*needed, *self._own) or each.package in imported)
            and use.rule.name in each.bridged.get(use.rule.owner, ())
            for each in self.search.catalog.releases
        )


def _new_name(use: Use) -> str:
    return use.path.rpartition(".")[2] if use.rule.row.kind == "name" else use.rule.new


def _earliest(uses: Iterable[Use]) -> Iterator[Use]:
    """A place that several releases break is the first one's."""
    by_place: dict[tuple[places.Node, str], list[Use]] = defaultdict(list)
    for use in uses:
        by_place[use.node, use.rule.row.feature].append(use)
    return (min(each, key=lambda use: use.rule.release.version) for each in by_place.values())
