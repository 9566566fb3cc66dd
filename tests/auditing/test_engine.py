"""Selection, the cache and the workers change the cost of an audit, and never its result."""

import random
import subprocess
from pathlib import Path

import pytest
from support import COMMAND, SAMPLES, STALE, copy_sample

from auditor.auditing.pipeline import opened
from auditor.auditing.results import result_of
from auditor.base import limits
from auditor.workspace.parsing.trees import Engine
from auditor.workspace.settings import Settings

FOUND = ["app.py:2 stale-error-code"]
SCRIPT = "export const UNSUPPORTED_PROTOCOL_VERSION = -32004;\n"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEC_AUDITOR_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def audited(path, **engine):
    with opened([path], Settings(), Engine(**engine)) as [survey]:
        return result_of([survey], survey.run())


def parsed(project):
    totals = [0]
    audited(project.root, progress=lambda done, total: totals.append(total))
    return totals[-1]


@pytest.mark.parametrize(
    "sample", sorted(filter(Path.is_dir, SAMPLES.iterdir())), ids=lambda p: p.name
)
def test_results_are_the_same_cold_warm_and_unselected(sample, cache):
    cold = audited(sample)
    assert cold == audited(sample) == audited(sample, selective=False)


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edit_a_warm_result_is_the_cold_one(project, cache, seed):
    dice = random.Random(seed)
    copy_sample("stale-client", project).write({"web/wire.ts": SCRIPT})
    results = []
    for _ in range(4):
        path = dice.choice(sorted([*project.root.rglob("*.py"), *project.root.rglob("*.ts")]))
        lines = path.read_text(encoding="utf-8").split("\n")
        at = dice.randrange(len(lines))
        edited = dice.choice([[], [lines[at]] * 2, ["", lines[at].replace("32004", "32022")]])
        path.write_text("\n".join(["", *lines[:at], *edited, *lines[at + 1 :]]), encoding="utf-8")
        results.append(audited(project.root))
        assert results[-1] == audited(project.root, cache=False)
    assert any(each != results[0] for each in results)


def test_results_are_the_same_with_one_worker_or_many(project):
    project.write({f"m{at}.py": STALE + f"# {at:>200000}" for at in range(4)})
    project.write({f"m{at}.ts": SCRIPT + f"// {at:>200000}" for at in range(4)})
    one = audited(project.root, cache=False, workers=1)
    assert len(one.findings) == 8
    assert one == audited(project.root, cache=False, workers=4)


def test_only_relevant_files_that_changed_are_parsed(project, cache):
    project.write({"app.py": STALE, "other.py": "BUSY = -32010", "plain.py": "a = 1"})
    assert [
        parsed(project),
        parsed(project),
        parsed(project.write({"app.py": STALE + "b = 2"})),
    ] == [2, 0, 1]


def test_another_version_parses_again(project, cache, monkeypatch):
    parsed(project.write({"app.py": STALE}))
    monkeypatch.setattr("auditor.workspace.parsing.cache.VERSION", "99")
    assert parsed(project) == 1


def test_changed_rules_take_effect_at_once(project, cache):
    project.write({"app.py": STALE, "own.toml": 'extends = "2026-07-28"'})
    assert project.found(rules="own.toml") == FOUND
    assert project.write({"own.toml": 'extends = "2025-11-25"'}).found(rules="own.toml") == []


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data[::-1]]
)
def test_a_damaged_cache_costs_only_time(project, cache, damage):
    project.write({"app.py": STALE}).found()
    for entry in cache.iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert project.found() == FOUND


def test_a_cache_that_cannot_be_written_costs_only_time(project, cache):
    cache.write_text("a file stands in its place")
    assert project.write({"app.py": STALE}).found() == FOUND


def test_runs_may_share_a_cache(project, cache):
    project.write({f"m{at}.py": STALE + f"# {at}" for at in range(20)})
    runs = [subprocess.Popen([*COMMAND, "check"], stdout=subprocess.PIPE) for _ in range(3)]
    [output] = {run.communicate()[0] for run in runs}
    assert b"20 errors" in output


def test_the_cache_is_bounded(project, cache, monkeypatch):
    monkeypatch.setattr(limits, "CACHE_BYTES", 20_000)
    project.write({f"m{at}.py": STALE + f"# {at}" for at in range(20)}).found()
    assert 0 < len(list(cache.iterdir())) <= 5


def test_no_cache_leaves_nothing_behind(project, cache):
    assert project.write({"app.py": STALE}).run("check", "--no-cache").exit_code == 1
    assert not cache.exists()
    assert sorted(each.name for each in Path().iterdir()) == ["app.py", "pyproject.toml"]
