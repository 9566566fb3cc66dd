"""How the tests that tell the eras apart come out, given the version that a peer speaks."""

from collections.abc import Iterable
from enum import Enum
from functools import cached_property

from auditor.base.memo import memoized
from auditor.base.words import words_of
from auditor.facts.context.names import Names
from auditor.graph import Graph, branches, places
from auditor.graph.guards import NEVER
from auditor.graph.places import Function, Node, Scope
from auditor.graph.run.conditions import holds
from auditor.graph.trace import Given, Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Atom, Constant, Focus, Symbol, Value, provenance
from auditor.spec.model import Spec
from auditor.spec.vocabulary import load_vocabulary


class Lane(Enum):
    LEGACY = "legacy"
    MODERN = "modern"


class VersionTests:
    def __init__(self, graph: Graph, spec: Spec, names: Names) -> None:
        self._graph, self._spec, self._names = graph, spec, names
        self._retested: set[Atom] = set()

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
        """By a word such as "legacy", or a revision's digits or year, as in `v2025_11_25`."""
        words = words_of(name)
        digits = "".join(word for word in words if word.isdigit())
        eras = {Lane.MODERN: self._spec.modern, Lane.LEGACY: self._spec.legacy}
        named = [lane for lane, era in eras.items() if set(era.words) & set(words)]
        named += [lane for lane, era in eras.items() if has_name(words, era.names)]
        for version in (self._spec.revision, *self._spec.legacy.versions) if digits[3:] else ():
            own = "".join(filter(str.isdigit, version))
            if own in (digits, digits[-8:]) or own[:4] == digits:
                named += filter(None, [self.of_version(version)])
        return agreed(named)

    @cached_property
    def tests(self) -> list[Site]:
        """Where a version is compared, or a key is looked for that only modern peers send."""
        spec = self._spec
        texts = (*sorted(spec.modern_versions), *spec.legacy.versions, *self._modern_keys[:1])
        found = [site for text in texts for site in self._names.sites(text) if site.is_read]
        reads = (site for key in self._version_keys for site in self._names.sites(key))
        stated = (use for site in reads if site.is_read for use in self._graph.uses(site.consumer))
        return found + [each for each in stated if each.is_read and self._is_against_part(each)]

    @property
    def _version_keys(self) -> list[str]:
        return [each.version for each in (self._spec.meta, self._spec.headers) if each]

    def _is_against_part(self, test: Site) -> bool:
        others = (self._graph.origins(each).known for each in places.other_operands(test))
        return any(self._is_part(v) and not self.of_version(v) for known in others for v in known)

    def _is_part(self, text: object) -> bool:
        """Whether a version starts so, with its year at least."""
        is_long = isinstance(text, str) and len(text) > 3
        return is_long and any(each.startswith(str(text)) for each in self._spec.versions)

    @cached_property
    def _modern_keys(self) -> list[str]:
        """What a modern request has. No other has the first."""
        meta, headers = self._spec.meta, self._spec.headers
        named = [headers.version.lower(), headers.method.lower()] if headers else []
        return [meta.version, meta.field, *named] if meta else []

    @cached_property
    def _outcomes(self) -> list[Site]:
        return [use for site in self.tests for use in self._graph.uses(site.consumer)]

    @cached_property
    def _holders(self) -> list[Node]:
        """The flags and predicates that the outcome of such a test passes through."""
        return [holder for use in self._outcomes for holder in use.trail]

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
        passed = (places.name_of(use.inside) for use in self._outcomes if use.role is not Role.SENT)
        calls = (places.call_taking(each.operand) for each in self.tests if each.inside)
        made = (places.holder_of(each) for each in calls if each and not places.function_of(each))
        return {*map(places.name_of, (*self._holders, *stores, *leads, *made)), *passed} - {""}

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
        if self._is_part(stated) and _is_slice(atom.subject):
            return holds(version[: len(str(stated))], atom.relation, stated)
        is_part = isinstance(stated, str) and (
            self._is_part(stated) or stated[:4] == spec.revision[:4]
        )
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
        tests = (
            each
            for each in trace.guards.atoms
            if self.of_version(each.constant) or each.presence[0] in self._modern_keys[:1]
        )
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
        return agreed(map(self.of_version, passing))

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


def has_name(words: tuple[str, ...], names: Iterable[str]) -> bool:
    """Whether the words of one of the names follow each other."""
    return any(f" {' '.join(words_of(name))} " in f" {' '.join(words)} " for name in names)


def _pattern(version: str) -> str:
    return "".join("0" if each.isdigit() else each for each in version[:40])


def agreed(lanes: Iterable[Lane | None]) -> Lane | None:
    first = None
    for lane in lanes:
        if lane is None or (first and lane is not first):
            return None
        first = lane
    return first


def _is_slice(value: Symbol | None) -> bool:
    return value is not None and getattr(value.node, "operator", "") == "slice"
