"""A rewrite that keeps a sample's behaviour keeps its errors and warnings.

For a longer search, set SPEC_AUDITOR_REWRITE_SEEDS to more than 1.
"""

import difflib
import os
import random
import re
import shutil
import subprocess
import sys
from collections import Counter
from functools import cache
from typing import NamedTuple

import pytest
from rewrites import KINDS, rewritten
from support import SAMPLES

import auditor

NAMES = sorted(each.parent.name for each in SAMPLES.glob("*/pyproject.toml"))
RUNNABLE = ["repaired-client", "stale-client", "tautology", "tautology-pinned"]
SEEDS = range(int(os.environ.get("SPEC_AUDITOR_REWRITE_SEEDS", "1")))
MIXED_SEEDS = range(3 * len(SEEDS))


@cache
def sources(sample):
    """As a rewrite lays them out, so that a diff shows the rewrite alone."""
    root = SAMPLES / sample
    files = {
        path.relative_to(root).as_posix(): path.read_text(encoding="utf-8")
        for path in root.rglob("*.py")
    }
    return rewritten(files, [], seed=0)


class Variant(NamedTuple):
    sample: str
    kinds: tuple = ()
    seed: int = 0

    def __str__(self):
        return f"{self.sample}-{'+'.join(kind.__name__ for kind in self.kinds)}-{self.seed}"


@cache
def files_of(variant):
    return rewritten(sources(variant.sample), variant.kinds, variant.seed)


def is_changed(variant):
    return files_of(variant) != sources(variant.sample)


def shuffled(sample, kinds, seed):
    return tuple(random.Random(f"{sample} {seed}").sample(kinds, len(kinds)))


def variants_of(sample):
    """Each kind alone, and three at a time, wherever that changes something."""
    fitting = [kind for kind in KINDS if is_changed(Variant(sample, (kind,)))]
    alone = [Variant(sample, (kind,), seed) for kind in fitting for seed in SEEDS]
    together = [Variant(sample, shuffled(sample, fitting, seed)[:3], seed) for seed in MIXED_SEEDS]
    return list(filter(is_changed, alone + together))


VARIANTS = {sample: variants_of(sample) for sample in NAMES}


def diff(variant):
    return "".join(
        line
        for path, text in sorted(files_of(variant).items())
        for line in difflib.unified_diff(
            sources(variant.sample).get(path, "").splitlines(keepends=True),
            text.splitlines(keepends=True),
            f"{variant.sample}/{path}",
            f"rewritten/{path}",
        )
    )


def write(variant, folder):
    shutil.copytree(SAMPLES / variant.sample, folder, ignore=shutil.ignore_patterns("__pycache__"))
    for path, text in files_of(variant).items() if variant.kinds else ():
        compile(text, path, "exec")
        (folder / path).write_text(text, encoding="utf-8")


def tally(findings):
    return Counter((each.check, each.rule, str(each.severity)) for each in findings)


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    """The errors and warnings of a variant.

    A sample and its variants are the projects of one run, since starting a parser process costs
    more than auditing a sample.
    """

    @cache
    def audited(sample):
        root = tmp_path_factory.mktemp("variants")
        folders = {str(at): each for at, each in enumerate([Variant(sample), *VARIANTS[sample]])}
        for folder, variant in folders.items():
            write(variant, root / folder)
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(root)
            findings = auditor.audit(list(folders)).findings
        found = {variant: [] for variant in folders.values()}
        for each in findings:
            if each.severity > auditor.Severity.NOTE:
                found[folders[each.place.path.partition("/")[0]]].append(each)
        return found

    return lambda variant: audited(variant.sample)[variant]


@pytest.mark.parametrize("variant", [each for name in NAMES for each in VARIANTS[name]], ids=str)
def test_a_rewrite_keeps_the_findings(faults, variant):
    before, after = tally(faults(Variant(variant.sample))), tally(faults(variant))
    if before != after:
        lines = [
            *(f"lost {count} of {key}" for key, count in (before - after).items()),
            *(f"gained {count} of {key}" for key, count in (after - before).items()),
            *(f"now {each.place.path}:{each.place.line} {each.check}" for each in faults(variant)),
            diff(variant),
        ]
        pytest.fail("\n".join(lines), pytrace=False)


@pytest.mark.parametrize("sample", NAMES)
def test_a_sample_has_findings_to_lose_where_it_marks_some(faults, sample):
    texts = (path.read_text(encoding="utf-8") for path in (SAMPLES / sample).rglob("*.py"))
    is_marked = any(re.search(r"# expect: [a-z-]+$", text, re.MULTILINE) for text in texts)
    assert bool(faults(Variant(sample))) == is_marked


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_changes_some_sample(kind):
    assert any(is_changed(Variant(sample, (kind,))) for sample in NAMES)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("sample", RUNNABLE)
def test_a_sample_still_passes_all_its_own_tests(tmp_path, sample, seed):
    variant = Variant(sample, shuffled(sample, KINDS, seed), seed)
    write(variant, tmp_path / "project")
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"],
        cwd=tmp_path / "project",
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""},
        capture_output=True,
        text=True,
    )
    count = sum(text.count("def test_") for text in sources(sample).values())
    report = run.stdout + diff(variant)
    assert run.returncode == 0, report
    assert f"{count} passed" in run.stdout, report
