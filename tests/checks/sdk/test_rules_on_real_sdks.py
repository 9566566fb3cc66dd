"""Each rule of the SDK tables has a program that the auditor reports and a real release breaks.

programs/X.toml holds those for rules/sdks/X.toml. The keys of a program:

rule         the written rule, or the kind of a derived row
code         with `# here` on each line that must be reported; its `main`, if any, is awaited
frame        the entry of `frames` whose `$body` the code is
fails        a pattern for what it raises on the new releases
each         one program for each of these, as `$it`, with its first word as `$name`
feature      the removed feature; it then runs on the new releases only, once in each era
borrows      a release whose folder supplies what the one under test lacks, such as `httpx`

Running them takes SPEC_AUDITOR_SDK_DIR: a folder with a `pip install --target` of each release,
named like `mcp-2.0.0`. `.ci/run` makes one.
"""

import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Template
from textwrap import indent

import pytest
from support import ROOT

import auditor
from auditor.base.toml import read_toml

FOLDER = Path(__file__).parent / "programs"
RULES = ROOT / "rules" / "sdks"
SDKS = Path(named).resolve() if (named := os.environ.get("SPEC_AUDITOR_SDK_DIR")) else None
DERIVED_KINDS = {"name", "member", "argument", "other-argument", "position", "required"}


TABLES = {path.stem: read_toml(path) for path in sorted(FOLDER.glob("*.toml"))}


@dataclass(frozen=True)
class Program:
    table: str
    rule: str
    title: str
    code: str
    fails: str
    feature: str
    borrows: str

    @property
    def marked(self):
        return {at for at, line in enumerate(self.code.splitlines(), 1) if line.endswith("# here")}


def framed(code, frame):
    return re.sub(r"(?m)^( *)\$body$", lambda body: indent(code.rstrip(), body[1]), frame)


def programs():
    for name, table in TABLES.items():
        counts = {}
        for entry in table["programs"]:
            rule, frame = entry["rule"], table["frames"][entry["frame"]] if "frame" in entry else ""
            for variant in entry.get("each", [""]):
                words = {"it": variant, "name": re.match(r"\w*", variant)[0]}
                counts[rule] = counts.get(rule, 0) + 1
                yield Program(
                    table=name,
                    rule=rule,
                    title=f"{name}/{rule}/{counts[rule]}",
                    code=framed(Template(entry["code"]).substitute(words), frame or "$body\n"),
                    fails=Template(entry["fails"]).substitute(words),
                    feature=entry.get("feature", ""),
                    borrows=entry.get("borrows", ""),
                )


PROGRAMS = list(programs())
BREAKS = [each for each in PROGRAMS if not each.feature]
FEATURES = [each for each in PROGRAMS if each.feature]


def alone(programs):
    return [pytest.param(each, id=each.title) for each in programs]


def with_new_releases(programs):
    return [
        pytest.param(each, release, id=f"{each.title}@{release}")
        for each in programs
        for release in TABLES[each.table]["new"]
    ]


