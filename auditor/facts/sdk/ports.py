"""The edits that bring a use up to date, where they are certain."""

from functools import cached_property

from msgspec import Struct

from auditor.base.dependencies import since
from auditor.facts.sdk.breaks import Breakage, Breaks, Exposure
from auditor.facts.sdk.search import Use
from auditor.graph import arguments, mentions, places
from auditor.syntax.language import Change
from auditor.workspace.modules import Part


class Port(Struct, frozen=True):
    changes: tuple[Change, ...] = ()
    together: int = 0
    """How many ports must be made at once with it, itself included. 0 if it is safe by itself."""
    obstacle: Breakage | None = None
    """What has to be done by hand before any rename."""


class Ports:
    def __init__(self, breaks: Breaks) -> None:
        self._breaks, self._graph = breaks, breaks.graph

    def of(self, breakage: Breakage) -> Port:
        if self._is_safe(breakage):
            return Port(self._changes(breakage))
        if breakage not in self._renames:
            return Port()
        if self._obstacle:
            return Port(obstacle=self._obstacle)
        return Port(self._renames[breakage], len(self._renames))

    def _is_safe(self, breakage: Breakage) -> bool:
        """Whether the edit works on the older releases that are admitted, too."""
        floor, release = breakage.rule.row.safe_from, breakage.rule.release.release
        admitted = map(self._breaks.admitted, breakage.uses)
        return (
            floor not in ("", release)
            and breakage.exposure is not Exposure.CAPPED
            and not breakage.excuse
            and all(each and each.versions.is_subset(since(floor)) for each in admitted)
        )

    @cached_property
    def _required(self) -> list[Breakage]:
        found = (each for each in self._breaks.found if each.exposure is Exposure.REQUIRED)
        return [each for each in found if not each.uses[0].doubt and not self._is_safe(each)]

    @cached_property
    def _renames(self) -> dict[Breakage, tuple[Change, ...]]:
        wanted = (b for b in self._required if b.rule.row.is_rename or b.rule.row.safe_from)
        return {each: changes for each in wanted if (changes := self._changes(each))}

    @cached_property
    def _obstacle(self) -> Breakage | None:
        """An import that cannot be ported, or a break that a failing import has hidden so far."""
        rows = [each.rule.row for each in self._required if each.rule.row.kind == "name"]
        hiding = tuple(owner for row in rows for owner in row.types)
        for each in self._required:
            row = each.rule.row
            is_hidden = row.kind != "name" and each.rule.owner.startswith(hiding)
            is_import = row.kind == "name" and row.is_rename
            if each not in self._renames and not each.excuse and (is_hidden or is_import):
                return each
        return None

    def _changes(self, breakage: Breakage) -> tuple[Change, ...]:
        """For all its uses, or for none."""
        found = [self._changes_at(each) for each in breakage.uses]
        return tuple(change for each in found for change in each) if all(found) else ()

    def _changes_at(self, use: Use) -> list[Change]:
        rule, node = use.rule, use.node
        match rule.row.kind:
            case "name":
                return self._renamed(use)
            case "member" if use.access and not use.doubt:
                is_proven = self._breaks.search.types.is_only_outside(use.access.base)
                is_plain = use.access.lookup in (None, node)
                return [Change("rename", node, rule.name, rule.new)] * (is_proven and is_plain)
            case "dump":
                return [Change("pass", node, "", rule.new)]
            case "size":
                spare = mentions.unread_last(node, (rule.row.number or 0) + 1, self._graph)
                return [Change("leave open", spare, "", "")] if spare else []
            case "required" if call := places.call_of(node):
                is_plain = len(call.arguments) == 1 and mentions.is_made_outside(call, self._graph)
                return [Change("via", node, "", rule.new)] * is_plain
        return []

    def _renamed(self, use: Use) -> list[Change]:
        node, (module, _, name) = use.node, use.path.rpartition(".")
        rules = (use.rule, *use.later)
        if not use.path or not all(each.row.is_rename or each.row.safe_from for each in rules):
            return []
        if places.is_literal(node):
            return [Change("rename", node, self._graph.origins(node).text, use.path)]
        if not isinstance(node, places.Import):
            is_plain = "." not in use.rule.new or use.rule.row.is_rename
            is_plain &= self._takes_few([node], use)
            return [Change("rename", node, use.rule.name, name)] * is_plain
        if not node.member:
            return [Change("move", node, node.module, use.path)]
        readers = mentions.readers(node, self._graph)
        if not self._takes_few(readers, use):
            return []
        changes = [Change("move", node, node.module, module)] * (module != node.module)
        if name == node.member:
            return changes
        if node.name != node.member:
            return [*changes, Change("rename", node, node.member, name)]
        if self._must_keep_name(node, name):
            return [*changes, Change("alias", node, node.member, name)]
        return changes + [Change("rename", each, node.member, name) for each in (node, *readers)]

    def _takes_few(self, readers: list[places.Node], use: Use) -> bool:
        """Whether each is a call with no more than the arguments that the new function shares."""
        if (most := use.rule.row.number) is None:
            return True
        calls = [places.call_of(each) for each in readers]
        given = (arguments.of(each, self._graph) for each in calls if each)
        is_plain = all(len(a.unnamed) <= most and not (a.named or a.may_have_more) for a in given)
        return all(calls) and is_plain and not self._is_used_elsewhere(use.node)

    def _must_keep_name(self, node: places.Import, new: str) -> bool:
        module = self._graph.modules.of(node)
        is_taken = new in module.names or len(module.bindings(node.variable)) > 1
        return is_taken or self._is_used_elsewhere(node)

    def _is_used_elsewhere(self, node: places.Node) -> bool:
        """By another file, or by a string, as a list of exports and a test's patch have it."""
        modules, name = self._graph.modules, places.name_of(node)
        texts = modules.strings_holding(name.lower(), Part.ALL)
        if any(f".{each.value}".endswith(f".{name}") for each in texts):
            return True
        return mentions.is_passed_on(node, self._graph)
