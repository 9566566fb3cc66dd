#!/usr/bin/env python3
"""Give the auditor damaged code, manifests, locks, rules, settings and baselines.

A refusal is a right answer. Any other exception, or a case that takes too long, is a failure. The
first case of each is saved, as a project with its traceback. Needs a Unix system.
"""

import argparse
import faulthandler
import io
import re
import shutil
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import msgspec
import tomli
from mutator import (
    SEEDS,
    Files,
    Mutator,
    slots,
)

from auditor.auditing.fixes import plan_repair
from auditor.auditing.results import result_of
from auditor.auditing.survey import Survey
from auditor.base.errors import AuditError
from auditor.base.source import Source
from auditor.base.toml import convert
from auditor.languages.known import FRONT_ENDS
from auditor.languages.sources import CODE_SUFFIXES, source_of
from auditor.output.formats import write_result
from auditor.output.pinning import pins_for
from auditor.output.report.document import build_dossier
from auditor.output.report.pages import render_page
from auditor.spec.choice import Choice, choose
from auditor.spec.loader import SHIPPED_FOLDER, load_spec, shipped_file
from auditor.spec.model import Spec
from auditor.spec.sdk.catalog import _catalog
from auditor.spec.sdk.model import Release
from auditor.syntax import ir
from auditor.syntax.navigation import walk
from auditor.workspace.discovery.targets import find_targets
from auditor.workspace.parsing.lowering import Refusal, lower
from auditor.workspace.parsing.trees import Engine, Trees
from auditor.workspace.parsing.workers import Pool
from auditor.workspace.settings import Settings, several

ROOT = Path(__file__).parent.parent
CPU_SECONDS = 5
STALL_SECONDS = 120
"""Native code hears no signal. After this long, the run ends with a traceback."""

NEWEST_RULES = b'rules = "rules/mcp/2026-07-28.toml"'


def read_tree(folder: Path, prefix: str = "") -> Files:
    paths = (p for p in sorted(folder.rglob("*")) if p.is_file() and "__pycache__" not in p.parts)
    return {prefix + each.relative_to(folder).as_posix(): each.read_bytes() for each in paths}


def write_tree(folder: Path, files: Files) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def encoded(table: dict[str, Any]) -> Files:
    return {name: text.encode() for name, text in table.items() if isinstance(text, str)}


def projects() -> Iterator[Files]:
    """The samples, and each table of files among the tests' programs."""
    yield from map(read_tree, sorted(ROOT.glob("samples/*")))
    for path in sorted(ROOT.glob("tests/**/*.toml")):
        for table, key in slots(tomli.loads(path.read_text(encoding="utf-8"))):
            files = encoded(table[key]) if isinstance(table[key], dict) else {}
            if any(name.endswith(CODE_SUFFIXES) for name in files):
                yield files
    for path in sorted(ROOT.glob("tests/checks/duties/programs/*.py")):
        yield {path.name: path.read_bytes()}


class OwnPool(Pool):
    """Lowers in this process, where an exception shows as itself."""

    def lower(self, sources: Sequence[Source]) -> Iterator[bytes]:
        return (msgspec.msgpack.encode(lower(each)) for each in sources)


def try_lowering(files: Files, _: Path) -> None:
    for name, data in files.items():
        source = source_of("." + name.rpartition(".")[2], data)
        tree = msgspec.msgpack.decode(msgspec.msgpack.encode(lower(source)), type=ir.File | Refusal)
        for node in walk(tree) if isinstance(tree, ir.File) else ():
            assert 0 <= node.start <= node.end <= len(source.text), "a node is misplaced"


def try_manifests(files: Files, _: Path) -> None:
    sources = {name: source_of(name, data) for name, data in files.items()}
    for front_end in FRONT_ENDS:
        code = {name: each for name, each in sources.items() if name.endswith(front_end.suffixes)}
        manifest, is_test = front_end.read_project(list(files), sources.get, code, False)
        is_test("a/b.py")
        for each in (*manifest.declared.dependencies, *manifest.locked):
            each.place()


