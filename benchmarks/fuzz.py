#!/usr/bin/env python3
"""Give the auditor damaged code, manifests, locks, rules, settings and baselines.

A refusal is a right answer. Any other exception, or a case that takes too long, is a failure. The
first case of each is saved, as a project with its traceback. Needs a Unix system.
"""

import argparse
import ast
import faulthandler
import io
import json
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
from copy import deepcopy
from datetime import date
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import Any

import msgspec
import tomli
import tomli_w
import yaml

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
from auditor.spec.model import Spec, Table
from auditor.spec.sdk.catalog import _catalog
from auditor.spec.sdk.model import Release
from auditor.syntax import ir
from auditor.syntax.navigation import walk
from auditor.workspace.discovery.targets import find_targets
from auditor.workspace.parsing.lowering import Refusal, lower
from auditor.workspace.parsing.trees import Engine, Trees
from auditor.workspace.parsing.workers import Pool
from auditor.workspace.settings import Settings, several

Files = dict[str, bytes]

ROOT = Path(__file__).parent.parent
SEEDS = tomli.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
CPU_SECONDS = 5
STALL_SECONDS = 120
"""Native code hears no signal. After this long, the run ends with a traceback."""

TOKEN = re.compile(rb"\w+|\s+|.", re.DOTALL)
PIECE = re.compile(
    rb""""[^"\n]*"|'[^'\n]*'|-?\d+|\{[^{}]*\}|\[[^][]*\]|[a-zA-Z_][\w.]*(?:\([^()]*\))?"""
)
NEWEST_RULES = b'rules = "rules/mcp/2026-07-28.toml"'
STRAYS = [
    *(bytes([each]) for each in b"()[]{}<>,;:.=!*&|@#$%-_`'\"\\/ \t\n\r\f\v\0\x1c\xff"),
    *(each.encode() for each in "é²٣İ\x85\u2028\ufeff\ufffc\N{PILE OF POO}"),
    *(b"\\\n", b"\\ud800", b"\\u0000", b'\\"', b"%ed%a0%80"),
    *(b"9" * 5000, b"0x" + b"f" * 5000, b"a" * 5000, b" " * 50_000),
]
VALUES: list[object] = [
    None,
    True,
    0,
    -1,
    2**63,
    10**30,
    1.5,
    float("nan"),
    date.min,
    [],
    {},
    [[]],
    [{}],
    [""],
]
TEXTS = [*SEEDS["data"]["texts"], "a" * 300, "9" * 5000, "\ud800"]
SCHEMA_KEYS = {key for each in Table.__subclasses__() for key in each.__struct_encode_fields__}
FORMATS: dict[str, tuple[Callable[[str], Any], Callable[[Any], str]]] = {
    "json": (json.loads, lambda value: json.dumps(value, default=str, indent=1)),
    "toml": (tomli.loads, tomli_w.dumps),
    "yaml": (yaml.safe_load, yaml.safe_dump),
}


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


