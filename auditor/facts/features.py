"""Where production code uses a feature that the revision removed or deprecated."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.base.words import words_of
from auditor.facts.envelopes import Envelopes
from auditor.facts.era import Era
from auditor.facts.intent import is_meant_to_fail, is_refusal
from auditor.facts.lanes import Lane, Lanes
from auditor.facts.names import Names
from auditor.facts.protocols import Protocols
from auditor.facts.requests import Request, Requests
from auditor.graph import Program
from auditor.graph.calls import call_taking, is_callee
from auditor.graph.flow import Role, Site
from auditor.spec.model import Feature, Spec
from auditor.syntax import ir
from auditor.workspace.modules import Part


class FeatureUse(Struct, frozen=True):
    node: ir.Syntax
    name: str
    lane: Lane | None


class Features(Struct, frozen=True):
    program: Program
    spec: Spec
    protocols: Protocols
    era: Era
    lanes: Lanes
    names: Names
    requests: Requests
    envelopes: Envelopes

    def uses(self, feature: Feature) -> list[FeatureUse]:
        found = [
            *self._methods(feature),
            *self._keys(feature),
            *self._symbols(feature),
            *self._options(feature),
        ]
        unique = {use.node: use for use in found if self._is_own(use, feature)}
        return sorted(unique.values(), key=lambda use: (ir.path_of(use.node), use.node.start))

    def _is_own(self, use: FeatureUse, feature: Feature) -> bool:
        is_wire_name = use.name in (*feature.methods, *feature.headers)
        is_common = "/" not in use.name and set(self.spec.identity.words).isdisjoint(
            words_of(use.name)
        )
        if is_wire_name and is_common:
            return self.era.name != "none" and self.protocols.is_own_nearby(use.node, 0)
        return self.protocols.is_own(use.node)

    def _methods(self, feature: Feature) -> Iterator[FeatureUse]:
        for method in feature.methods:
            for request in self.requests.of(method):
                yield FeatureUse(request.node, method, self._lane_of(request, feature))
            for site in self.requests.served(method):
                if not self._is_refused(site):
                    yield FeatureUse(
                        site.node, method, self._lane(site.node, feature, is_sent=False)
                    )
        for method in feature.requests:  # these are still valid where they have no id of their own
            for request in self.requests.of(method):
                if "id" in request.body.entries or not request.body.entries:
                    yield FeatureUse(
                        request.node,
                        method,
                        self._lane(request.node, feature, is_sent=bool(request.body.entries)),
                    )

    def _keys(self, feature: Feature) -> Iterator[FeatureUse]:
        carried = self.envelopes.modern_header_keys()
        for name in (*feature.headers, *feature.fields):
            for site in self.names.sites(name):
                is_written = site.role is Role.KEYED
                if site.operand in carried and not is_meant_to_fail(site.node, self.program):
                    is_optional = ir.enclosing(site.node, ir.Branch) is not None
                    yield FeatureUse(site.node, name, None if is_optional else Lane.MODERN)
                elif is_written or (site.role is not Role.IDLE and site.is_single):
                    lane = self._lane(site.node, feature, is_sent=is_written)
                    yield FeatureUse(
                        site.node, name, lane if is_written or lane is Lane.LEGACY else None
                    )

    def _symbols(self, feature: Feature) -> Iterator[FeatureUse]:
        for symbol in feature.symbols:
            for node in self.program.outside_mentions(symbol, Part.PRODUCTION):
                dotted = self.program.outside_symbol(node)
                if dotted.endswith(f".{symbol}") and not ir.is_annotation(node):
                    is_called = is_callee(node)
                    lane = self._lane(node, feature, is_sent=is_called)
                    is_exposed = (
                        is_called
                        and self.era.has_modern_sdk
                        and dotted.partition(".")[0] == feature.fails_on
                        and (self._is_on_argument(node) or _is_raised(node))
                    )
                    yield FeatureUse(node, symbol, lane or (Lane.MODERN if is_exposed else None))

    def _options(self, feature: Feature) -> Iterator[FeatureUse]:
        for name in (*feature.options, *feature.values):
            for option in self.program.outside_named(name, Part.PRODUCTION):
                call = call_taking(option.value) if isinstance(option, ir.Entry) else None
                if (
                    isinstance(option, ir.Entry)
                    and call
                    and self.program.outside_symbol(call.callee)
                ):
                    given = self.program.values(option.value).known
                    is_on = (
                        not set(given).isdisjoint(feature.values[name])
                        if name in feature.values
                        else given != (None,)
                    )
                    if is_on:
                        yield FeatureUse(option, name, self._lane(option, feature, is_sent=False))

    def _is_refused(self, dispatch: Site) -> bool:
        branch = ir.enclosing(dispatch.node, ir.Branch) if dispatch.role is Role.COMPARED else None
        if branch is None or not ir.is_within(dispatch.node, branch.test):
            return dispatch.role is Role.COMPARED and self.lanes.of(dispatch.node) is Lane.MODERN
        is_passed_over = getattr(dispatch.consumer, "relations", [""])[0] in ("!=", "not in")
        return is_passed_over or (
            ir.always_exits(branch.then) and is_refusal(branch.then[-1:], self.program)
        )

    def _lane_of(self, request: Request, feature: Feature) -> Lane | None:
        if is_meant_to_fail(request.node, self.program):
            return None
        if self.envelopes.is_modern(request):
            return Lane.MODERN
        return self._lane(request.node, feature, is_sent=True)

    def _lane(self, node: ir.Syntax, feature: Feature, *, is_sent: bool) -> Lane | None:
        if feature.removable or not self.era.modern:
            return None  # it would change nothing
        if feature.is_legacy_lane:  # a fallback lies behind a modern guard as often as not
            return Lane.LEGACY
        lane = self.lanes.of(node)
        if not is_sent:  # a bridge on the modern lane may answer an older peer on its other side
            return lane if lane is Lane.LEGACY else self.lanes.guarded(node)
        return lane or (Lane.MODERN if self.era.name == "modern" else None)

    def _is_on_argument(self, member: ir.Syntax) -> bool:
        """Whether it belongs to what the SDK hands to a handler, whichever era called."""
        while isinstance(member, ir.Get):
            member = self.program.behind(member.base)
        found = self.program.resolver.definitions(member)
        return any(isinstance(each, ir.Parameter) and each.kind == "plain" for each in found)


def _is_raised(callee: ir.Syntax) -> bool:
    return callee.parent is not None and getattr(callee.parent.parent, "kind", "") == "raise"