def try_audit(files: Files, folder: Path) -> None:
    """All that `check`, `check --diff`, `report` and `pin` do."""
    write_tree(folder, files)
    trees, own = Trees(Engine(cache=False)), cache(load_spec)
    trees._pool = OwnPool(0)
    if any(each.startswith("rules/") for each in files):
        _catalog.cache_clear()

    def load(path: Path) -> Spec:
        return (load_shipped if path.is_relative_to(SHIPPED_FOLDER) else own)(path)

    def choice_of(given: Settings) -> Choice:
        return choose(several(given.protocol), several(given.revision), several(given.rules), load)

    surveys = [Survey(each, Settings(), choice_of, trees) for each in find_targets([folder])]
    outcomes = surveys[0].run()
    result = result_of(surveys, outcomes)
    for form in ("text", "concise", "json", "sarif", "github", "gitlab"):
        write_result(form, result, result.findings, io.StringIO())
    list(plan_repair(surveys[0], outcomes).diff())
    dossier = build_dossier(surveys, "")
    if sum(map(len, files.values())) % 20 == 0:  # it takes several times as long as all the rest
        render_page(dossier, "md")
    pins_for([each for each in surveys[0].jobs if each.is_named])


load_shipped = cache(load_spec)
Kind = tuple[Callable[[], Files], Callable[[Files, Path], None], int]
"""How a case is made, how it is tried, and the kind's share of the time."""


def kinds(chance: Mutator) -> dict[str, Kind]:
    everything, rules = list(projects()), read_tree(ROOT / "rules", "rules/")
    del rules["rules/__init__.py"]
    samples = everything[: len(list(ROOT.glob("samples/*")))]
    old_sdk = read_tree(ROOT / "samples/old-sdk")
    fixtures, settings = encoded(SEEDS["fixtures"]), encoded(SEEDS["settings"])
    manifests = {name: encoded(each) for name, each in SEEDS["manifests"].items()}
    suffixes = {"python": (".py",), "script": tuple(set(CODE_SUFFIXES) - {".py"})}
    code = {
        name: [files for files in everything if any(each.endswith(ends) for each in files)]
        for name, ends in suffixes.items()
    }

    def one(files: Files, *ends: str) -> Files:
        name = chance.choice([each for each in files if each.endswith(ends or "")])
        return chance.damaged({name: files[name]})

    def with_manifest() -> Files:
        language = chance.choice(list(manifests))
        some = {k: v for k, v in manifests[language].items() if chance.random() < 0.3}
        return chance.choice(code[language]) | some | one(manifests[language])

    def with_rules() -> Files:
        name = chance.choice(("mcp/2026-07-28", "mcp/2026-07-28", "mcp/2025-11-25", "a2a/1.0"))
        ends = f"{name}.toml", f"{name}/guidance.toml", f"{name[:3]}/common.toml"
        tables = tuple(each for each in rules if "/sdks/" in each)
        is_of_sdk = chance.random() < 0.2
        files = chance.choice([each for each in samples if ("a2a" in name) == is_a2a(each)])
        files = old_sdk if is_of_sdk else files
        files = files | {"spec-auditor.toml": f'rules = "rules/{name}.toml"'.encode()}
        return files | chance.damaged(rules, *(tables if is_of_sdk else ends))

    def with_valid_rules() -> Files:
        files = chance.choice(chance.choice((samples, everything)))
        spec = load_shipped(shipped_file("a2a" if is_a2a(files) else "mcp"))
        text = chance.odd_but_valid(msgspec.structs.replace(spec, format=1))
        return files | {"spec-auditor.toml": b'rules = "own.toml"', "own.toml": text}

    def with_valid_table() -> Files:
        name = chance.choice([each for each in rules if "sdks/mcp" in each])
        text = chance.odd_but_valid(convert(tomli.loads(rules[name].decode()), Release, name))
        return old_sdk | rules | {"spec-auditor.toml": NEWEST_RULES, name: text}

    def is_a2a(files: Files) -> bool:
        return b"a2a" in b"".join(files.values()).lower()

    def program(language: str, change: Callable[..., Files]) -> Callable[[], Files]:
        return lambda: change(chance.choice(code[language]), *suffixes[language])

    def with_fixture() -> Files:
        return chance.choice(samples) | {f"tests/{k}": v for k, v in one(fixtures).items()}

    return {
        "Python": (program("python", one), try_lowering, 3),
        "scripts": (program("script", one), try_lowering, 3),
        "JSON and YAML": (lambda: one(fixtures), try_lowering, 1),
        "manifests and locks": (
            lambda: one(chance.choice([*manifests.values()])),
            try_manifests,
            2,
        ),
        "audit: Python": (program("python", chance.damaged), try_audit, 5),
        "audit: scripts": (program("script", chance.damaged), try_audit, 5),
        "audit: JSON and YAML": (with_fixture, try_audit, 1),
        "audit: manifests and locks": (with_manifest, try_audit, 3),
        "audit: rules": (with_rules, try_audit, 2),
        "audit: valid rules": (with_valid_rules, try_audit, 5),
        "audit: valid SDK tables": (with_valid_table, try_audit, 2),
        "audit: settings and baselines": (
            lambda: chance.choice(samples) | chance.damaged(settings),
            try_audit,
            2,
        ),
    }


