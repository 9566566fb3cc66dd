"""Where one part of a project speaks one dialect, and the part that must agree speaks the other."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.base.words import snake_case
from auditor.facts.context import Context, Topic
from auditor.facts.context.forms import Form
from auditor.facts.context.versions import Lane
from auditor.facts.dialects.headers import VersionHeader
from auditor.facts.dialects.leftovers import Leftovers
from auditor.facts.messages.dispatch import Dispatch
from auditor.graph import places
from auditor.graph.places import Node
from auditor.graph.slots import Slot
from auditor.spec.model.changes import Renaming
from auditor.spec.model.eras import Claim
from auditor.workspace.modules import Part


class FalseClaim(Struct, frozen=True):
    node: Node
    version: str
    method: str
    """What a client that believes it will send."""
    server: Node
    """What answers only the other dialect."""


class Misreading(Struct, frozen=True):
    request: Form
    content: Form
    rule: Renaming


class Mismatches(Topic):
    def __init__(
        self, context: Context, dispatch: Dispatch, header: VersionHeader, leftovers: Leftovers
    ) -> None:
        super().__init__(context)
        self._dispatch, self._header, self._evidence = dispatch, header, context.evidence
        self._leftovers = leftovers

    def false_claims(self, claim: Claim) -> Iterator[FalseClaim]:
        """A document names a version whose method nothing here answers."""
        olds = [old for old, new in self.spec.renamed_methods.items() if new == claim.method]
        methods = {Lane.MODERN: [claim.method], Lane.LEGACY: olds}
        for slot in self.records.keyed(claim.key):
            value = slot.shape.values.get(slot.key) if slot.action != "read" else None
            version = self.graph.origins(value).text
            lane = self.lanes.of_version(version)
            if (
                value
                and lane
                and self._is_claim(slot, claim)
                and not self._may_serve(lane, methods[lane])
            ):
                other = Lane.LEGACY if lane is Lane.MODERN else Lane.MODERN
                for server in self._servers(other, methods[other])[:1]:
                    yield FalseClaim(value, version, methods[lane][0], server)

    def _is_claim(self, slot: Slot, claim: Claim) -> bool:
        values = slot.shape.values
        stated = ((want, values.get(snake_case(key))) for key, want in claim.when.items())
        return (
            self.records.is_within(slot.shape, claim.within)
            and all(not value or self._may_be(value, want) for want, value in stated)
            and (slot.action == "written" or not self._is_given_elsewhere(slot, claim))
            and not self._depends_on_flag(slot.node)
        )

    def _may_be(self, value: Node, wanted: str) -> bool:
        """As text, or as the member of an enum that cannot be read."""
        spelled = (*map(str, self.graph.origins(value).known), places.name_of(value))
        return snake_case(wanted).replace("_", "") in (
            snake_case(s).replace("_", "") for s in spelled
        )

    def _is_given_elsewhere(self, default: Slot, claim: Claim) -> bool:
        others = (each for each in self.records.keyed(claim.key) if each.action == "written")
        return any(each.shape.values.keys() >= default.shape.values.keys() for each in others)

    def _depends_on_flag(self, node: Node) -> bool:
        """Such a record is made for the peers that ask for it, as a translation is."""
        return bool(self.lanes.guarded(node)) or self.lanes.is_kept_for_older(node)

    def _may_serve(self, lane: Lane, methods: list[str]) -> bool:
        era = self.spec.modern if lane is Lane.MODERN else self.spec.legacy
        named = (e for e in self.forms.of_requests(is_new=lane is Lane.MODERN) if e.text in methods)
        return (
            bool(self._servers(lane, methods))
            or any(self._evidence.switches(era))
            or any(not self._is_sent(each) for each in named)
        )

    def _is_sent(self, form: Form) -> bool:
        if form.action != "written" or not form.site or not form.site.is_single:
            return False
        call = places.call_taking(form.site.operand)
        is_given = call and self.words.sending.occur_in(places.name_of(call))
        return bool(is_given) or self.graph.key_above(form.site.end) == "method"

    def _servers(self, lane: Lane, methods: list[str]) -> list[Node]:
        era = self.spec.modern if lane is Lane.MODERN else self.spec.legacy
        by_sdk = (n for s in era.servers for n in self.names.sdk_mentions(s, Part.PRODUCTION))
        return [*(site.node for each in methods for site in self._dispatch.served(each)), *by_sdk]

    def misreadings(self) -> Iterator[Misreading]:
        """An exchange is begun with an old method, and its content is known only in new forms."""
        for request in self.forms.of_requests(is_new=False):
            is_served = request.site in self._dispatch.served(request.text)
            if self.lanes.is_kept_for_older(request.node) and not is_served:
                continue
            if is_served or (self._is_sent(request) and not self._is_versioned(request)):
                yield from self._new_content(request, "written" if is_served else "read")

    def _is_versioned(self, request: Form) -> bool:
        return self._header.is_stated_modern(request.node, request.text) or any(
            places.scope_of(each.node) is places.scope_of(request.node)
            for each in self.forms.of_requests(is_new=True)
        )

    def _new_content(self, request: Form, action: str) -> Iterator[Misreading]:
        handlers = self._dispatch.handlers(request.site) if request.site else []
        reached = [*places.functions_of([request.node]), *handlers]
        for _ in range(2):
            reached += [each for function in reached for each in self.graph.helpers(function)]
        for rule in (each for each in self.spec.renamed.values() if each.kind in ("value", "tag")):
            telling = [new for new in rule.successors if "_" in snake_case(new)]
            for content in (each for new in telling for each in self.forms.new(rule, new)):
                is_reached = (
                    content.action == action and places.function_of(content.node) in reached
                )
                if is_reached and not self._has_old(rule, content):
                    yield Misreading(request, content, rule)
                    return

    def _has_old(self, rule: Renaming, content: Form) -> bool:
        """In whatever record: a helper may take it in, or any layer put it on an answer."""
        olds = [old for old, new in rule.to.items() if old != new]
        if content.action == "read":
            return any(map(self.modules.of(content.node).spelling, olds))
        is_translated = self.era.has_modern_sdk or self._leftovers.builders(rule)
        return bool(is_translated or self.forms.old(rule)) or any(
            self._leftovers.is_translated(each) for each in self.spec.renamed.values()
        )
