"""TypeScript and JavaScript, as the analysis sees them."""

import re
from collections.abc import Callable, Mapping, Sequence

from auditor.base.source import Source
from auditor.languages.frontend import FrontEnd, Open
from auditor.languages.typescript import layout
from auditor.languages.typescript.edits import spell
from auditor.languages.typescript.manifests import Manifest, homes, is_manifest
from auditor.languages.typescript.pins import assertion, pin_module
from auditor.languages.typescript.resolver import Resolver, module_word, modules_named
from auditor.languages.typescript.source import SUFFIXES
from auditor.languages.typescript.specifiers import WHOLE
from auditor.syntax.language import Language, Library

_ERRORS = ("Error", "TypeError", "RangeError", "SyntaxError")

_LIBRARY = Library(
    untyped=(),
    wrappers={
        "Promise",
        "Readonly",
        "Partial",
        "Required",
        "NonNullable",
        "Awaited",
        "Pick",
        "Omit",
    },
    lists={"Array", "ReadonlyArray", "Set"},
    tuples=(),
    streams={"Iterable", "AsyncIterable", "Generator", "AsyncGenerator"},
    copying=(),
    waiting={"all"},
    adding={"push", "add", "unshift"},
    extending=(),
    zipping={},
    constructor="constructor",
    type_checking="",
    deferring="",
    lookups={"in"},
    patching={"mock", "doMock"},
    probing={},
    import_errors=(),
    misfit_errors={"TypeError"},
    plain_bases=(),
    typed_records=(),
    records={"Object", "Record", "Map"},
    choosing={"find": "first"},
    reflecting=(),
    aliasing=(),
    tabling=(),
    captions=(),
    common_members={
        *("add", "append", "call", "close", "connect", "delete", "emit", "end", "get", "json"),
        *("map", "on", "once", "open", "parse", "post", "push", "read", "request", "run", "send"),
        *("set", "start", "stop", "test", "text", "then", "catch", "write", "join", "find"),
    },
    observing={"debug", "info", "warn", "trace", "typeof"},
    showing={"log", "error"},
    posting={"fetch", "post", "Request", "request", "inject", "axios", "got", "ky"},
    intercepting={"interceptors", "transformRequest", "beforeRequest"},
    bodies={"body", "json", "data", "payload"},
    headers="headers",
    takes_options=True,
    pads_arguments=True,
    has_plain_objects=True,
    wholes=("default", WHOLE),
    dumping={"toJSON", "resolve"},
    raising=(),
    statuses={"status", "statusCode", "httpStatus"},
    successes={"ok"},
    failures=(),
    responses=(),
    http_servers={
        *("createServer", "IncomingMessage", "FastifyRequest", "NextRequest", "writeHead"),
        *("Hono", "Koa", "Fastify", "fastify", "express.json", "express.Router"),
        *("Bun.serve", "Deno.serve"),
    },
    http_clients={"fetch", "axios", "undici", "got", "ky"},
    stdio_servers={"stdin"},
    stdio_clients={"spawn", "execa"},
    stdio_replies={"stdout"},
    status_setters={"status", "writeHead", "sendStatus"},
    watching={"setTimeout", "race"},
    expiries=(),
    misses=(),
    deadlines={"timeout"},
    catching_all=(),
    refusals={"Error", "AxiosError", "HTTPError"},
    error_bases={each: [each, "Error"] for each in _ERRORS},
)


def _may_define(source: Source, name: str) -> bool:
    modifiers = r"(?:(?:public|private|protected|static|async|override|readonly|function) )*"
    opening = r"(?: ?(?:<.*>)?\((?:.*\{)?\r?$| = (?:async )?\()"
    head = re.compile(rf"[ \t]*{modifiers}#?{re.escape(name)}{opening}".encode(), re.MULTILINE)
    data = source.searchable
    named = re.finditer(re.escape(name).encode(), data)  # far quicker than to try each line
    return any(head.match(data, data.rfind(b"\n", 0, each.start()) + 1) for each in named)


def _read_project(
    paths: Sequence[str], open_file: Open, code: Mapping[str, Source], is_built: bool
) -> tuple[Manifest, Callable[[str], bool]]:
    return Manifest(paths, open_file), layout.is_test


TYPESCRIPT = FrontEnd(
    language=Language(
        registry="npm",
        library=_LIBRARY,
        module_word=module_word,
        wildcards=(
            b"export *",
            b"export*",
            b"exportStar",
            b"__reExport",
            b"module.exports = require",
        ),
        may_define=_may_define,
        may_name=lambda *_: True,
        spell=spell,
        assertion=assertion,
    ),
    suffixes=SUFFIXES,
    is_manifest=is_manifest,
    homes=homes,
    read_project=_read_project,
    ships_builds=True,
    copies=layout.copies,
    package_key=str,
    resolver=Resolver,
    modules_named=modules_named,
    run_before=lambda _: (),
    pin_module=pin_module,
)
