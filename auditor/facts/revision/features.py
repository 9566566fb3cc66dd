"""Where production code uses a feature that the revision removed or deprecated."""

from collections.abc import Iterator
from posixpath import basename

from msgspec import Struct

from auditor.base.words import words_of
from auditor.facts.context import Context, Topic
from auditor.facts.context.versions import Lane
from auditor.facts.duties.roles import Transports
from auditor.facts.messages.dispatch import Dispatch
from auditor.facts.messages.request import Request
from auditor.facts.messages.requests import Requests
from auditor.facts.sdk.breaks import Breaks
from auditor.graph import branches, mentions, places
from auditor.graph.places import Node
from auditor.graph.trace import Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Symbol, Value
from auditor.spec.model.changes import Feature
from auditor.workspace.modules import Part

_MOST_SERVED_ALIKE = 4


class FeatureUse(Struct, frozen=True):
    node: Node
    name: str
    lane: Lane | None
    is_mild: bool = False
    """Only some modern peers miss it."""
    is_served: bool = False


class Features(Topic):
    def __init__(
        self, context: Context, requests: Requests, dispatch: Dispatch, breaks: Breaks
    ) -> None:
        super().__init__(context)
        self._requests = requests
        self._dispatch = dispatch
        self._breaks = breaks
        self._transports = Transports(context)

    def uses(self, name: str, feature: Feature) -> list[FeatureUse]:
        finders = self._methods, self._keys, self._symbols, self._options
        unique = {
            use.node: use for find in finders for use in find(feature) if self._is_own(use, feature)
        }
        unique |= {use.node: use for use in self._calls(name, feature)}
        live = (
            each for each in unique.values() if not self._breaks.is_provided_for(name, each.node)
        )
        return sorted(live, key=lambda use: places.position(use.node))

    def _calls(self, name: str, feature: Feature) -> Iterator[FeatureUse]:
        """Those on an SDK's object, which speaks the revision wherever its peer does."""
        for use in self._breaks.of_feature(name):
            rule, is_shown = use.rule, feature.is_legacy_lane and self._is_demonstration(use.node)
            is_guarded = is_shown or self._is_guarded(use.node, feature)
            lane = self.lanes.of(use.node) or (None if is_guarded else Lane.MODERN)
            if rule.release.sdk in self.era.unasked:
                lane = Lane.LEGACY
            symbol = f"{rule.short_owner}.{rule.name}".rstrip(".")
            yield FeatureUse(use.node, symbol, lane, rule.row.is_mild)

    def _is_demonstration(self, node: Node) -> bool:
        """A script beside a server that names the project or its file has it for its peer."""
        module, own = self.modules.of(node), set(words_of(self.modules.inventory.own.name))
        is_named = bool(own) and any(own <= set(words_of(text)) for text in module.strings)
        is_named |= any(basename(each) in module.strings for each in self.modules.sources)
        is_script = not self.modules.users_of(module.source.path)
        return is_named and is_script and "server" in self._transports.sdk_roles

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
            for request in self._requests.of(method):
                yield FeatureUse(request.node, method, self._lane_of(request, feature))
            for site in self._dispatch.served(method):
                if not self._is_refused(site):
                    lane = self._lane(site.node, feature, is_sent=False)
                    yield FeatureUse(site.node, method, lane, is_served=True)
        for method in feature.requests:  # these are still valid where they have no id of their own
            for request in self._requests.of(method):
                if "id" in request.body.entries or not request.body.entries:
                    lane = self._lane(request.node, feature, is_sent=bool(request.body.entries))
                    yield FeatureUse(request.node, method, lane)

    def _keys(self, feature: Feature) -> Iterator[FeatureUse]:
        modern = (each for each in self._requests.of(*self.spec.methods) if each.is_modern)
        carried = {
            field.node for each in modern if each.headers for field in each.headers.entries.values()
        }
        for name in (*feature.headers, *feature.fields):
            for site in self._sites(name):
                is_written = site.role is Role.KEYED and not places.field_at(site.end)
                if site.end in carried and not self._is_on_purpose(site.node):
                    is_made_up = self.graph.origins(site.keyed_value).is_complete
                    is_optional = is_made_up or any(branches.conditions(site.node))
                    yield FeatureUse(site.node, name, None if is_optional else Lane.MODERN)
                elif is_written or (site.role is not Role.IDLE and site.is_single):
                    is_needed = is_written or self._is_demanded(site)
                    lane = self._lane(site.node, feature, is_sent=is_needed)
                    is_sure = is_needed or lane is Lane.LEGACY
                    yield FeatureUse(site.node, name, lane if is_sure else None)

    def _sites(self, key: str) -> list[Site]:
        """Also where it is an argument of one of the project's own models."""
        calls = (
            (each, places.call_taking(each.keyed_value or each.end))
            for each in self.names.keys(key)
        )
        given = (each for each, call in calls if call and self.records.slots.class_made(call))
        return list(dict.fromkeys((*self.names.sites(key), *given)))

    def _is_demanded(self, read: Site) -> bool:
        """Whether a request without it is refused."""
        tests = self.graph.uses(read.consumer) if read.role is Role.LOOKED_UP else ()
        blocks = (branches.when_absent(each.inside or each.node) for each in tests)
        return any(
            block and places.always_exits(block) and self.intent.is_refusal(block)
            for block in blocks
        )

    def _symbols(self, feature: Feature) -> Iterator[FeatureUse]:
        for symbol in feature.symbols:
            is_member = bool(feature.fails_on) and "." in symbol
            for node in self.names.sdk_mentions(symbol, Part.PRODUCTION, is_anywhere=is_member):
                dotted, call = self.graph.outside_symbol(node), places.call_of(node)
                if dotted.endswith(f".{symbol}") and not places.is_annotation(node):
                    failing = set(
                        map(self.spec.package_of, set(feature.failing) - self.era.unasked)
                    )
                    is_failing = (
                        call and self.era.has_modern_sdk and dotted.partition(".")[0] in failing
                    )
                    lane = self._lane(node, feature, is_sent=bool(call))
                    is_exposed = (
                        not lane
                        and is_failing
                        and not self._is_guarded(node, feature)
                        and (places.is_raised(call) or self._is_on_argument(node))
                    )
                    yield FeatureUse(node, symbol, Lane.MODERN if is_exposed else lane)

    def _options(self, feature: Feature) -> Iterator[FeatureUse]:
        for name in (*feature.options, *feature.values):
            for option, value in self.names.sdk_options(name, Part.PRODUCTION):
                given, wanted = self.graph.origins(value), feature.values.get(name)
                if not set(given.known).isdisjoint(wanted) if wanted else given.known != (None,):
                    yield FeatureUse(option, name, self._lane(option, feature, is_sent=False))

    def _is_guarded(self, node: Node, feature: Feature) -> bool:
        """Whether a test on the way, or a handler around it, may be about the peer's era."""
        if feature.guards and places.is_optional(node):
            return True
        tests = [test for test, _ in branches.conditions(node)]
        caught = [kind for _, handler in mentions.handlers_around(node) for kind in handler.caught]
        if any(not mentions.vocabulary(each).isdisjoint(feature.guards) for each in tests + caught):
            return True
        scope = places.scope_of(node)
        is_named = not mentions.vocabulary(scope).isdisjoint(feature.guards)
        return bool(tests) and (is_named or self.lanes.may_decide(scope))

    def _is_refused(self, dispatch: Site) -> bool:
        """Whether a match leads to an error, or to nothing of its own."""
        if dispatch.role is not Role.COMPARED:
            return False
        if self._lists_removals(dispatch):
            return True
        is_true = not branches.is_negative(dispatch.consumer)
        tested = [each for each in self.graph.uses(dispatch.consumer) if each.role is Role.TESTED]
        if not tested:
            return self.lanes.of(dispatch.node) is Lane.MODERN
        blocks = (branches.consequences(each.node, is_true=is_true) for each in tested)
        return all(self.intent.is_refusal(block) if block else not is_true for block in blocks)

    def _lists_removals(self, test: Site) -> bool:
        """No one handler serves the methods of many removed features: such a list spots them."""
        listed = set(() if test.is_single else self.graph.origins(test.operand).known)
        gone = [f for f in self.spec.features.values() if listed & set(f.methods)]
        return len(gone) > _MOST_SERVED_ALIKE and listed.isdisjoint(self.spec.methods)

    def _is_on_purpose(self, node: Node) -> bool:
        return self.intent.is_meant_to_fail(node) or self._requests.tries_out_peers(node)

    def _lane_of(self, request: Request, feature: Feature) -> Lane | None:
        if self._is_on_purpose(request.node):
            return None
        ways = (each for each in self._requests.of(request.method) if each.node is request.node)
        own = places.function_of(request.node)
        stamping = places.functions_of(each.node for each in request.meta.entries.values())
        # A dual transport stamps by a state of its own, which the handshake comes before.
        is_by_transport = self.era.name == "dual" and any(f is not own for f in stamping)
        is_opening = feature.is_legacy_lane and (is_by_transport or not stamping)
        if all(each.is_modern for each in ways) and not is_opening:
            return Lane.MODERN
        is_bridged = self.era.name == "dual" and request.body.entries and not request.params.opening
        return self._lane(request.node, feature, is_sent=not is_bridged)

    def _lane(self, node: Node, feature: Feature, *, is_sent: bool) -> Lane | None:
        if feature.removable or not self.era.can_be_modern:
            return None  # it would change nothing
        if feature.is_legacy_lane:  # a fallback lies behind a modern guard as often as not
            return Lane.LEGACY
        lane = self.lanes.of(node)
        if not is_sent:  # a bridge on the modern lane may answer an older peer on its other side
            if lane is Lane.LEGACY:
                return lane
            return None if self._bridges(node, feature) else self.lanes.guarded(node)
        return lane or (Lane.MODERN if self.era.name == "modern" else None)

    def _bridges(self, node: Node, feature: Feature) -> bool:
        """It answers the method in a project that sends the probe, and never answers that."""
        probe = self.spec.negotiation.probe if self.spec.negotiation else ""
        served = (site.node for each in feature.methods for site in self._dispatch.served(each))
        return (
            node in served and bool(self._requests.of(probe)) and not self._dispatch.served(probe)
        )

    def _is_on_argument(self, member: Node) -> bool:
        """Whether it belongs to what the SDK hands to a handler, whichever era called."""

        def roots(trace: Trace, value: Value) -> Iterator[Symbol]:
            chain = [value]
            for each in chain:  # grows with what each is a member of, or is assigned
                if isinstance(each, Symbol) and len(chain) < 20:
                    yield each
                    assigned = [v for _, v in trace.options(each) if v is not each]
                    chain += assigned or filter(None, [each.base])

        return any(self.graph.is_given(each.node) for each in self.graph.about(member, roots))
