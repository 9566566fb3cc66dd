"""Whether an old form is kept on purpose, or stands where a modern peer meets it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cached_property

from msgspec import Struct

from auditor.base.memo import memoized
from auditor.base.source import shared_start
from auditor.facts.context import Context, Topic
from auditor.facts.context.forms import Form
from auditor.facts.context.versions import Lane
from auditor.facts.dialects.headers import VersionHeader
from auditor.facts.messages.dispatch import Dispatch
from auditor.graph import branches, places
from auditor.graph.places import Node
from auditor.graph.slots import group_around
from auditor.graph.uses import Role
from auditor.spec.model.changes import Renaming
from auditor.workspace.modules import Part


class Fate(Enum):
    KEPT = auto()
    """For older peers, or beside its successor."""
    UNKNOWN = auto()
    UNMOVED = auto()
    """The project does not speak the revision yet."""
    ALONE = auto()
    """It claims to, and has nothing else for modern peers."""
    MET = auto()
    """Modern peers are sent it, or are expected to send it."""


class Leftover(Struct, frozen=True):
    form: Form
    fate: Fate


class Leftovers(Topic):
    def __init__(self, context: Context, dispatch: Dispatch, header: VersionHeader) -> None:
        super().__init__(context)
        self._dispatch, self._header = dispatch, header

    def of(self, rule: Renaming) -> Iterator[Leftover]:
        for form in self.forms.old(rule):
            yield Leftover(form, self._fate(form, rule))

    def _fate(self, form: Form, rule: Renaming) -> Fate:
        is_method = rule.kind == "method"
        if self._is_beside(form, rule) or self._is_refused(form):
            return Fate.KEPT
        if is_method and self.era.modern and self._header.is_stated_modern(form.node, form.text):
            return Fate.MET
        is_idle = form.site and form.site.role is Role.IDLE
        if (is_idle and self.era.modern) or (is_method and self._only_lists_requests):
            return Fate.UNKNOWN
        if not self.era.can_be_modern:
            return Fate.UNMOVED
        if rule.kind in ("value", "tag") and places.scope_of(form.node) in self._answering_alike:
            return Fate.ALONE
        if self._is_for_older(form):
            return Fate.KEPT
        return self._of_method(form, rule) if is_method else self._of_content(form, rule)

    def _of_method(self, form: Form, rule: Renaming) -> Fate:
        """Without a version, an old request is a whole and valid one."""
        if form.site in self._dispatch.served(form.text):
            is_alone = not self.era.has_modern_sdk and not self._has_successor(form, rule)
            return Fate.ALONE if is_alone and rule.to[form.text] else Fate.KEPT
        if not self.era.legacy:
            return Fate.MET
        return Fate.UNKNOWN if self._header.may_be_stated(form.node, form.text) else Fate.KEPT

    def _of_content(self, form: Form, rule: Renaming) -> Fate:
        is_sent, is_named = form.action == "written", rule.kind in ("header", "path")
        lane = self.lanes.guarded(form.node) or self._company(self._functions(form.node))
        if is_sent and self._is_put_into_answer(form):
            return Fate.UNKNOWN
        if lane is Lane.MODERN and is_sent and not self.is_translated(rule):
            return Fate.MET
        if lane is Lane.LEGACY and not is_named:
            return Fate.KEPT
        if self.is_translated(rule) or (rule.kind == "value" and not form.slot):
            return Fate.UNKNOWN  # it may be the project's own, and never on the wire
        lane = lane or self._company([self.modules.of(form.node).tree])
        has_successor = self._has_successor(form, rule)
        if not self.era.legacy:
            is_optional = rule.kind == "key" and form.action == "read"
            is_certain = is_sent or not (has_successor or self.era.has_modern_sdk or is_optional)
            return Fate.MET if is_certain else Fate.ALONE
        if lane is Lane.MODERN and (is_sent or not has_successor):
            return Fate.ALONE
        is_left_to_sdk = self.era.has_modern_sdk and not is_named
        if rule.kind == "tag":  # its successor is a mere absence, so the values must tell
            has_successor |= self._has_new_values
        is_alone = not has_successor and not is_left_to_sdk
        return Fate.ALONE if is_alone and (is_named or lane is None) else Fate.UNKNOWN

    def _is_put_into_answer(self, form: Form) -> bool:
        """Whether it is added to what a peer answered, as the project's own form of that."""
        if not form.slot or not form.slot.is_stored:
            return False
        reads = (each for each in self.records.keyed("result") if each.action == "read")
        return places.scope_of(form.node) in (places.scope_of(each.node) for each in reads)

    @cached_property
    def _only_lists_requests(self) -> bool:
        """A list of methods that nothing sends or serves does not stop working."""
        sites = (each.site for each in self.forms.of_requests(is_new=False))
        return all(
            each and (each.role is Role.IDLE or (each.role is Role.SENT and not each.is_single))
            for each in sites
        )

    @cached_property
    def _has_new_values(self) -> bool:
        values = (each for each in self.spec.renamed.values() if each.kind == "value")
        return any(self.forms.all_new(each) or self.builders(each) for each in values)

    @cached_property
    def _answering_alike(self) -> set[Node]:
        """What answers a new method as an alias of an old one, with nothing to translate it."""
        if self._has_new_values or self.era.has_modern_sdk:
            return set()
        sites = [
            site for each in self.spec.methods for site in self._dispatch.served_as_alias(each)
        ]
        found = places.functions_of(site.node for site in sites)
        found += [handler for site in sites for handler in self._dispatch.handlers(site)]
        return {*found, *(helper for each in found for helper in self.graph.helpers(each))}

    def _is_for_older(self, form: Form) -> bool:
        is_kept = self.lanes.is_kept_for_older
        return is_kept(form.node) or (form.origin is not form.node and is_kept(form.origin))

    def _successors(self, form: Form, rule: Renaming) -> list[Form]:
        new = rule.to[form.text]
        if rule.kind in ("value", "tag") or not new:
            return self.forms.all_new(rule)
        return self.forms.new(rule, new)

    def _has_successor(self, form: Form, rule: Renaming) -> bool:
        return bool(self._successors(form, rule))

    def _is_beside(self, form: Form, rule: Renaming) -> bool:
        """A name is wherever its successor is. A value must share a function or table with it."""
        successors = self._successors(form, rule)
        if rule.kind in ("header", "path", "key"):
            return self._is_replaced(form, rule, successors)
        if rule.kind == "tag" and form.action == "written":
            return False
        theirs = [node for each in successors for node in (each.node, each.origin)]
        theirs += self.builders(rule)
        if {group_around(form.node), group_around(form.origin)} & set(map(group_around, theirs)):
            return not self._is_in_modern_request(form, rule)
        functions = filter(places.function_of, theirs)
        return form.action == "read" and self.names.are_near([form.node], functions)

    def _is_replaced(self, form: Form, rule: Renaming, successors: list[Form]) -> bool:
        if not rule.successors:
            return False
        if rule.kind == "path" and not successors:  # an SDK serves the new one, unless told not to
            call = places.call_taking(form.site.end) if form.site else None
            is_given = call and self.names.is_sdk_symbol(call.callee)
            return not is_given and bool(self.modules.importing(self.spec.identity.imports))
        if form.slot and form.action == "written" and form.slot.shape.is_closed:
            path = places.path_of(form.node)
            return any(places.path_of(each.node) == path for each in successors)
        return bool(successors)

    def _is_in_modern_request(self, form: Form, rule: Renaming) -> bool:
        """A function may read the new form and still send the old one."""
        if rule.kind != "value" or form.action != "written" or any(branches.conditions(form.node)):
            return False
        scope = places.scope_of(form.node)
        own = (each for each in self.forms.all_new(rule) if places.scope_of(each.node) is scope)
        is_only_read = all(each.action != "written" for each in own)
        return is_only_read and self._company([scope]) is Lane.MODERN

    @memoized([])
    def builders(self, rule: Renaming) -> list[Node]:
        """Where the start that all new values share is put on or taken off."""
        start = shared_start(min(rule.successors, default=""), max(rule.successors, default=""))
        spellings = (start, start.rstrip("_")) if rule.kind == "value" and start[4:] else ()
        found = (self.modules.strings(each, Part.PRODUCTION) for each in spellings)
        own = (node for nodes in found for node in nodes if self.records.is_near(node))
        spelled = [each for each in own if self.graph.origins(each).text in (start, start.lower())]
        return [*spelled, *(site.node for each in spelled for site in self.graph.uses(each))]

    @memoized(False)
    def is_translated(self, rule: Renaming) -> bool:
        """Whether the project turns one form into the other, and so may use either within."""
        if rule.kind == "tag":
            return any(self._is_beside(each, rule) for each in self.forms.old(rule))
        if rule.kind != "value":
            return False
        olds = {group_around(each) for text in rule.to for each in self.records.texts(text)}
        news = (each.origin for each in self.forms.all_new(rule))
        tables = (each for each in olds.intersection(map(group_around, news)))
        return bool(self.builders(rule)) or any(not self._requests_in[each] for each in tables)

    def _is_refused(self, form: Form) -> bool:
        """Whether a match leads to an error."""
        if not form.site or form.site.role is not Role.COMPARED:
            return False
        block = branches.on_match(form.site.consumer)
        return len(block) < 3 and self.intent.is_refusal(block)

    def _functions(self, node: Node) -> list[Node]:
        return [*self.graph.climb(places.functions_of([node]), 2)]

    def _company(self, scopes: Iterable[Node]) -> Lane | None:
        """The one era whose methods are named in those scopes."""
        lanes = set[Lane]().union(*(self._requests_in[each] for each in scopes))
        return lanes.pop() if len(lanes) == 1 else None

    @cached_property
    def _requests_in(self) -> dict[Node, set[Lane]]:
        found: dict[Node, set[Lane]] = defaultdict(set)
        for lane in Lane:
            for form in self.forms.of_requests(is_new=lane is Lane.MODERN):
                handlers = self._dispatch.handlers(form.site) if form.site else []
                own = places.functions_of([form.node])
                scopes: list[Node] = [*own, *handlers, self.modules.of(form.node).tree]
                for scope in scopes:
                    found[scope].add(lane)
        return found
