"""Python, as the analysis sees it."""

import builtins

from auditor.languages.python.edits import spell
from auditor.languages.python.imports import module_word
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
    tuples={"tuple", "Tuple"},
    streams={
        *("Iterable", "Iterator", "Generator", "AsyncIterable", "AsyncIterator", "AsyncGenerator"),
        *("Awaitable", "Coroutine", "Future", "Task", "Callable", "Type", "Queue"),
        *("ContextManager", "AsyncContextManager", "AbstractAsyncContextManager"),
    },
    copying={
        *("copy", "deepcopy", "model_copy", "model_validate", "model_validate_json", "result"),
        *("model_construct", "__aenter__", "__enter__", "reversed", "sorted", "iter", "aclosing"),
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
    records={"dict", "Mapping", "MutableMapping", "Dict"},
    choosing={"max", "min", "next"},
    common_members={
        *("add", "append", "call", "close", "connect", "format", "join", "json", "load", "open"),
        *("post", "put", "read", "readline", "request", "run", "send", "start", "stop", "write"),
    },
    observing={"debug", "info", "warning", "exception", "log", "len", "repr", "type", "id"},
    showing={"print", "pprint", "error", "critical"},
    posting={"post", "Request", "request", "stream", "build_request"},
    bodies={"json", "content", "data", "body"},
    dumping={"model_dump", "dict", "to_dict", "asdict", "jsonable_encoder", "MessageToDict"},
    headers="headers",
    raising={"raise_for_status", "urlopen"},
    statuses={"status", "status_code", "_status", "http_status", "code"},
    successes={"ok", "is_success"},
    failures={"is_error", "is_client_error"},
    responses={"JSONResponse", "json_response", "JsonResponse", "ORJSONResponse"},
    http_servers={
        *("flask", "starlette", "fastapi", "django", "quart", "sanic", "bottle", "litestar"),
        *("falcon", "tornado", "uvicorn", "do_POST", "start_response", "json_response", "add_post"),
    },
    http_clients={"httpx", "httpx2", "requests", "aiohttp", "urlopen", "urllib3", "HTTPConnection"},
    stdio_servers={"stdin"},
    stdio_clients={"Popen", "create_subprocess_exec", "create_subprocess_shell", "open_process"},
    deadlines={"wait_for", "fail_after", "timeout"},
    catching_all={"Exception", "BaseException"},
    refusals={
        *("HTTPError", "HTTPStatusError", "URLError", "RequestException", "ClientResponseError"),
        *("ClientError", "RuntimeError"),
    },
    error_bases=_BUILTIN_ERRORS,
)

PYTHON = Language(
    library=_LIBRARY,
    module_word=module_word,
    may_define=lambda source, name: f"def {name}(".encode() in source.searchable,
    spell=spell,
)
