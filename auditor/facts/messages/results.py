"""The results that a server builds by hand, as they are when they leave it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from msgspec import Struct
from msgspec.structs import replace

from auditor.base.words import snake_case, words_of
from auditor.facts.context import TOO_LONG, Context, Doubt, Topic
from auditor.facts.messages.dispatch import Dispatch
from auditor.facts.messages.fields import Fields, Reader
from auditor.graph import places
from auditor.graph.guards import NEVER, Guard
from auditor.graph.places import Function, Node, Scope
from auditor.graph.run.records import Entry, Shape
from auditor.graph.trace import Given, Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Atom, Constant, Focus, Items, Record, Symbol, Value
from auditor.workspace.modules import Part

_MOST_CALLERS_UP = 3


class Result(Struct, frozen=True, eq=False):
    """One record, as one function hands it on."""

    method: str
    node: Node
    root: Scope
    fields: Fields
    is_enveloped: bool
    """The project puts it into a JSON-RPC response itself, so no SDK completes it."""
    is_final: bool
    passed_over: frozenset[Node]
    """The writes of required fields that run only for other methods."""
    met: frozenset[Node]
    """All the writes that were run, and so have added to it whatever they add."""
    misplaced: frozenset[Node]
    """The keys of required fields that stand one level too deep."""
    agreement: Node | None = None
    """Where an answer to the handshake can name the modern revision."""


class Results(Topic):
    def __init__(self, context: Context, dispatch: Dispatch) -> None:
        super().__init__(context)
        self._dispatch = dispatch
        self.servers: dict[Scope, set[Scope]] = {}
        """Each function that hands on an answer, with those below it."""
        self._consulted: dict[Scope, set[str]] = defaultdict(set)
        """For each, the files whose test of the modern version it runs."""
        self.doubts: list[Doubt] = []
        self.marks = dispatch.marks
        self.required = {name for each in self.spec.results.values() for name in each.required}

    def of(self, method: str) -> list[Result]:
        return [each for each in self.all if each.method == method]

    def marked(self, method: str, part: Part) -> Iterator[Node]:
        """Where no older result has the mark, it tells the method wherever it stands."""
        mark, results = self.marks[method], self.spec.results
        is_client = self.names.sites(method) and not self._dispatch.served(method)
        is_told = method in self.spec.modern.strings and not (is_client and part is Part.PRODUCTION)
        for site in self.names.keys(mark, part) if is_told else ():
            record = places.record_around(site.end) if site.role is Role.KEYED else None
            shared = {
                name for other in results if other != method for name in results[other].required
            }
            if record and set(results[method].required) - shared <= self.keys_of(record).keys():
                yield record

    def keys_of(self, record: Node) -> dict[str, Node]:
        """With those that are stored under its name later."""
        holder, linker = places.holder_of(record), self.graph.linker
        readers = linker.references(holder) if holder else ()
        named = next((each for each in readers if linker.definitions(each) == (holder,)), record)
        entries = self.graph.about(named, lambda t, v: Reader(t, int).fields(v).entries.items())
        return {key: each.node for key, each in entries}

    def takers_of(self, key: Node) -> Sequence[Node]:
        """Where the named record that has the key is read."""
        record = places.record_around(key)
        holder = places.holder_of(record) if record else None
        return self.graph.linker.references(holder) if holder else ()

    def claims_modern(self, root: Scope) -> bool:
        if not self.era.modern or not (
            self.era.is_declared or self.names.literals(self.spec.revision)
        ):
            return False
        paths = set(map(places.path_of, self.servers[root])) | self._consulted[root]
        is_shown = not paths.isdisjoint(self.names.modern_paths)
        return self.era.is_declared or not self.era.legacy or is_shown

    def missing(self, *seen: Result) -> list[str]:
        keys = {snake_case(key) for each in seen for key in each.fields.entries}
        rules = self.spec.results.get(seen[0].method)
        return [name for name in (rules.required if rules else ()) if snake_case(name) not in keys]

    @cached_property
    def _starts(self) -> dict[Scope, set[str]]:
        """The functions that answer, each with the methods that it alone is there for."""
        found: dict[Scope, set[str]] = defaultdict(set)
        for method in self.marks if self.era.modern else ():
            for site in filter(
                partial(self._may_be_by_hand, method), self._dispatch.served(method)
            ):
                for handler in (handlers := self._dispatch.handlers(site)):
                    found[handler].add(method)
                for function in () if handlers else self._dispatch.deciders(site):
                    found.setdefault(function, set())
        for method in self.spec.results:
            for function in places.functions_of(self.marked(method, Part.PRODUCTION)):
                found.setdefault(function, set())
        return {
            f: methods
            for f, methods in found.items()
            if f.body and self.modules.is_taken_up(f.body[0])
        }

    def _may_be_by_hand(self, method: str, dispatch: Site) -> bool:
        """Beside a modern SDK, code that spells no key of the result leaves it to the SDK."""
        if not self.era.has_modern_sdk:
            return True
        files = map(self.modules.of, (dispatch.node, *self._dispatch.handlers(dispatch)))
        return any(self.marks[method].lower() in each.strings for each in files)

    @cached_property
    def all(self) -> list[Result]:
        """From each function that answers, outwards, until nothing more can be added."""
        if not self._starts:
            return []
        old = [method for method in self.spec.results if method not in self.spec.modern.strings]
        added = {name for method in old for name in self.spec.results[method].required}
        writes = [site.operand for name in sorted(added) for site in self.names.writes(name)]
        sites = [site.node for method in self.marks for site in self.names.sites(method)]
        writers, lanes = places.functions_of(writes), self.lanes.focus
        texts = frozenset((*self.marks, *self.marks.values(), *self.required, "result"))
        takers = (each for write in writes for each in self.takers_of(write))
        watched = frozenset((*writes, *takers, *sites, *lanes.places))
        found: list[Result] = []
        self.servers.update({each: {each} for each in self._starts})
        level = list(self._starts)
        probes = (
            s for each in self.spec.results if each not in old for s in self._dispatch.served(each)
        )
        probed = {self.modules.of(each.node).source for each in probes}
        probed |= self.modules.read_with(probed)
        for depth in range(_MOST_CALLERS_UP + 1):
            leads = frozenset(
                f for f in (*self.servers, *writers, *lanes.leads) if isinstance(f, Function)
            )
            focus, above = (
                Focus(
                    texts, watched, leads, self.matters, follows_texts=False, follows_choices=True
                ),
                [],
            )
            for root in level:
                ask = partial(self.graph.ask, root, question=partial(self._results, root))
                if (results := ask(focus)) is None and not depth:
                    results = ask(replace(focus, detours=2, follows_choices=False))
                if results is None and root in self._starts and self.claims_modern(root):
                    self.doubts.append(Doubt(root, "What this function answers", TOO_LONG))
                found += results or ()
                is_passed = (results or root in self._unfinished) and depth < _MOST_CALLERS_UP
                is_enveloped = all(each.is_enveloped for each in results or ())
                is_whole = not any(map(self.missing, results or ()))
                is_probed = self.modules.of(root).source in probed
                is_settled = (
                    results and is_whole and is_probed and not any(r.agreement for r in results)
                )
                for caller in self._above(root) if is_passed and not is_settled else ():
                    if (
                        not is_enveloped
                        or not results
                        or (not is_whole and self._may_write(caller, writers))
                    ):
                        above += [caller] * (
                            caller not in self.servers or (caller in self._starts and depth == 0)
                        )
                        self.servers.setdefault(caller, {caller}).update(self.servers[root])
            level = list(dict.fromkeys(above))
        return found

    def _above(self, root: Scope) -> list[Scope]:
        """What takes the answer that it returns."""
        if not isinstance(root, Function) or not places.returns(root):
            return []
        scripts = (e for e in self.graph.invocations(root) if not places.function_of(e))
        called = (each for each in scripts if places.call_of(each) or places.is_in_loop(each))
        takers = map(places.scope_of, (*called, *self._dispatch.fetching(root)))
        return list(dict.fromkeys((*self.graph.outer(root), *takers)))

    @cached_property
    def _unfinished(self) -> set[Scope]:
        """The functions that give a table of results or a model, which their callers write out."""
        sites = (site for method in self.marks for site in self._dispatch.served(method))
        given = ((f, e) for f in self._starts if isinstance(f, Function) for e in places.returns(f))
        made = self.records.slots.class_made
        return {f for f, each in given if isinstance(each, places.Call) and made(each)} | {
            places.scope_of(s.node)
            for s in sites
            if s.keyed_value and not self._dispatch.handlers(s)
        }

    def matters(self, atom: Atom) -> bool:
        return self._dispatch.outcome(atom, "") is not None or self.lanes.matters(atom)

    def _may_write(self, function: Scope, writers: list[Function]) -> bool:
        called = set(map(places.name_of, places.calls_in(function))) - {
            places.name_of(each) for each in self.servers
        }
        return function in writers or any(each.name in called for each in writers)

    def _results(self, root: Scope, trace: Trace) -> Iterator[Result]:
        returned = [
            pair for guard, value in trace.results for pair in _returned(trace, guard, value)
        ]
        tests = (each for each in trace.guards.atoms if each.constant in self.spec.modern_versions)
        if not self.era.has_modern_sdk:  # else the test may serve the SDK's lane, beside this one
            self._consulted[root].update(places.path_of(each.node) for each in tests)
        enveloped = []
        for guard, record in trace.records:  # grows as calls are entered
            keys = {getattr(each.key, "value", None) for each in record.writes}
            shape = trace.record(record) if "result" in keys or keys >= {"jsonrpc", None} else None
            if shape and self._is_response(shape):
                entries = shape.entries.get("result", ())
                enveloped += [(trace.both(guard, each.guard), each.value) for each in entries]
                for each in entries:
                    trace.options(each.value)
        loose = [
            (g, r) for g, r in trace.records if r.node in self._marked and not self._fills_model(r)
        ]
        for method in self.marks:
            for is_enveloped, values in ((True, enveloped), (False, returned + loose)):
                for guard, value in values:
                    yield from self._answers(trace, root, method, guard, value, is_enveloped)

    def _is_response(self, shape: Shape) -> bool:
        """Whole, or the part of one that tells success from failure, where no SDK takes that."""
        is_part = shape.entries.keys() <= {"result", "error"} and not shape.openings
        is_part &= not self.era.has_modern_sdk
        return is_part or bool(shape.entries.keys() & {"id", "jsonrpc"})

    @cached_property
    def _marked(self) -> set[Node]:
        return {
            each for method in self.spec.results for each in self.marked(method, Part.PRODUCTION)
        }

    def _fills_model(self, record: Record) -> bool:
        """A model may have defaults for what the record lacks."""
        calls = (each.node for each in record.borrowers)
        names = (
            places.name_of(getattr(getattr(each, "callee", None), "base", each)) for each in calls
        )
        return any("result" in words_of(name) for name in names)

    def _answers(
        self,
        trace: Trace,
        root: Scope,
        method: str,
        guard: Guard,
        value: Value,
        is_enveloped: bool,
    ) -> Iterator[Result]:
        is_new, rules = method in self.spec.modern.strings, self.spec.negotiation
        is_handshake = rules is not None and method == rules.handshake
        version = self._offering if is_handshake else self.lanes.given(self.spec.revision)
        inputs, other = (
            (self._dispatch.given(each), version, Trace.known) for each in (method, "")
        )
        if trace.given(guard, *inputs) == NEVER:
            return
        for option, each in trace.options(value):
            within = trace.both(guard, option)
            if isinstance(each, Constant | Items) or trace.given(within, *inputs) == NEVER:
                continue
            shape = trace.record(each)
            mark = self.marks[method]
            marks = shape.entries.get(mark) or _of_model(shape, snake_case(mark))
            anchors = [(e.guard, e.record) for e in marks]
            is_own = method in self._starts.get(root, ())
            is_like = is_enveloped or not self.required.isdisjoint(shape.entries)
            is_other = not shape.entries.keys().isdisjoint(("error", "code", "result", "method"))
            is_other |= is_new and not is_own and self._is_of_old(trace, within, shape)
            if not anchors and is_new and is_like and not is_other:
                filled = [pair for pair in shape.records if isinstance(pair[1], Record)]
                anchors = [(g, r) for g, r in filled if r.writes][-1:]
            for held, record in anchors:
                here = trace.both(within, held)
                is_chosen = is_own or trace.given(here, *other) == NEVER
                if trace.given(here, *inputs) == NEVER or not (
                    is_chosen or (is_new and record.node in self._marked)
                ):
                    continue
                reader = Reader(trace, partial(_left, trace, here, inputs))
                fields = reader.fields(each)
                if isinstance(each, Record) and each.node is record.node and self._is_object(each):
                    continue  # an object, which may be written out in any way
                agreement = self._agreement(reader, fields) if is_handshake else None
                yield Result(
                    method,
                    record.node,
                    root,
                    fields,
                    is_enveloped,
                    self._is_final(trace, fields),
                    _passed_over(trace, inputs),
                    frozenset(each.node for each in trace.meetings),
                    frozenset(self._misplaced(reader, fields)),
                    agreement,
                )

    def _is_object(self, record: Record) -> bool:
        bases = self.graph.linker.outside_bases(record.kind) if record.kind else None
        return bases is not None and set(bases).isdisjoint(self.graph.library.typed_records)

    @cached_property
    def _hints(self) -> set[str]:
        """The required fields that do not tell one result from another."""
        named = [name for each in self.spec.results.values() for name in each.required]
        return {name for name in named if named.count(name) > 1}

    def _misplaced(self, reader: Reader, fields: Fields) -> Iterator[Node]:
        for entry in fields.entries.values() if self._hints - fields.entries.keys() else ():
            for _, value in reader.trace.options(entry.value, is_cheap=True):
                parts = [each for _, each in value.members] if isinstance(value, Items) else [value]
                written = (each for each in parts if getattr(each, "writes", ()))
                inner = reader.fields(*written).entries
                yield from (inner[key].node for key in self._hints if key in inner)

    def _is_of_old(self, trace: Trace, guard: Guard, shape: Shape) -> bool:
        """Whether it has the mark of an older method, which it answers too."""
        return any(
            trace.given(guard, self._dispatch.given(method)) != NEVER
            for method, mark in self.marks.items()
            if mark in shape.entries and method in self.spec.results
        )

    def _is_final(self, trace: Trace, fields: Fields) -> bool:
        """Only a final result may be cached."""
        kind = self.spec.result_kind
        stated = kind and fields.entries.get(kind.field)
        return not kind or not stated or trace.origins(stated.value).text in ("", kind.final)

    @cached_property
    def _offering(self) -> Given:
        """A handshake that offers the modern revision, and has no other sign of it."""

        def outcome(_: Trace, atom: Atom) -> bool | None:
            name = atom.subject.name if atom.subject else ""
            is_offer = "/" not in name and "-" not in name
            return self.lanes.compared(atom, self.spec.revision) if is_offer else None

        return outcome

    def _agreement(self, reader: Reader, fields: Fields) -> Node | None:
        assert self.spec.negotiation
        trace, offer = reader.trace, self.spec.negotiation.offer
        if offer not in fields.entries:
            return None
        for guard, each in trace.options(fields.entries[offer].value):
            tests = trace.guards.tests_in(guard)
            is_tested = any(
                t.subject is each and t.constant in self.spec.modern_versions for t in tests
            )
            vetted = {t.subject.name for t in tests if t.subject and t.relation == "in"}
            is_vetted = getattr(each, "name", None) in vetted
            is_echo = (
                isinstance(each, Symbol)
                and not is_vetted
                and (is_tested or (each.name == offer and _is_asked(each)))
            )
            if (
                is_echo or getattr(each, "value", None) in self.spec.modern_versions
            ) and reader.may(guard):
                return places.value_under(fields.entries[offer].node)
        return None


def _of_model(shape: Shape, field: str) -> list[Entry]:
    return [each for each in shape.entries.get(field, ()) if getattr(each.record, "kind", None)]


def _passed_over(trace: Trace, inputs: tuple[Given, ...]) -> frozenset[Node]:
    running = {each.node for each in trace.meetings if trace.given(each.guard, *inputs) != NEVER}
    return frozenset(each.node for each in trace.meetings) - running


def _left(trace: Trace, here: Guard, inputs: tuple[Given, ...], guard: Guard) -> Guard:
    return trace.given(trace.both(here, guard), *inputs)


def _is_asked(field: Symbol) -> bool:
    """Whether it is read from what the server was given, and not from another server's answer."""
    base: Value | None = field
    while isinstance(base, Symbol) and base.base:
        if base.name == "params":
            return True
        base = base.base
    return getattr(getattr(base, "node", None), "kind", "") == "plain"


def _returned(trace: Trace, guard: Guard, value: Value) -> Iterator[tuple[Guard, Value]]:
    """The value, or each part of a pair such as (result, error)."""
    for option, each in trace.options(value):
        within = trace.both(guard, option)
        for part in [v for _, v in each.members] if isinstance(each, Items) else [each]:
            trace.options(part)  # enters the call that gives it, and so makes its records
            yield within, part
