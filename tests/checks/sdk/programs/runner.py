"""Runs programs on one installed SDK, each in a fork: `python -I -S runner.py JOB`.

The job is JSON. The outcome of each program, "" or what it raised, is written beside it.
"""

import asyncio
import gc
import importlib
import json
import os
import signal
import site
import sys
import types
from pathlib import Path

SECONDS = 60


def described(error):
    if hasattr(error, "exceptions"):
        return "\n".join(map(described, error.exceptions))
    cause = f"\n{described(error.__cause__)}" if error.__cause__ else ""
    return f"{type(error).__name__}: {error}{cause}"


def outcome(program):
    sys.path += program.get("borrowed", [])
    importlib.import_module("rig").MODE = program.get("mode", "auto")
    module = sys.modules["program"] = types.ModuleType("program")
    try:
        exec(compile(program["code"], "program.py", "exec"), vars(module))
        if hasattr(module, "main"):
            asyncio.run(module.main())
    except BaseException as error:
        return described(error)
    return ""


def forked(program):
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            signal.alarm(SECONDS)
            with os.fdopen(writer, "w") as pipe:
                json.dump(outcome(program), pipe)
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        answer = pipe.read()
    status = os.waitpid(child, 0)[1]
    return json.loads(answer) if answer else f"no outcome, and the wait status {status}"


if __name__ == "__main__":
    path = Path(sys.argv[1])
    job = json.loads(path.read_text(encoding="utf-8"))
    site.addsitedir(job["folder"])
    sys.path.append(str(Path(__file__).parent))
    for name in job["preloaded"]:
        importlib.import_module(name)
    gc.freeze()  # or each fork copies every page to collect garbage
    outcomes = {key: forked(program) for key, program in job["programs"].items()}
    path.with_suffix(".out").write_text(json.dumps(outcomes), encoding="utf-8")
