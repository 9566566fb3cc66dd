"""What a hand-built modern request provably lacks, and what a server will make of it."""

from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct

from auditor.base.words import listed
from auditor.facts.era import Era
from auditor.facts.intent import expects_success, is_meant_to_fail
from auditor.facts.names import Names
from auditor.facts.requests import Request, Requests
from auditor.graph import Program
from auditor.graph.flow import Role
from auditor.graph.memo import memoized
from auditor.graph.shapes import Shape
from auditor.spec.model import Headers, Meta, Spec
from auditor.syntax import ir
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
    node: ir.Syntax | None = None


class Envelopes:
    def __init__(
        self, program: Program, spec: Spec, era: Era, names: Names, requests: Requests
    ) -> None:
        self._program = program
        self._spec = spec
        self._era = era
        self._names = names
        self._requests = requests

    def is_modern(self, request: Request) -> bool:
        """Whether it names the modern revision, or a method that only that revision has."""
        spec, meta_in = self._spec, self._requests.meta_in
        records = meta_in(request.params), request.headers or Shape(), meta_in(request.body)
        stated = (
            self._program.text(value) for each in records for _, value in each.entries.values()
        )
        return request.method in spec.modern.strings or not spec.modern_versions.isdisjoint(stated)

    @memoized(())
    def built(self) -> tuple[Request, ...]:
        searches = self._requests.of, self._requests.posted_in_tests
        return tuple(each for search in searches for m in self._spec.methods for each in search(m))

    @memoized(frozenset())
    def modern_header_keys(self) -> frozenset[ir.Syntax]:
        sent = (each.headers for each in self.built() if each.headers and self.is_modern(each))
        return frozenset(key for headers in sent for key, _ in headers.entries.values())

    def incomplete(self) -> Iterator[tuple[Request, list[Gap]]]:
        meta, headers = self._spec.meta, self._spec.headers
        for request in filter(self._is_judged, self.built()):
            gaps = list(self._meta_gaps(request, meta)) if meta else []
            if headers and request.headers:
                gaps += self._header_gaps(request, request.headers, headers)
            if gaps and not is_meant_to_fail(request.node, self._program):
                yield request, sorted(gaps, key=lambda gap: gap.answer.value)

    def never_written(self) -> Iterator[tuple[ir.Syntax, Gap]]:
        """For code that completes any request: what the whole project never writes."""
        meta, headers = self._spec.meta, self._spec.headers
        if not meta:
            return
        stamp = next(
            filter(self._is_stamped_by_hand, self._central_writes(meta.version, False)), None
        )
        if not stamp:
            return
        if missing := [key for key in meta.required if not self._names.writes(key)]:
            yield stamp, Gap(Answer.BAD_META, f"has no {listed(missing, 'or')}")
        if not headers:
            return
        write = next(
            filter(self._is_set_to_modern, self._central_writes(headers.version, False)), None
        )
        if not write:
            return
        wanted = [headers.method]
        wanted += [headers.name] if any(map(self._requests.of, headers.named)) else []
        if missing := [name for name in wanted if not self._names.sites(name)]:
            yield write, Gap(Answer.BAD_HEADER, f"has no {listed(missing, 'or')} header")

    def near_misses(self) -> Iterator[tuple[ir.Syntax, str]]:
        """Each misspelled key with the right spelling, unless it is only a second choice."""
        program, names = self._program, self._names
        bare = dict.fromkeys(self._keys_in_meta())
        for node in dict.fromkeys(
            [*names.prefixed(Part.PRODUCTION), *names.prefixed(Part.TESTS), *bare]
        ):
            key = names.intended_key(program.text(node), is_in_meta=node in bare)
            is_spelled_here = not isinstance(node, ir.Name | ir.Get)
            if key and is_spelled_here and not names.is_second_choice(node, key):
                yield node, key

    def _keys_in_meta(self) -> Iterator[ir.Syntax]:
        meta = self._spec.meta
        if not meta or not self._era.modern:
            return
        for site in self._names.sites(meta.field):
            if value := site.keyed_value:
                yield from (key for key, _ in self._program.shapes.of(value).entries.values())
        for key in (each for each in meta.required if not self._names.sites(each)):
            for site in self._names.sites(key.removeprefix(meta.prefix)):
                if site.role is Role.LOOKED_UP and meta.is_named_by(ir.name_of(site.container)):
                    yield site.node

    def _is_set_to_modern(self, key: ir.Syntax) -> bool:
        value = getattr(key.parent, "value", None)
        versions = self._program.values(value).known if value else ()
        return not self._spec.modern_versions.isdisjoint(versions)

    def _is_stamped_by_hand(self, key: ir.Syntax) -> bool:
        """Not a label for the key, and not the `meta=` that an SDK is given and completes."""
        holder = key.parent
        if not isinstance(holder, ir.Entry | ir.Get) or holder.key is not key:
            return False
        text = self._program.text(getattr(holder, "value", None))
        is_label = text and text not in (*self._spec.modern_versions, *self._spec.legacy.versions)
        return not is_label and not (self._era.has_modern_sdk and ir.enclosing(key, ir.Call))

    def _is_judged(self, request: Request) -> bool:
        if request.is_notification or not self.is_modern(request):
            return False
        if self._program.is_test(request.node):
            return request.is_posted and expects_success(request.node, self._program)
        return request.is_posted or not self._era.has_modern_sdk

    def _meta_gaps(self, request: Request, rules: Meta) -> Iterator[Gap]:
        meta = self._requests.meta_in(request.params)
        missing = [key for key in rules.required if self._lacks(request, meta, key)]
        if not missing:
            return
        stray = request.body.entries.get(rules.field) or request.params.entries.get(missing[0])
        if stray:
            yield Gap(Answer.BAD_META, f"has its keys outside `params.{rules.field}`", stray[0])
        else:
            yield Gap(Answer.BAD_META, f"has no {listed(missing, 'or')} in `{rules.field}`")

    def _header_gaps(self, request: Request, given: Shape, rules: Headers) -> Iterator[Gap]:
        text, meta = self._program.text, self._spec.meta
        stamped = self._requests.meta_in(request.params)
        mirrored = {
            rules.version: text(stamped.value(meta.version)) if meta else "",
            rules.method: request.method,
        }
        if source := rules.named.get(request.method):
            mirrored[rules.name] = text(request.params.value(source))
        for name, wanted in mirrored.items():
            node, is_version = given.value(name.lower()), name == rules.version
            stated = text(node)
            if self._lacks(request, given, name):
                yield Gap(
                    Answer.LEGACY_LANE if is_version else Answer.BAD_HEADER, f"has no {name} header"
                )
            elif is_version and stated in self._spec.legacy.versions:
                yield Gap(Answer.LEGACY_LANE, f"has the old version {stated} in {name}", node)
            elif stated and wanted and stated != wanted and not stated.startswith(rules.encoded):
                yield Gap(
                    Answer.BAD_HEADER, f"has {stated} in {name} but {wanted} in its body", node
                )

    def _lacks(self, request: Request, shape: Shape, key: str) -> bool:
        if not shape.is_closed or self._names.normal(key) in shape.entries:
            return False
        is_final = request.is_posted and not shape.is_shared
        return is_final or not self._central_writes(key, self._program.is_test(request.node))

    @memoized([])
    def _central_writes(self, key: str, with_tests: bool) -> list[ir.Syntax]:
        """The writes that belong to no one request, and so may complete any."""
        own = self._own_keys()
        sites = self._names.writes(key) + (
            self._names.writes(key, Part.TESTS) if with_tests else []
        )
        return [site.operand for site in sites if site.operand not in own]

    @memoized(set())
    def _own_keys(self) -> set[ir.Syntax]:
        meta_in = self._requests.meta_in
        return {
            node
            for request in self.built()
            for shape in (request.body, request.params, meta_in(request.params), request.headers)
            for node, _ in (shape.entries.values() if shape else ())
            if ir.enclosing(node, ir.Function) in (ir.enclosing(request.node, ir.Function), None)
            and not self._is_also_used_apart(node)
        } | self._misplaced()

    def _is_also_used_apart(self, key: ir.Syntax) -> bool:
        """A record at the top of a module may be spread by a transport too."""
        bind = ir.enclosing(key, ir.Bind)
        if not bind or ir.enclosing(key, ir.Function):
            return False
        readers = self._program.resolver.references(bind)
        return any(ir.enclosing(each, ir.Function) not in self._builders() for each in readers)

    @memoized(set())
    def _builders(self) -> set[ir.Function | None]:
        return {None, *(ir.enclosing(request.node, ir.Function) for request in self.built())}

    def _misplaced(self) -> set[ir.Syntax]:
        strays = (self._requests.meta_in(request.body) for request in self.built())
        return {key for shape in strays for key, _ in shape.entries.values()}
