"""Where code holds a name or a shape that existed only in a draft."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from auditor.base.words import says, snake_case, words_of
from auditor.facts.intent import is_refusal
from auditor.facts.lanes import Lane, Lanes, conditions
from auditor.facts.names import Names
from auditor.facts.protocols import Protocols
from auditor.facts.results import Results
from auditor.graph import Program
from auditor.graph.calls import arguments_for, call_taking, callee_of
from auditor.graph.flow import Role, Site
from auditor.graph.memo import memoized
from auditor.graph.resolver import is_written
from auditor.graph.values import returns
from auditor.spec.model import Provisional, Spec
from auditor.syntax import ir
from auditor.workspace.module import scope_of
from auditor.workspace.modules import Part

_MOST_STEPS_BACK = 6


class DraftUse(Struct, frozen=True):
    node: ir.Syntax
    was: str
    action: Literal["sends", "expects"]
    is_beside_released: bool = False
    sites: tuple[Site, ...] = ()
    """Where a constant is used."""


class Drafts(Struct, frozen=True, eq=False, dict=True):
    program: Program
    spec: Spec
    protocols: Protocols
    lanes: Lanes
    names: Names
    results: Results

    def in_production(self, rule: Provisional) -> list[DraftUse]:
        return [*self._uses(rule, Part.PRODUCTION), *self._declarations(rule)]

    def in_tests(self, rule: Provisional) -> list[DraftUse]:
        return self._uses(rule, Part.TESTS)

    def _uses(self, rule: Provisional, part: Part) -> list[DraftUse]:
        find = {
            "text": self._texts,
            "field": self._fields,
            "data": self._data,
            "required": self._demands,
        }[rule.kind]
        found = (use for was in rule.was for use in find(rule, was, part))
        return [use for use in found if not self.protocols.is_foreign(use.node)]

    def _texts(self, rule: Provisional, was: str, part: Part) -> Iterator[DraftUse]:
        if (
            rule.under
            and rule.now not in self.spec.modern_versions
            and not self._mentions(rule.under)
        ):
            return  # a common word is not even looked for
        for origin in self.names.literals(was, part):
            sites = self.program.sites(origin)
            if rule.under and not (
                self.protocols.is_own(origin) and any(self._is_under(s, rule.under) for s in sites)
            ):
                continue
            is_read = bool(sites) and all(site.is_read for site in sites)
            is_beside = self.names.is_second_choice(origin, rule.now)
            yield DraftUse(origin, was, "expects" if is_read else "sends", is_beside, sites)

    def _mentions(self, key: str) -> bool:
        return bool(self.names.literals(key)) or any(self.program.modules.in_tests(key))

    def _is_under(self, site: Site, key: str) -> bool:
        """Whether the value is given to, or compared with, something of that name."""
        holder = site.consumer
        near = (
            [*site.trail, holder, *holder.children()]
            if isinstance(holder, ir.Entry | ir.Bind | ir.Compare)
            else site.trail
        )
        names = (ir.name_of(self.program.behind(each)) + " " + ir.name_of(each) for each in near)
        return any(says(name, [words_of(key)]) for name in names)

    def _fields(self, rule: Provisional, was: str, part: Part) -> Iterator[DraftUse]:
        """A field that left the top of one method's result: written, read, or declared."""
        shapes = self.program.shapes
        marked = (shapes.of(each) for each in self.results.marked(rule.under, part))
        built = (
            marked if part is Part.TESTS else (each.shape for each in self.results.of(rule.under))
        )
        for shape in built:
            if entry := shape.entries.get(was):
                yield DraftUse(
                    entry[0], was, "sends", self.names.is_among([rule.now], [scope_of(entry[0])])
                )
        if not self.names.sites(rule.under, part) and not self.names.sites(
            self.spec.results[rule.under].mark, part
        ):
            return
        for site in self.names.sites(was, part):
            if site.is_read and self._reads_result_of(rule.under, site):
                yield DraftUse(site.node, was, "expects", self.names.is_beside(site, rule.now))

    def _declarations(self, rule: Provisional) -> Iterator[DraftUse]:
        """The models that cannot be filled without a field which peers no longer send there."""
        if rule.kind != "field" or not self.program.modules.is_spoken:
            return
        mark = self.spec.results[rule.under].mark
        for spelling in sorted({mark, snake_case(mark)}) if mark else ():
            for name in self.program.modules.named(spelling, Part.PRODUCTION):
                field, model = name.parent, name.parent and name.parent.parent
                if is_written(name) and isinstance(field, ir.Bind) and isinstance(model, ir.Class):
                    yield from self._declared_in(model, rule)

    def _declared_in(self, model: ir.Class, rule: Provisional) -> Iterator[DraftUse]:
        for field in (each for each in model.body if isinstance(each, ir.Bind) and each.annotation):
            for was in rule.was:
                if snake_case(field.name) == snake_case(was):
                    is_beside = not _is_mandatory(field) and bool(self.names.sites(rule.now))
                    yield DraftUse(field.target, was, "expects", is_beside)

    def _reads_result_of(self, method: str, read: Site) -> bool:
        """By the last request before it in its function, or else by what that function is for."""
        scope, rules = scope_of(read.node), self.spec.negotiation
        base = ir.name_of(read.container)
        is_in_meta = self.spec.meta and self.spec.meta.is_named_by(base)
        if rules is None or is_in_meta or says(base, rules.handshake_words):
            return False
        source = read.container or read.node
        if asked := self._asked_for(source, frozenset((method, rules.handshake)), _MOST_STEPS_BACK):
            return asked == {method}
        own = {method, self.spec.results[method].mark}
        verb = words_of(method)[-1]
        earlier = [each for each in ir.walk(*scope.body) if each.start < read.node.start]
        for node in (*sorted(earlier, key=lambda each: -each.start), scope):
            name = ir.name_of(node) if isinstance(node, ir.Call | ir.Function) else ""
            is_constant = isinstance(node, ir.Literal) or ir.name_of(node).isupper()
            text = self.program.text(node) if is_constant else ""
            if text in (rules.handshake, rules.offer) or says(name, rules.handshake_words):
                return False
            if text in own or verb in words_of(name):
                return node is not scope or self.lanes.guarded(read.node) is not Lane.LEGACY
        return False

    @memoized(frozenset())
    def _asked_for(self, value: ir.Syntax, methods: frozenset[str], steps: int) -> frozenset[str]:
        """Those of the methods whose answer the value may come from."""
        resolver, sources = self.program.resolver, list[ir.Syntax]()
        match value:
            case ir.Call(arguments=arguments):
                if named := methods.intersection(self.program.values_below(arguments)):
                    return named
                function = callee_of(value, resolver)
                sources = returns(function) if function else [value.callee]
            case ir.Name() | ir.Get() if found := resolver.definitions(value):
                for each in found:
                    if isinstance(each, ir.Parameter):
                        sources += arguments_for(each, resolver)
                    elif isinstance(each, ir.Bind) and each.value:
                        sources.append(each.value)
            case ir.Get(base=base):
                sources = [base]
            case ir.Logic(operands=operands):
                sources = operands
        earlier = (self._asked_for(each, methods, steps - 1) for each in sources if steps)
        return frozenset[str]().union(*earlier)

    def _data(self, rule: Provisional, was: str, part: Part) -> Iterator[DraftUse]:
        """A key of one error's data."""
        code = self.spec.errors[rule.under].code
        for site in self.names.sites(was, part):
            data = site.consumer.parent
            if site.role is Role.KEYED and isinstance(data, ir.Record):
                entry = data.parent if ir.name_of(data.parent) == "data" else None
                error = entry.parent if entry else call_taking(data)
                if error and code in self.program.values_below([error]):
                    is_beside = rule.now in self.program.shapes.of(data).entries
                    yield DraftUse(site.node, was, "sends", is_beside)
            elif site.role is Role.LOOKED_UP and ir.name_of(site.container) == "data":
                tested = (test for test, is_true in conditions(site.node) if is_true)
                if code in self.program.values_below(tested):
                    yield DraftUse(site.node, was, "expects", self.names.is_beside(site, rule.now))

    def _demands(self, rule: Provisional, was: str, part: Part) -> Iterator[DraftUse]:
        """A key that became optional, where its absence is refused."""
        for site in () if part is Part.TESTS else self.names.sites(was):
            if self._is_demanded(site, was):
                yield DraftUse(site.node, was, "expects")

    def _is_demanded(self, site: Site, key: str) -> bool:
        if any(says(each.name, [["required"], ["mandatory"]]) for each in site.trail):
            return not site.is_single
        match site.consumer:
            case ir.Entry(name="alias" | "validation_alias" | "name"):
                field = ir.enclosing(site.node, ir.Bind)
                return bool(field and isinstance(field.parent, ir.Class) and _is_mandatory(field))
            case ir.Get(default=None) as read if site.role is Role.LOOKED_UP:
                tests = (test for test, _ in conditions(read))
                is_guarded = self.names.is_among([key], tests) or ir.enclosing(read, ir.Try)
                return not is_guarded and not isinstance(read.parent, ir.Operation)
            case ir.Compare(relations=["not in"], parent=ir.Branch(then=then)):
                return ir.always_exits(then) and is_refusal(then, self.program)
        return False


def _is_mandatory(field: ir.Bind) -> bool:
    if field.annotation is None or "NotRequired" in map(ir.name_of, ir.walk(field.annotation)):
        return False
    if isinstance(field.value, ir.Call) and ir.name_of(field.value).lower() == "field":
        given = (each for each in field.value.arguments if not isinstance(each, ir.Other))
        return all(
            isinstance(each, ir.Entry) and not each.name.startswith("default") for each in given
        )
    return field.value is None and not any(
        each.name.startswith("default") for each in ir.find(ir.Entry, field.annotation)
    )
