"""A rewrite that keeps a script sample's behaviour keeps its errors and warnings.

For a longer search, set SPEC_AUDITOR_REWRITE_SEEDS to more than 1.
"""

import difflib
import os
import random
import shutil
from collections import Counter

import pytest
from npm_support import script_samples
from script_rewrites import KINDS, rewritten
from support import SAMPLES

import auditor

SOURCES = script_samples()
SEEDS = range(int(os.environ.get("SPEC_AUDITOR_REWRITE_SEEDS", "1")))
ORIGINAL = "original"


def variants_of(sample):
    """Each kind alone, and three at a time, wherever that changes something."""
    for seed in SEEDS:
        mixed = (random.Random(f"{sample} {seed} {n}").sample(KINDS, 3) for n in range(3))
        for kinds in (*([kind] for kind in KINDS), *mixed):
            name = "+".join(kind.__name__ for kind in kinds) + f"-{seed}"
            if (files := rewritten(SOURCES[sample], kinds, name)) != SOURCES[sample]:
                yield (sample, name), files


VARIANTS = dict(each for sample in SOURCES for each in variants_of(sample))


@pytest.fixture(scope="module")
def tallies(tmp_path_factory):
    root = tmp_path_factory.mktemp("rewritten")
    projects = VARIANTS | {(sample, ORIGINAL): {} for sample in SOURCES}
    for (sample, name), files in projects.items():
        shutil.copytree(SAMPLES / sample, root / sample / name)
        for path, text in files.items():
            (root / sample / name / path).write_text(text, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        findings = auditor.audit(list(map("/".join, projects))).findings
    found = {each: Counter() for each in projects}
    for each in findings:
        if each.severity > auditor.Severity.NOTE:
            sample, name, _ = each.place.path.split("/", 2)
            found[sample, name][each.check, each.rule, str(each.severity)] += 1
    return found


@pytest.mark.parametrize(("sample", "name"), VARIANTS)
def test_a_rewrite_keeps_the_findings(tallies, sample, name):
    before, after = tallies[sample, ORIGINAL], tallies[sample, name]
    if before != after:
        diffs = (
            difflib.unified_diff(SOURCES[sample].get(path, "").split("\n"), text.split("\n"), n=0)
            for path, text in VARIANTS[sample, name].items()
        )
        changes = (f"lost {[*(before - after)]}", f"gained {[*(after - before)]}")
        pytest.fail("\n".join((*changes, *(line for d in diffs for line in d))), pytrace=False)


def test_there_are_findings_to_lose(tallies):
    assert sum(bool(tallies[sample, ORIGINAL]) for sample in SOURCES) >= 3


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_changes_some_sample(kind):
    assert any(name == f"{kind.__name__}-0" for _, name in VARIANTS)
