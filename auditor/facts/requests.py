"""The requests that a project builds by hand."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from auditor.base.source import Source
from auditor.base.words import words_of
from auditor.facts.names import Names
from auditor.facts.protocols import Protocols
from auditor.graph import Program
from auditor.graph.calls import call_taking, callee_of, is_callee
from auditor.graph.flow import Role, Site
from auditor.graph.memo import memoized
from auditor.graph.resolver import Namespace
from auditor.graph.shapes import Shape
from auditor.spec.model import Spec
from auditor.syntax import ir
from auditor.workspace.modules import Part

_SENDING = {
    "send",
    "request",
    "rpc",
    "jsonrpc",
    "call",
    "post",
    "exchange",
    "invoke",
    "notify",
    "notification",
}
_SERVING = {"handler", "handle", "register", "route", "add", "on"}
_PARSING = {"validate", "parse"}
_NOT_SENDING = {*_SERVING, *_PARSING, "event"}
_POSTING = ("post", "Request", "request", "stream")
_MOST_CALLS_DOWN = 2
_BODIES = ("json", "content", "data", "body")


class Request(Struct, frozen=True):
    node: ir.Syntax
    """Where it names its method."""
    method: str
    body: Shape
    params: Shape
    headers: Shape | None = None
    """None unless it is known to go over HTTP. Its keys are in lower case."""
    is_notification: bool = False
    is_posted: bool = False
    """Handed straight to an HTTP library, so that the project cannot complete it later."""


class Requests:
    def __init__(self, program: Program, spec: Spec, protocols: Protocols, names: Names) -> None:
        self._program = program
        self._spec = spec
        self._protocols = protocols
        self._names = names

    @memoized(())
    def of(self, method: str, part: Part = Part.PRODUCTION) -> tuple[Request, ...]:
        sites = [each for each in self._names.sites(method, part) if each.role is Role.SENT]
        found = (request for site in sites for request in self._built(site, method))
        return tuple(each for each in found if not self._protocols.is_foreign(each.node))

    def posted_in_tests(self, method: str) -> list[Request]:
        """Only from the files that post something and have a sign of the modern revision."""
        signs = {
            text.lower().encode()
            for text in (*self._spec.modern_versions, *self._spec.modern.strings)
        }

        def is_near(source: Source) -> bool:
            return not signs.isdisjoint(source.strings) and source.has_word(b"post")

        literals = self._program.modules.strings(method, Part.TESTS, is_near)
        sites = (
            site
            for node in literals
            for site in self._program.sites(node)
            if site.role is Role.SENT
        )
        return [request for site in sites for request in self._built(site, method)]

    def meta_in(self, part: Shape) -> Shape:
        """The metadata that a request's parameters hold, or by mistake its body."""
        meta = self._spec.meta
        return self._program.shapes.inner(part, meta.field if meta else "")

    def served(self, method: str) -> list[Site]:
        """Where production code picks what to do by this method."""
        sites = self._names.sites(method)
        return [
            each
            for each in sites
            if self._is_dispatch(each) and not self._protocols.is_foreign(each.node)
        ]

    def sdk_calls(self, names: Sequence[str], part: Part = Part.PRODUCTION) -> list[ir.Call]:
        """Calls by these names, on an SDK's object or on a session in a file that imports one."""
        program = self._program
        importers = program.modules.importing(self._spec.identity.imports)
        calling = re.compile(rf"(?:{'|'.join(map(re.escape, names))})\s*\(".encode())

        def is_near(source: Source) -> bool:
            return source in importers and calling.search(source.searchable) is not None

        named = (
            node
            for name in names
            if importers
            for node in program.modules.named(name, part, is_near)
        )
        wanted = (
            n
            for n in named
            if is_callee(n) and (program.outside_symbol(n) or self._is_on_receiver(n))
        )
        return [node.parent for node in wanted if isinstance(node.parent, ir.Call)]

    def postings(self, record: ir.Record) -> list[tuple[ir.Syntax, ir.Call]]:
        """Each call that hands the record to an HTTP library, with the argument that holds it."""
        return [
            (value, call) for value, call in self._sendings(record) if self._is_posting(call, value)
        ]

    def handling(self, dispatch: Site) -> list[ir.Syntax]:
        """The code that runs for the method."""
        test = dispatch.consumer
        if isinstance(test, ir.Compare):
            branch = ir.enclosing(test, ir.Branch)
            is_match = test.relations[0] in ("==", "in")
            return branch.then if branch and is_match and ir.is_within(test, branch.test) else []
        return [node for handler in self._handlers(dispatch) for node in handler.body]

    def _handlers(self, site: Site) -> list[ir.Function]:
        """The functions that a table, a decorator or a registration gives the method."""
        call = call_taking(site.operand)
        if call and isinstance(call.parent, ir.Function) and call in call.parent.decorators:
            return [call.parent]
        given = call.arguments if call else filter(None, [site.keyed_value])
        found = (
            each for node in given for each in (node, *self._program.resolver.definitions(node))
        )
        return [each for each in found if isinstance(each, ir.Function)]

    def _is_dispatch(self, site: Site) -> bool:
        if site.role is Role.COMPARED:
            return any(
                "method" in words_of(self._subject(each)) for each in site.consumer.children()
            )
        if site.role is Role.KEYED:
            handler = site.keyed_value
            is_member = isinstance(handler, ir.Get) and handler.is_attribute
            is_unknown = handler is not None and not self._program.resolver.definitions(handler)
            return bool(self._handlers(site)) or (is_member and is_unknown)
        call = call_taking(site.operand)
        is_decorator = call is not None and call in getattr(call.parent, "decorators", ())
        return is_decorator or not _SERVING.isdisjoint(words_of(ir.name_of(call)))

    def _subject(self, node: ir.Syntax) -> str:
        return f"{ir.name_of(node)} {ir.name_of(self._program.behind(node))}"

    def _built(self, site: Site, method: str) -> Iterator[Request]:
        match holder := site.consumer:
            case ir.Entry(name="method", parent=ir.Record() as record):
                yield from self._from_record(site.node, method, record)
                return
            case ir.Entry() if holder.name != "method":
                return
        call = call_taking(site.operand)
        words = set(words_of(ir.name_of(call)))
        if call and words & _SENDING and not words & _NOT_SENDING and site.is_single:
            yield self._from_call(site, method, call)

    def _from_call(self, site: Site, method: str, call: ir.Call) -> Request:
        """Such as `send("tools/list", params)`; any other argument may be the parameters."""
        shapes = self._program.shapes
        after = (
            call.arguments[call.arguments.index(site.operand) + 1 :]
            if site.operand in call.arguments
            else []
        )
        given = [each for each in after[:1] if not isinstance(each, ir.Entry)]
        options = self._options(call)
        params = shapes.of(given[0]) if given else shapes.inner(options, "params")
        if self._spec.meta and any(map(self._spec.meta.is_named_by, options.entries)):
            params = replace(params, is_closed=False)
        is_notification = any(word.startswith("notif") for word in words_of(ir.name_of(call)))
        return Request(
            site.node, method, Shape(), params, self._transport_headers(call), is_notification
        )

    def _options(self, call: ir.Call) -> Shape:
        """Its named arguments, as one record."""
        named = (each for each in call.arguments if isinstance(each, ir.Entry | ir.Spread))
        return Shape.union(map(self._program.shapes.of, named))

    def _from_record(self, node: ir.Syntax, method: str, record: ir.Record) -> Iterator[Request]:
        shapes = self._program.shapes
        sendings = self._sendings(record) or [(record, None)]
        for argument, call in sendings:
            if not _PARSING.isdisjoint(words_of(ir.name_of(call))):
                continue
            body = shapes.of(argument)
            is_posted = call is not None and self._is_posting(call, argument)
            if "method" not in body.entries:  # its name is bound again on the way
                body, is_posted = replace(shapes.of(record), is_shared=True), False
            if not {"jsonrpc", "id", "params"} & body.entries.keys():
                continue
            yield Request(
                node if ir.enclosing(node, ir.Function) or not call else argument,
                method,
                body,
                shapes.inner(body, "params"),
                self._headers(call, is_posted) if call else None,
                is_notification="jsonrpc" in body.entries and "id" not in body.entries,
                is_posted=is_posted,
            )

    @memoized(())
    def _sendings(self, value: ir.Syntax) -> tuple[tuple[ir.Syntax, ir.Call], ...]:
        """Each call that takes the record, with the argument by which it does."""
        found: list[tuple[ir.Syntax, ir.Call]] = []
        for site in self._program.sites(
            value.parent if isinstance(value.parent, ir.Embedded) else value
        ):
            if isinstance(site.consumer, ir.Operation) and site.consumer.operator == "serialize":
                found += self._sendings(site.consumer)
            elif call := call_taking(site.operand):
                found.append((site.operand, call))
        return tuple(dict.fromkeys(found))

    def _is_posting(self, call: ir.Call, argument: ir.Syntax) -> bool:
        is_body = ir.name_of(argument.parent) in _BODIES or ir.name_of(call) == "Request"
        is_own = callee_of(call, self._program.resolver) is not None
        return ir.name_of(call) in _POSTING and is_body and not is_own

    def _headers(self, call: ir.Call, is_posted: bool) -> Shape | None:
        shapes = self._program.shapes
        named = self._options(call)
        known = {name.lower() for name in self._spec.header_names}
        unnamed = (shapes.of(each) for each in call.arguments if not isinstance(each, ir.Entry))
        found = next((each for each in unnamed if known & set(map(str.lower, each.entries))), None)
        if not found and not is_posted and "headers" not in named.entries:
            return self._transport_headers(call)
        found = found or shapes.inner(named, "headers")
        entries = {key.lower(): entry for key, entry in found.entries.items()}
        return Shape(entries, found.is_closed, found.is_shared or not self._is_plain_function(call))

    def _transport_headers(self, call: ir.Call) -> Shape | None:
        """The project's own HTTP transport has no header but those that the project writes."""
        function = callee_of(call, self._program.resolver)
        return (
            Shape(is_shared=True) if function and self._posts(function, _MOST_CALLS_DOWN) else None
        )

    @memoized(False)
    def _posts(self, function: ir.Function, depth: int) -> bool:
        for call in ir.find(ir.Call, function):
            bodies = (each.value for each in call.arguments if isinstance(each, ir.Entry))
            if any(self._is_posting(call, body) for body in bodies):
                return True
            is_sending = depth and not _SENDING.isdisjoint(words_of(ir.name_of(call)))
            inner = callee_of(call, self._program.resolver) if is_sending else None
            if inner and self._posts(inner, depth - 1):
                return True
        return False

    def _is_plain_function(self, call: ir.Call) -> bool:
        """A client or request object may bring headers of its own, and a function cannot."""
        base = call.callee.base if isinstance(call.callee, ir.Get) else call.callee
        found = self._program.resolver.definitions(base)
        is_imported = any(isinstance(each, Namespace) and each.path is None for each in found)
        return is_imported and ir.name_of(call).islower()

    def _is_on_receiver(self, callee: ir.Syntax) -> bool:
        words = words_of(ir.name_of(callee.base)) if isinstance(callee, ir.Get) else ()
        rules = self._spec.negotiation
        return rules is not None and any(word in rules.receivers for word in words[-1:])