def installed(release):
    assert (SDKS / release).is_dir(), f"SPEC_AUDITOR_SDK_DIR has no {release}"
    return str(SDKS / release)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """What each of some programs raises on a release, all in one subprocess."""
    if not SDKS:
        pytest.skip("SPEC_AUDITOR_SDK_DIR names no folder of installed SDK releases")
    if not hasattr(os, "fork"):
        pytest.skip("each program runs in a fork")
    if sys.version_info < (3, 11):
        pytest.skip("a program needs `except*`")

    def run(release, programs):
        home = tmp_path_factory.mktemp(release)
        preloaded = ["rig", "jsonschema", "anyio._backends._asyncio", "mcp.client.session"]
        if release.startswith("fastmcp"):
            preloaded += ["fastmcp.client", "fastmcp.server.server"]
        job = {"folder": installed(release), "preloaded": preloaded, "programs": programs}
        (home / "job.json").write_text(json.dumps(job), encoding="utf-8")
        done = subprocess.run(
            [sys.executable, "-I", "-S", FOLDER / "runner.py", "job.json"],
            cwd=home,
            env={"HOME": str(home), "FASTMCP_CHECK_FOR_UPDATES": "off"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return json.loads((home / "job.out").read_text(encoding="utf-8"))

    return run


@pytest.fixture(scope="module")
def outcome(run):
    @cache
    def outcomes(release):
        jobs = {}
        for each in PROGRAMS:
            old, new = TABLES[each.table]["old"], TABLES[each.table]["new"]
            job = {"code": each.code}
            if each.borrows:
                job["borrowed"] = [installed(each.borrows)]
            if release in new or (release == old and not each.feature):
                jobs[f"{each.title} auto"] = job
            if release in new and each.feature:
                jobs[f"{each.title} legacy"] = job | {"mode": "legacy"}
        return run(release, jobs)

    return lambda program, release, mode="auto": outcomes(release)[f"{program.title} {mode}"]


def reported(project, program, requirement, check):
    """The lines of each rule's errors and warnings."""
    manifest = f'[project]\nname = "app"\nversion = "1"\ndependencies = ["{requirement}"]\n'
    project.write({"pyproject.toml": manifest, "program.py": program.code})
    lines = {}
    for each in project.findings(check):
        if each.severity > auditor.Severity.NOTE:
            lines.setdefault(each.rule, set()).update(p.line for p in (each.place, *each.related))
    return lines


def test_every_written_rule_has_a_program():
    written = {
        (path.stem, row["rule"])
        for path in RULES.glob("*.toml")
        if not path.stem.endswith(".derived")
        for row in read_toml(path)["breaks"]
    }
    assert {
        (each.table, each.rule) for each in PROGRAMS if each.rule not in DERIVED_KINDS
    } == written


def test_every_kind_of_derived_row_has_a_program():
    kinds = {
        row["kind"] for path in RULES.glob("*.derived.toml") for row in read_toml(path)["breaks"]
    }
    assert kinds == DERIVED_KINDS
    assert kinds <= {each.rule for each in PROGRAMS}


@pytest.mark.parametrize("program", alone(BREAKS))
def test_it_is_reported_under_an_open_range(project, program):
    lines = reported(project, program, TABLES[program.table]["open"], "stale-sdk-use")
    assert lines.get(f"{program.table}/{program.rule}") == program.marked, lines


@pytest.mark.parametrize("program", alone(FEATURES))
def test_it_is_reported_as_a_removed_feature(project, program):
    lines = reported(project, program, TABLES[program.table]["required"], "removed-feature")
    assert lines.get(program.feature) == program.marked, lines


@pytest.mark.parametrize("program", alone(BREAKS))
def test_it_runs_on_the_old_release(outcome, program):
    assert outcome(program, TABLES[program.table]["old"]) == ""


@pytest.mark.parametrize(("program", "release"), with_new_releases(BREAKS))
def test_it_fails_on_a_new_release(outcome, program, release):
    assert re.search(program.fails, outcome(program, release))


@pytest.mark.parametrize(("program", "release"), with_new_releases(FEATURES))
def test_it_works_on_a_legacy_connection_only(outcome, program, release):
    assert outcome(program, release, "legacy") == ""
    assert re.search(program.fails, outcome(program, release))


IMPORTS = """
import importlib

def module(path):
    try:
        return importlib.import_module(path)
    except ModuleNotFoundError as error:
        if not f"{path}.".startswith(f"{error.name}."):
            raise  # it is there, and lacks a dependency

def is_there(owner, name, is_module):
    inner, outer = module(f"{owner}.{name}"), module(owner)
    try:
        return inner or (not is_module and hasattr(outer, name))
    except ImportError as error:
        return name not in str(error)  # the module may say itself where the name has gone

there = [".".join(each[:2]) for each in $names if is_there(*each)]
assert not there, " ".join(there)
"""


@pytest.mark.parametrize("table", TABLES)
def test_no_name_that_is_gone_can_be_imported(run, table):
    names = [
        (owner, name, "known" in row)  # such a row is about a module that a function outlives
        for path in (RULES / f"{table}.toml", RULES / f"{table}.derived.toml")
        for row in read_toml(path)["breaks"]
        if row["kind"] == "name"
        for owner in row["of"]
        for name in row["names"]
    ]
    assert names
    sdk = table.partition("-")[0]
    newest = {"mcp": "mcp-2.4.1", "fastmcp": "fastmcp-4.2.11"}[sdk]
    extras = [installed("fastmcp-2.14.7")]  # `mcp.cli` wants typer
    lists = {"gone": names, "control": [(sdk, "Client", False), (sdk, "server", True)]}
    jobs = {
        key: {"code": Template(IMPORTS).substitute(names=each), "borrowed": extras}
        for key, each in lists.items()
    }
    expected = {"gone": "", "control": f"AssertionError: {sdk}.Client {sdk}.server"}
    for release in sorted({newest, TABLES[table]["new"][-1]}):
        assert run(release, jobs) == expected, release