class TooSlow(BaseException):
    """No handler in the auditor or its libraries takes this."""


def give_up(*_: object) -> None:
    raise TooSlow(f"it took more than {CPU_SECONDS} seconds of CPU")


def failure_of(attempt: Callable[[], None]) -> BaseException | None:
    faulthandler.dump_traceback_later(STALL_SECONDS, exit=True)
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
    try:
        with suppress(AuditError):  # an `UnreadableError` must have become a finding by now
            attempt()
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in libcst is no `Exception`
        return error
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return None


def signature(error: BaseException) -> str:
    """Its type, and the innermost line of ours. A recursion may end anywhere in its cycle."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [each for each in frames if Path(each.filename).is_relative_to(ROOT / "auditor")]
    places = [f"{Path(each.filename).stem}-{each.name}-{each.lineno}" for each in own or frames]
    repeated = [place for place, count in Counter(places).items() if count > 20]
    return re.sub("[<>]", "", f"{type(error).__name__}-{min(repeated, default=places[-1])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="the kinds with this text in their name")
    parser.add_argument("--failures", type=Path, default=ROOT / "build/fuzz", help="a folder")
    options = parser.parse_args()
    faulthandler.enable()
    signal.signal(signal.SIGPROF, give_up)
    warnings.simplefilter("ignore")
    chance = Mutator()
    chosen = {name: each for name, each in kinds(chance).items() if options.only in name}
    cases, failures, spent = Counter[str](), Counter[str](), dict.fromkeys(chosen, 0.0)
    end = time.monotonic() + 60 * options.minutes
    with tempfile.TemporaryDirectory() as scratch:
        while (start := time.monotonic()) < end:
            name = min(chosen, key=lambda each: spent[each] / chosen[each][2])
            make, attempt, _ = chosen[name]
            cases[name] += 1
            # A case depends on its label alone, and not on how long those before it took.
            chance.seed(label := f"seed {options.seed}, {name}, case {cases[name]}")
            files = make()
            if error := failure_of(partial(attempt, files, Path(scratch, "project"))):
                failures[key := signature(error)] += 1
                if failures[key] == 1:
                    trace = "".join([f"{label}\n", *traceback.format_exception(error)])
                    files = files | {"TRACEBACK": trace.encode(errors="replace")}
                    write_tree(options.failures / key, files)
                    print(f"{label}: {options.failures / key}", flush=True)
            spent[name] += time.monotonic() - start
    for name, count in (*cases.items(), *failures.items()):
        print(f"{count:>9,} {name}")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