def slots(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each (container, key), however deep."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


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


class Mutator(Random):
    def damaged(self, files: Files, *suffixes: str) -> Files:
        name = self.choice([each for each in files if each.endswith(suffixes or "")])
        data = files[name]
        is_code = name.endswith(CODE_SUFFIXES)
        for _ in range(self.choice((1, 3, 10, 30) if is_code else (1, 1, 2, 4))):
            data = (self._code if is_code else self._structure)(name, data)
        while self.random() < 0.2:
            data = self._tokens(data)
        if self.random() < 0.02 and not name.endswith(".py"):  # deep nesting ends libcst's process
            at, size = self.randint(0, len(data)), self.choice((1, 2, 4, 16))
            data = data[:at] + data[at : at + size] * (50_000 // size) + data[at:]
        return files | {name: data}

    def odd_but_valid(self, table: Table) -> bytes:
        """Many changes, each of which the schema admits. Most others are refused at once."""
        document = msgspec.to_builtins(table, builtin_types=[date], str_keys=True)
        document = tomli.loads(tomli_w.dumps(document))  # with lists for its tuples
        places = [each for each in slots(document) if each[1] in (0, 1) or each[1] in SCHEMA_KEYS]
        for _ in range(self.choice((10, 60))):
            holder, key = self._place(places)
            before = holder[key]
            try:
                holder[key] = self.choice(self._alike(before))
                tomli_w.dumps({"": holder[key]}).encode()
                changed = msgspec.convert(document, type(table), str_keys=True)
                references = changed.references() if isinstance(changed, Spec) else ()
                assert all(name in getattr(changed, kind) for _, kind, name in references)
            except (AssertionError, UnicodeError, msgspec.ValidationError):
                holder[key] = before
        return tomli_w.dumps(document).encode()

    def _alike(self, old: Any) -> list[Any]:
        """Values of the same type."""
        if isinstance(old, str):
            return [
                "",
                self.choice(TEXTS),
                self._tokens(repr(old).encode()[1:-1]).decode("latin-1"),
            ]
        if isinstance(old, list):
            return [[], old[1:], old[:1], old * 2]
        if isinstance(old, dict):
            return [{}, dict(self.sample([*old.items()], len(old) * 3 // 4))]
        return [0, -1, -old, old + 1, 2**63 - 1] if type(old) is int else [not old]

    def _place(self, places: list[tuple[Any, Any]]) -> tuple[Any, Any]:
        """A key that is rare is as likely as one that is common."""
        wanted = self.choice(list(dict.fromkeys(key for _, key in places)))
        alike = [each for each in places if each[1] == wanted]
        return self.choice(self.choice((alike, places)))

    def _tokens(self, data: bytes) -> bytes:
        tokens = TOKEN.findall(data)
        at, other = (self.randint(0, len(tokens)) for _ in range(2))
        size = self.choice((0, 0, 1, 1, 2, 8, len(tokens)))
        news = (
            list[bytes](),
            [self.choice(STRAYS)],
            [self.randbytes(1)],
            tokens[other : other + size + 1],
        )
        tokens[at : at + size] = self.choice(news)
        return b"".join(tokens)

    def _code(self, name: str, data: bytes) -> bytes:
        """Tries for a change that still parses, since only that reaches the analysis."""
        for _ in range(8):
            changed = self._graft(SEEDS["python" if name.endswith(".py") else "script"], data)
            if not name.endswith(".py") or _is_python(changed):
                break
        return changed

    def _graft(self, snippets: dict[str, str], data: bytes) -> bytes:
        def piece() -> re.Match[bytes] | None:
            return PIECE.search(data, data.find(b" ", self.randint(0, len(data))) + 1)

        def filled(kind: str) -> bytes:
            text = self.choice(snippets[kind].splitlines()).encode()
            return re.sub(rb"\$(?!\{)", lambda _: (piece() or [b"a"])[0], text)

        if (found := piece()) and self.random() < 0.6:
            new = self.choice((filled("expressions"), (piece() or found)[0]))
            return data[: found.start()] + new + data[found.end() :]
        lines = data.split(b"\n")
        at = self.randrange(len(lines))
        indent = lines[at].removesuffix(lines[at].lstrip())
        new = self.choice((filled("statements"), filled("expressions"), self.choice(lines).strip()))
        lines[at : at + self.randint(0, 1)] = (indent + each for each in new.split(b"\\n"))
        return b"\n".join(lines)

    def _structure(self, name: str, data: bytes) -> bytes:
        """A file that is in none of the formats, or cannot be written so, is changed as text."""
        for load, dump in FORMATS.values() if self.random() < 0.9 else ():
            with suppress(ValueError, TypeError, yaml.YAMLError):
                if places := list(slots(document := load(data.decode()))):
                    self._replace(*self._place(places), *self.choice(places))
                    is_yaml = load is yaml.safe_load
                    if is_yaml == name.endswith(".yaml"):
                        return dump(document).encode()
        return self._tokens(data)

    def _replace(self, holder: Any, key: Any, other_holder: Any, other_key: Any) -> None:
        old, text = holder[key], self.choice(TEXTS)
        others = self.choice(VALUES), text, [old], other_holder[other_key]
        new = self.choice((*others, *self._alike(old)))
        if (chance := self.random()) < 0.7:
            holder[key] = deepcopy(new)
            return
        del holder[key]
        if chance < 0.8 and isinstance(holder, dict):
            holder[self.choice((text, str(other_key)))] = old


def _is_python(data: bytes) -> bool:
    with suppress(SyntaxError, ValueError, MemoryError):
        return bool(ast.parse(data))
    return False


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
