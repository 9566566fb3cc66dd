"""Python, as the analysis sees it."""

import builtins
from collections.abc import Callable, Mapping, Sequence

from packaging.utils import canonicalize_name

from auditor.base.source import Source
from auditor.languages.frontend import FrontEnd, Open
from auditor.languages.python.edits import spell
from auditor.languages.python.imports import may_name, module_word, modules_named, run_before
from auditor.languages.python.layout import Layout
from auditor.languages.python.manifests import Manifest, homes, may_be_read
from auditor.languages.python.pins import assertion, pin_module
from auditor.languages.python.resolver import Resolver
from auditor.languages.python.source import SUFFIXES
from auditor.syntax.language import Language, Library

_BUILTIN_ERRORS = {
    name: [base.__name__ for base in kind.__mro__]
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, BaseException)
}

_LIBRARY = Library(
    untyped={"typing", "typing_extensions", "collections"},
    wrappers={"Optional", "Annotated", "Union", "type", "Final", "ClassVar"},
    lists={"list", "List", "Sequence", "set", "Set", "frozenset", "Collection", "deque"},
    tuples={"tuple", "Tuple", "NamedTuple"},
    streams={
        *("Iterable", "Iterator", "Generator", "AsyncIterable", "AsyncIterator", "AsyncGenerator"),
        *("Awaitable", "Coroutine", "Future", "Task", "Callable", "Type", "Queue"),
        *("ContextManager", "AsyncContextManager", "AbstractAsyncContextManager"),
    },
    copying={
        *("copy", "deepcopy", "model_copy", "model_validate", "model_validate_json", "result"),
        *("model_construct", "__aenter__", "__enter__", "sorted", "iter", "aclosing"),
    },
    waiting={
        *("enter_async_context", "enter_context", "run_until_complete", "run_coroutine_threadsafe"),
        *("wait_for", "create_task", "gather", "filter", "shield", "ensure_future", "run"),
    },
    adding={"append", "add", "insert", "appendleft", "put", "put_nowait"},
    extending={"extend"},
    zipping={"zip": 0, "enumerate": 1},
    constructor="__init__",
    type_checking="TYPE_CHECKING",
    deferring="annotations",
    lookups={"getattr", "hasattr", "case"},
    patching={"patch", "wrap_function_wrapper", "__import__"},
    probing={
        **dict.fromkeys(("version", "distribution", "get_distribution", "__version__"), True),
        **dict.fromkeys(("find_spec", "signature", "model_fields", "iscoroutinefunction"), False),
    },
    import_errors={"ImportError", "ModuleNotFoundError"},
    misfit_errors={"AttributeError", "TypeError", "ValueError"},
    plain_bases={"BaseModel", "TypedDict", "NamedTuple", "Struct", "ABC", "Generic", "object"},
    typed_records={"TypedDict"},
    records={"dict", "Mapping", "MutableMapping", "Dict"},
    choosing={"max": "greatest", "min": "least", "next": "first"},
    reflecting={"getattr"},
    aliasing={"alias_generator", "rename"},
    tabling={"parametrize"},
    captions={"id", "ids", "reason"},
    common_members={
        *("add", "append", "call", "close", "connect", "format", "join", "json", "load", "open"),
        *("post", "put", "read", "readline", "request", "run", "send", "start", "stop", "write"),
    },
    observing={"debug", "info", "warning", "exception", "log", "len", "repr", "type", "id"},
    showing={"print", "pprint", "error", "critical"},
    posting={"post", "Request", "request", "stream", "build_request"},
    intercepting=(),
    bodies={"json", "content", "data", "body"},
    dumping={"model_dump", "dict", "to_dict", "asdict", "jsonable_encoder", "MessageToDict"},
    headers="headers",
    takes_options=False,
    pads_arguments=False,
    has_plain_objects=False,
    wholes=(),
    raising={"raise_for_status", "urlopen"},
    statuses={"status", "status_code", "_status", "http_status", "code"},
    successes={"ok", "is_success"},
    failures={"is_error", "is_client_error"},
    responses={"JSONResponse", "json_response", "JsonResponse", "ORJSONResponse"},
    status_setters={"send_response", "send_error", "set_status", "start_response"},
    http_servers={
        *("flask", "starlette", "fastapi", "django", "quart", "sanic", "bottle", "litestar"),
        *("falcon", "tornado", "uvicorn", "do_POST", "start_response", "json_response", "add_post"),
        "http.response.start",
    },
    http_clients={"httpx", "httpx2", "requests", "aiohttp", "urlopen", "urllib3", "HTTPConnection"},
    stdio_servers={"stdin"},
    stdio_clients={"Popen", "create_subprocess_exec", "create_subprocess_shell", "open_process"},
    stdio_replies={"stdout", "readline"},
    watching={
        "select",
        "poll",
        "move_on_after",
        "wait",
        "Timer",
        "call_later",
        "alarm",
        "monotonic",
    },
    expiries={"Empty", "OSError"},
    deadlines={"wait_for", "fail_after", "timeout", "timeout_at"},
    misses={"KeyError", "IndexError", "LookupError", "StopIteration"},
    catching_all={"Exception", "BaseException"},
    refusals={
        *("HTTPError", "HTTPStatusError", "URLError", "RequestException", "ClientResponseError"),
        *("ClientError", "RuntimeError"),
    },
    error_bases=_BUILTIN_ERRORS,
)


def _read_project(
    paths: Sequence[str], open_file: Open, code: Mapping[str, Source], is_built: bool
) -> tuple[Manifest, Callable[[str], bool]]:
    manifest = Manifest(paths, open_file)
    manifest.read_scripts(code)
    return manifest, Layout(code, manifest.declared, is_installable=is_built).is_test


PYTHON = FrontEnd(
    language=Language(
        registry="pypi",
        library=_LIBRARY,
        module_word=module_word,
        wildcards=(b"import *",),
        may_define=lambda source, name: f"def {name}(".encode() in source.searchable,
        may_name=may_name,
        spell=spell,
        assertion=lambda pin, _: assertion(pin),
    ),
    suffixes=SUFFIXES,
    is_manifest=may_be_read,
    homes=homes,
    read_project=_read_project,
    ships_builds=False,
    copies=lambda *_: set(),
    package_key=canonicalize_name,
    resolver=Resolver,
    modules_named=modules_named,
    run_before=run_before,
    pin_module=pin_module,
)
