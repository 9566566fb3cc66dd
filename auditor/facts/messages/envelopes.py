"""What a hand-built modern request provably lacks, and what a server will make of it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct

from auditor.base.words import listed
from auditor.facts.context import Context, Doubt, Topic
from auditor.facts.context.versions import Lane
from auditor.facts.messages.fields import Fields
from auditor.facts.messages.request import Request
from auditor.facts.messages.requests import Requests
from auditor.facts.negotiation.fallbacks import Fallback
from auditor.graph import assertions, places
from auditor.graph.places import Node
from auditor.graph.uses import Role, Site
from auditor.spec.model.messages import Headers, Meta
from auditor.workspace.modules import Part


class Answer(Enum):
    """In the order in which a server decides."""

    LEGACY_LANE = auto()
    BAD_META = auto()
    BAD_HEADER = auto()


class Gap(Struct, frozen=True):
    answer: Answer
    fault: str
    """Completes "This request ..."."""
    cause: Node | None
    """The record or the entry that is to blame. Requests that share it share one finding."""
    keys: frozenset[str] = frozenset()


class Lapse(Struct, frozen=True):
    node: Node
    method: str
    """Empty for code that completes any request."""
    gaps: list[Gap]
    others: list[Node]
    """The other requests that have one of its gaps."""
    near_misses: list[Node] = []
    """Where a missing key is written for other requests only."""


class Envelopes(Topic):
    def __init__(
        self, context: Context, requests: Requests, fallbacks: Callable[[], Iterable[Fallback]]
    ) -> None:
        super().__init__(context)
        self._fallbacks = fallbacks
        self._requests = requests
        self._doubts: dict[Node, Doubt] = {}

    @cached_property
    def built(self) -> list[Request]:
        methods = self.spec.requests
        found = self._requests.of(*methods) + self._requests.in_tests(self.spec.methods)
        return sorted(
            found, key=lambda each: (self.modules.is_test(each.node), places.position(each.node))
        )

    @cached_property
    def _ways(self) -> dict[Node, list[Request]]:
        """A request may leave through any of several transports, not all of them for this era."""
        ways = defaultdict(list)
        for each in self.built:
            ways[each.node].append(each)
        return ways

    @cached_property
    def lapses(self) -> list[Lapse]:
        found = list(self._never_written())
        blamed: dict[Gap, Lapse] = {}
        central = list(found)
        for request in filter(self._is_judged, self.built):
            lapse = Lapse(request.node, request.method, [], [], [])
            gaps = sorted(self._gaps(request), key=lambda each: each.answer.value)
            if gaps and self._requests.tries_out_peers(request.node):
                subject = f"Whether this request {gaps[0].fault} on purpose"
                reason = "its file breaks other requests to see them refused"
                self._doubts[request.node], gaps = Doubt(request.node, subject, reason), []
            for gap in gaps:
                covering = (each for each in central if gap.keys and gap.keys <= each.gaps[0].keys)
                first = next(covering, None) or blamed.setdefault(gap, lapse)
                if first is lapse:
                    lapse.gaps.append(gap)
                else:
                    first.others.append(request.node)
                writes = (
                    site.operand for key in sorted(gap.keys) for site in self.names.writes(key)
                )
                first.near_misses.extend(each for each in writes if each in request.passed_over)
            found += [lapse] if lapse.gaps else []
        return found

    @property
    def doubts(self) -> list[Doubt]:
        blamed = {node for each in self.lapses for node in (each.node, *each.others)}
        return [*self._requests.doubts, *(d for d in self._doubts.values() if d.node not in blamed)]

    def narrow_accepts(self) -> list[Node]:
        """The Accept headers of production's requests that leave out a type which may come."""
        found: dict[Node, None] = {}
        for request in filter(self._is_judged, self.built):
            entry = request.headers and request.headers.entries.get("accept")
            if request.headers and entry and not self.modules.is_test(request.node):
                value = places.value_under(entry.node)
                if self._is_narrow(value, request.value(request.headers, "accept").text):
                    found[value] = None
        return list(found or self._narrow_defaults())

    def _narrow_defaults(self) -> Iterator[Node]:
        """A file's only Accept header, where it stands beside a routing header or in a session."""
        writes = self.names.writes(self.spec.headers.method) if self.spec.headers else []
        routing = [each for each in writes if each.keyed_value and self.era.can_be_modern]
        stated = (each for each in self.built if each.headers and "accept" in each.headers.entries)
        settled = {places.path_of(each.node) for each in stated}
        for module in dict.fromkeys(self.modules.of(each.node) for each in routing):
            keys = module.strings.get("accept", ())
            sites = [site for each in keys for site in self.graph.uses(each)]
            if len(sites) != 1 or module.source.path in settled:
                continue
            key, value = sites[0].end, sites[0].keyed_value
            records = {places.record_around(each.end) for each in routing} - {None}
            is_default = places.is_stored_in(key, self.graph.library.headers)
            is_sent = is_default or places.record_around(key) in records
            if value and is_sent and not self.intent.is_meant_to_fail(key):
                yield from [value] * self._is_narrow(value, self.graph.origins(value).text)

    def _is_narrow(self, value: Node, text: str) -> bool:
        wanted = self.spec.headers.accept if self.spec.headers else ()
        parts = self.graph.origins(places.joined_list(value))
        text = (text or " ".join(map(str, parts.known)) * parts.is_complete).lower()
        return bool(text) and "*" not in text and not all(each in text for each in wanted)

    def _is_judged(self, request: Request) -> bool:
        if request.is_notification:
            return False
        if self.modules.is_test(request.node):
            is_begun = bool(request.meta.entries) or request.method in self.spec.modern.strings
            is_message = "jsonrpc" in request.body.entries and is_begun
            is_whole = request.is_posted or is_message  # else it may be a handler's unit test
            return request.is_modern and is_whole and self.intent.is_hopeful(request.node)
        is_modern = request.is_modern or (
            bool(request.body.entries) and self._is_on_modern_lane(request)
        )
        is_unwrapped = "method" in request.body.entries and "jsonrpc" not in request.body.entries
        is_for_sdk = self.era.has_modern_sdk or (
            is_unwrapped and bool(self.modules.importing(self.spec.identity.imports))
        )
        is_by_hand = request.is_posted or not is_for_sdk
        return is_modern and is_by_hand and not self.intent.is_meant_to_fail(request.node)

    def _is_on_modern_lane(self, request: Request) -> bool:
        """In a project that knows no other, under a test of the version, or after the probe."""
        if any(each.is_modern for each in self._ways[request.node]):
            return False  # one of its transports makes it so
        if self.era.name != "dual":
            return self.era.name == "modern" and any(each.is_modern for each in self.built)
        return self.lanes.guarded(request.node) is Lane.MODERN or self._follows_probe(request)

    def _follows_probe(self, request: Request) -> bool:
        """It is sent only when the probe has succeeded, or by a client that stamps only that."""
        if any(request.node in each.on_success for each in self._fallbacks()):
            return True
        if not self._stamps_only_probes:
            return False
        own = {places.path_of(e) for e in (request.node, request.body.node) if e}
        function, scope = places.function_of(request.node), places.scope_of(request.node)
        callers = self.graph.outer(function) if function else []
        for fallback in self._fallbacks():
            deciding = {*map(places.scope_of, (fallback.probe, fallback.step, fallback.handshake))}
            is_apart = scope not in deciding and not (callers and deciding.issuperset(callers))
            if is_apart and places.path_of(fallback.probe) in own:
                is_bare = request.method in self.spec.methods and not request.meta.opening
                return is_bare and not self.lanes.of(request.node)
        return False

    @cached_property
    def _stamps_only_probes(self) -> bool:
        field = self.spec.meta.field if self.spec.meta else ""
        sent = self._requests.of(*self.spec.methods)
        stamped = [each for each in sent if field in each.params.entries]
        own = {each.params.entries[field].node for each in stamped}
        is_alone = all(each.method in self.spec.modern.strings for each in stamped)
        return bool(field) and is_alone and own.issuperset(e.end for e in self.names.writes(field))

    def _gaps(self, request: Request) -> Iterator[Gap]:
        if self.spec.meta:
            yield from self._meta_gaps(request, self.spec.meta)
        if self.spec.headers and request.headers:
            yield from self._header_gaps(request, request.headers, self.spec.headers)

    def _meta_gaps(self, request: Request, rules: Meta) -> Iterator[Gap]:
        stamped = {key for each in self._ways[request.node] for key in each.meta.entries}
        missing = [
            key
            for key in rules.required
            if key not in stamped and self._lacks(request, request.meta, key)
        ]
        if not missing:
            return
        stray = request.body.entries.get(rules.field) or request.params.entries.get(missing[0])
        if stray:
            yield Gap(Answer.BAD_META, f"has its keys outside `params.{rules.field}`", stray.node)
        else:
            fault = f"has no {listed(missing, 'or')} in `{rules.field}`"
            yield Gap(Answer.BAD_META, fault, request.meta.node or request.node, frozenset(missing))

    def _header_gaps(self, request: Request, given: Fields, rules: Headers) -> Iterator[Gap]:
        version = request.value(request.meta, self.spec.meta.version).text if self.spec.meta else ""
        mirrored = {rules.version: version, rules.method: request.method}
        if source := rules.named.get(request.method):
            mirrored[rules.name] = request.value(request.params, source).text
        for name, wanted in mirrored.items():
            stated = request.value(given, name.lower()).text.strip(" \t")  # as HTTP does
            is_version = name == rules.version
            node = places.value_under(given.entries[name.lower()].node) if stated else None
            if self._lacks(request, given, name):
                answer = Answer.LEGACY_LANE if is_version else Answer.BAD_HEADER
                yield Gap(answer, f"has no {name} header", given.node, frozenset([name]))
            elif is_version and stated in self.spec.legacy.versions:
                yield Gap(Answer.LEGACY_LANE, f"has the old version {stated} in {name}", node)
            elif stated and wanted and stated != wanted and not stated.startswith(rules.encoded):
                yield Gap(
                    Answer.BAD_HEADER, f"has {stated} in {name} but {wanted} in its body", node
                )

    def _lacks(self, request: Request, fields: Fields, key: str) -> bool:
        """A setting is not expected to hold what belongs to one request."""
        if self.names.normal(key) in fields.entries:
            return False
        is_begun = any(name in self._spec_keys for name in fields.entries)
        reason = fields.opening if fields.is_callers or not is_begun else ""
        is_final = request.is_posted and not fields.is_shared and not fields.opening
        is_final = is_final and not any(map(self.modules.holding, self.graph.library.intercepting))
        if not reason and not is_final and self._loose_writes(key, request):
            reason = "code that could not be followed to it writes that key"
        if reason and not self.modules.is_test(request.node):
            subject = f"Whether this `{request.method}` request has {key}"
            self._doubts.setdefault(request.node, Doubt(request.node, subject, reason))
        return not reason

    def _loose_writes(self, key: str, request: Request) -> bool:
        """Those that belong to no request that we know, and so may complete any."""
        parts = [Part.PRODUCTION, *[Part.TESTS] * self.modules.is_test(request.node)]
        writes = {site.end for part in parts for site in self.names.writes(key, part)}
        return not all(map(self._is_one_tests_own, writes - self._held_keys - request.passed_over))

    def _is_one_tests_own(self, key: Node) -> bool:
        """Whether it is written out in a test, which no other code calls."""
        test = places.function_of(key) if self.modules.is_test(key) else None
        if not test or test.kind == "fixture":
            return False
        is_written_out = bool(places.record_around(key) and assertions.claims_in(test))
        return is_written_out and not self.graph.invocations(test)

    @cached_property
    def _spec_keys(self) -> set[str]:
        meta, headers = self.spec.meta, self.spec.headers
        named = (headers.version.lower(), headers.method.lower()) if headers else ()
        return {*(meta.keys if meta else ()), *named}

    @cached_property
    def _held_keys(self) -> set[Node]:
        parts = (p for r in self.built for p in (r.params, r.meta, r.stray, r.headers) if p)
        return {field.node for part in parts for field in part.entries.values()}

    def _never_written(self) -> Iterator[Lapse]:
        """For code that completes any request: what the whole project never writes."""
        meta, headers = self.spec.meta, self.spec.headers
        stamps = (
            list(filter(self._is_stamped_by_hand, self.names.writes(meta.version))) if meta else []
        )
        if not meta or not stamps:
            return
        missing = [key for key in meta.required if not self.names.writes(key)]
        if missing and (stamp := self._central(stamps)):
            gap = Gap(Answer.BAD_META, f"has no {listed(missing, 'or')}", None, frozenset(missing))
            yield Lapse(stamp, "", [gap], [], [])
        if not headers:
            return
        is_named = any(each.is_modern for each in self._requests.of(*headers.named))
        is_general = any(
            not self.graph.origins(s.keyed_value).known for s in self.names.writes(headers.method)
        )
        wanted = [headers.method, *[headers.name] * (is_named and is_general)]
        missing = [name for name in wanted if not self.names.writes(name)]
        writes = list(filter(self._may_be_modern, self.names.writes(headers.version)))
        if not self.names.writes(headers.version):
            missing, writes = [headers.version, *missing], self._postings_beside(stamps)
        if missing and (write := self._central(writes)):
            gap = Gap(
                Answer.BAD_HEADER,
                f"has no {listed(missing, 'or')} header",
                None,
                frozenset(missing),
            )
            yield Lapse(write, "", [gap], [], [])

    def _postings_beside(self, stamps: list[Site]) -> list[Site]:
        """Where a file that stamps requests gives the protocol's older headers to a posting."""
        stamping = {places.path_of(each.node) for each in stamps}
        older = (name for each in self.spec.features.values() for name in each.headers)
        writes = (site for name in older for site in self.names.writes(name))
        return [
            site
            for site in writes
            if places.path_of(site.node) in stamping
            and self.lanes.of(site.node) is not Lane.LEGACY
            and not {*map(places.name_of, places.calls_in(places.scope_of(site.node)))}.isdisjoint(
                self.graph.library.posting
            )
        ]

    def _central(self, writes: list[Site]) -> Node | None:
        """The first that stands apart from every single request."""
        builders = {None, *(places.function_of(each.node) for each in self.built)}
        apart = (
            s
            for s in writes
            if s.end not in self._held_keys or places.function_of(s.node) not in builders
        )
        return next((site.operand for site in apart), None)

    def _may_be_modern(self, write: Site) -> bool:
        """By a modern key beside it, by its value, or by a class that sends modern requests."""
        keys = (*self.spec.modern.strings, self.spec.headers.name if self.spec.headers else "")
        signs = (site for key in keys for site in self.names.writes(key) if site.role is Role.KEYED)
        if places.function_of(write.node) in places.functions_of(each.node for each in signs):
            return True
        found = self.graph.about(write.keyed_value, lambda t, v: [t.origins(v, is_far=True)])
        if any(not self.spec.modern_versions.isdisjoint(each.known) for each in found):
            return True
        sending = {places.class_of(each.node) for each in self.built if each.is_modern} - {None}
        is_old = any(each.is_complete and any(each.known) for each in found)
        return places.class_of(write.node) in sending and not (is_old or self.lanes.of(write.node))

    def _is_stamped_by_hand(self, write: Site) -> bool:
        """Not a label for the key, and not the `meta=` that an SDK is given and completes."""
        text = self.graph.origins(write.keyed_value).text
        record = places.record_around(write.end)
        is_given = self.era.has_modern_sdk and record and places.call_taking(record)
        return (
            write.role is Role.KEYED
            and not is_given
            and not (text and not self.lanes.of_version(text))
        )
