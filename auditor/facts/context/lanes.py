"""Which era's peers can reach a place."""

from collections.abc import Iterable
from enum import Enum
from functools import cached_property

from auditor.base.memo import memoized
from auditor.base.words import words_of
from auditor.facts.context.names import Names
from auditor.facts.context.older import OlderServers
from auditor.graph import Graph, branches, places
from auditor.graph.guards import NEVER
from auditor.graph.places import Class, Function, Node, Scope
from auditor.graph.run.conditions import holds
from auditor.graph.slots import keys_above
from auditor.graph.trace import Given, Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Atom, Constant, Focus, Symbol, Value, provenance
from auditor.spec.model import Spec
from auditor.spec.vocabulary import load_vocabulary

_MOST_CALLERS_UP = 4


class Lane(Enum):
    LEGACY = "legacy"
    MODERN = "modern"


class Lanes:
    def __init__(self, graph: Graph, spec: Spec, names: Names, *, is_dual: bool) -> None:
        self._older = OlderServers(graph, spec, names) if is_dual else None
        self._graph = graph
        self._spec = spec
        self._names = names
        self._retested: set[Atom] = set()

    def of(self, node: Node) -> Lane | None:
        lane = self._lane(node, _MOST_CALLERS_UP)
        return lane or (Lane.LEGACY if self._older and self._older.holds(node) else None)

    def reaches_legacy(self, origin: Node) -> bool:
        """Whether some use of the value lies on the legacy lane."""
        return any(self.of(site.node) is Lane.LEGACY for site in self._graph.uses(origin))

    def is_kept_for_older(self, node: Node) -> bool:
        """On the legacy lane, or filed under an old version, or in a definition that names one."""
        if lane := self.guarded(node):
            return lane is Lane.LEGACY
        keys = [self._graph.origins(each).text for each in keys_above(node)]
        owners = (each.name for each in places.definitions_around(node))
        legacy, source = self._spec.legacy, self._graph.modules.of(node).source
        path = f"{source.path}/{source.path_at(node.start)}"
        is_named = any(
            set(legacy.words) & set(words) or _has_name(words, legacy.names)
            for words in map(words_of, (*keys, *owners, *path.split("/")))
        )
        return is_named or self.of(node) is Lane.LEGACY

    def guarded(self, node: Node) -> Lane | None:
        """The lane that the tests on the way to the node leave, within its function."""
        spec, reaches = self._spec, self._graph.reaches
        if not self.may_decide(places.scope_of(node)):
            return None
        modern = reaches(node, self.focus, self.given(spec.revision))
        legacy = any(reaches(node, self.focus, self.given(each)) for each in spec.legacy.versions)
        return None if modern in (legacy, None) else Lane.MODERN if modern else Lane.LEGACY

    @memoized(False)
    def may_decide(self, scope: Scope) -> bool:
        """Most functions name nothing that tells the eras apart, and need not be run."""
        names, texts = places.words_in(scope)
        return (
            scope in self._testing
            or not self._flags.isdisjoint(names | texts)
            or bool(self._spec.version and any("version" in words_of(each) for each in names))
            or any(self.of_name(each) for each in names | texts if " " not in each)
        )

    @cached_property
    def _testing(self) -> set[Scope]:
        methods = (*self._spec.modern.strings, *self._spec.legacy.strings)
        floors = (
            site for text in (*methods, self._spec.revision) for site in self._names.sites(text)
        )
        return {places.scope_of(site.node) for site in (*self.tests, *floors)}

    def of_version(self, value: object) -> Lane | None:
        if value in self._spec.modern_versions:
            return Lane.MODERN
        return Lane.LEGACY if value in self._spec.legacy.versions else None

    @memoized(None)
    def of_name(self, name: str) -> Lane | None:
        """By a word such as "legacy", or a revision's digits as in `v2025_11_25`."""
        words = words_of(name)
        digits = "".join(word for word in words if word.isdigit())
        eras = {Lane.MODERN: self._spec.modern, Lane.LEGACY: self._spec.legacy}
        named = [lane for lane, era in eras.items() if set(era.words) & set(words)]
        named += [lane for lane, era in eras.items() if _has_name(words, era.names)]
        for version in (self._spec.revision, *self._spec.legacy.versions) if digits[3:] else ():
            if "".join(filter(str.isdigit, version)) in (digits, digits[-8:]):
                named += filter(None, [self.of_version(version)])
        return _agreed(named)

    def of_class(self, kind: Class) -> Lane | None:
        """By the one revision that a class says it is for."""
        return self._of_stated(e.value for e in places.fields_of(kind)) or self.of_name(kind.name)

    def _lane(self, node: Node, callers_up: int) -> Lane | None:
        if lane := self.guarded(node) or self._filed(node):
            return lane
        scopes = places.scopes_around(node)
        names = [*(each.name for each in scopes), *reversed(places.path_of(node).split("/"))]
        classes = (self.of_class(each) for each in scopes if isinstance(each, Class))
        if lane := next(filter(None, (*map(self.of_name, names), *classes)), None):
            return lane
        function = places.function_of(node)
        return self._of_callers(function, callers_up - 1) if function and callers_up else None

    def _filed(self, node: Node) -> Lane | None:
        """By the version that a table has it under, or that its row is for."""
        row = () if places.function_of(node) else places.values_beside(node)
        return self._of_stated(keys_above(node)) or self._of_stated(row)

    def _of_stated(self, nodes: Iterable[Node | None]) -> Lane | None:
        stated = (self._graph.origins(each).only for each in nodes)
        return _agreed(filter(None, map(self.of_version, stated)))

    @memoized(None)
    def _of_callers(self, function: Function, callers_up: int) -> Lane | None:
        return _agreed(self._lane(each, callers_up) for each in self._graph.invocations(function))

    @cached_property
    def tests(self) -> list[Site]:
        """Where a version is compared, or a key is looked for that only modern peers send."""
        spec = self._spec
        texts = (*sorted(spec.modern_versions), *spec.legacy.versions, *self._modern_keys[:1])
        return [site for text in texts for site in self._names.sites(text) if site.is_read]

    @cached_property
    def _modern_keys(self) -> list[str]:
        """What a modern request has. No other has the first."""
        meta, headers = self._spec.meta, self._spec.headers
        named = [headers.version.lower(), headers.method.lower()] if headers else []
        return [meta.version, meta.field, *named] if meta else []

    @cached_property
    def _holders(self) -> list[Node]:
        """The flags and predicates that the outcome of such a test passes through."""
        outcomes = (use for site in self.tests for use in self._graph.uses(site.consumer))
        return [holder for use in outcomes for holder in use.trail]

    @cached_property
    def focus(self) -> Focus:
        nodes = [node for site in self.tests for node in (site.node, site.end)]
        predicates = (each for each in self._holders if isinstance(each, Function))
        versions = (*self._spec.modern_versions, *self._spec.legacy.versions)
        leads = frozenset(filter(places.is_short, (*places.functions_of(nodes), *predicates)))
        return Focus(frozenset(versions), frozenset(nodes), leads, self.matters)

    @cached_property
    def _flags(self) -> set[str]:
        """The names that may keep such an outcome for another function."""
        leads = self.focus.leads
        files = {self._graph.modules.of(each) for each in leads}
        stores = (s for file in files for s in file.stores if places.function_of(s) in leads)
        outcomes = (use for site in self.tests for use in self._graph.uses(site.consumer))
        passed = (places.name_of(use.inside) for use in outcomes if use.role is not Role.SENT)
        return {*map(places.name_of, (*self._holders, *stores, *leads)), *passed} - {""}

    @memoized(None)
    def given(self, version: str) -> Given:
        return lambda trace, atom: self._outcome(trace, atom, version)

    def matters(self, atom: Atom) -> bool:
        """Whether the test may tell the eras apart."""
        is_flag = atom.subject is not None and atom.subject.name in self._flags
        return is_flag or self._outcome(None, atom, self._spec.revision) is not None

    def compared(self, atom: Atom, version: str) -> bool | None:
        """How a test against a version comes out. What is so tested is the peer's version."""
        spec, stated = self._spec, atom.constant
        stated = spec.revision if stated in spec.modern_versions else stated
        if atom.relation == "holds":
            return version == stated if stated == spec.revision else None
        if spec.version:
            return self._compared_plainly(atom, version, stated)
        is_part = isinstance(stated, str) and stated[3:] and spec.revision.startswith(stated[:4])
        is_alike = isinstance(stated, str) and _pattern(stated) == _pattern(spec.revision)
        is_version = self.of_version(stated) or is_alike or (is_part and atom.relation != "==")
        return holds(version, atom.relation, stated) if is_version else None

    def _compared_plainly(self, atom: Atom, version: str, stated: object) -> bool | None:
        """Any field may hold a plain number, so a part of one counts only by its subject's name."""
        is_part = (
            isinstance(stated, str) and stated[:1].isdigit() and atom.relation == "starts with"
        )
        is_named = atom.subject and any(
            "version" in words_of(getattr(each, "name", "")) for each in provenance(atom.subject)
        )
        is_version = self.of_version(stated) or (is_part and is_named)
        return holds(version, atom.relation, stated) if is_version else None

    def _outcome(self, trace: Trace | None, atom: Atom, version: str) -> bool | None:
        if not atom.subject or (known := self.compared(atom, version)) is not None:
            return known if atom.subject else None
        lane = self.of_version(version)
        other_era = self._spec.legacy if lane is Lane.MODERN else self._spec.modern
        if atom.relation == "==" and atom.constant in other_era.strings:
            return False
        key, is_presence = atom.presence
        if (key := self._names.normal(key)) in self._modern_keys:
            is_known = lane is Lane.MODERN or key == self._modern_keys[0]
            return (lane is Lane.MODERN) == is_presence if is_known else None
        if (
            trace
            and lane is Lane.MODERN
            and key
            and atom.relation != "holds"
            and atom.subject in self._holders_of_version(trace)
        ):
            return is_presence
        named = self._kept(trace, atom) if trace and atom.subject.name in self._flags else None
        named = named or self._named(atom, atom.subject)
        return named is lane if named else None

    @memoized(set())
    def _holders_of_version(self, trace: Trace) -> set[Value]:
        """Where there is a version, there is also whatever it is read from."""
        tests = (each for each in trace.guards.atoms if self.of_version(each.constant))
        return {
            source
            for each in tests
            for source in provenance(each.subject)
            if isinstance(source, Symbol)
        }

    def _kept(self, trace: Trace, atom: Atom) -> Lane | None:
        """The one lane on which other code can make a flag pass the test."""
        if atom in self._retested or atom.relation not in ("true", "=="):
            return None
        self._retested.add(atom)
        guard = trace.retest(atom) or NEVER
        versions = (self._spec.revision, *self._spec.legacy.versions)
        passing = [each for each in versions if trace.given(guard, self.given(each)) != NEVER]
        self._retested.remove(atom)
        return _agreed(map(self.of_version, passing))

    def _named(self, atom: Atom, subject: Symbol) -> Lane | None:
        """Where the code behind a flag or a constant cannot be read, its name is believed."""
        if atom.relation in ("==", "in") and isinstance(other := atom.other, Constant | Symbol):
            label = getattr(other, "name", "") or places.name_of(other.node.parent)
            is_member = isinstance(other, Symbol) or places.class_of(other.node)
            text = (
                atom.constant if isinstance(atom.constant, str) and " " not in atom.constant else ""
            )
            return self.of_name(text) or (self.of_name(label) if is_member and not text else None)
        if atom.relation != "true":
            return None
        given = (getattr(each, "value", None) for each in subject.parts)
        is_floor = (
            load_vocabulary().ordering.occur_in(subject.name) and self._spec.revision in given
        )
        written = places.name_of(branches.without_not(atom.node, True)[0])
        return Lane.MODERN if is_floor else self.of_name(subject.name) or self.of_name(written)


def _has_name(words: tuple[str, ...], names: Iterable[str]) -> bool:
    """Whether the words of one of the names follow each other."""
    return any(f" {' '.join(words_of(name))} " in f" {' '.join(words)} " for name in names)


def _pattern(version: str) -> str:
    return "".join("0" if each.isdigit() else each for each in version[:40])


def _agreed(lanes: Iterable[Lane | None]) -> Lane | None:
    first = None
    for lane in lanes:
        if lane is None or (first and lane is not first):
            return None
        first = lane
    return first
