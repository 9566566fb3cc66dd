#!/usr/bin/env python3
"""Measure `spec-auditor check` in CPU time and memory, beside mcp-migrate in the same run.

Needs `pip install pypi-simple mcp-migrate==0.21.0`, a Unix system, and a clone of the
TypeScript SDK where `score.py` looks for it. Prints Markdown tables.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil
from pathlib import Path
from statistics import median

from score import TREES, Case, read_corpus, tree_of

HERE = Path(__file__).parent
AUDIT = ["spec-auditor", "check", "."]
READ_ALL = "import pathlib; [p.read_bytes() for p in pathlib.Path().rglob('*.py')]"
EDITED = {
    "agent-security-harness-4.13.0": "protocol_tests/mcp_harness.py",
    "fastmcp-4.1.6": "fastmcp_slim/fastmcp/server/middleware/error_handling.py",
    "mcp-2.3.0": "src/mcp/client/session.py",
}
WORKSPACE = Case("ts-sdk-2.0", "github:modelcontextprotocol/typescript-sdk@3924de99df83", "dual")
WORKSPACE_EDITED = "packages/client/src/client/versionNegotiation.ts"
INSTALLED = (
    *("fastmcp", "a2a-sdk", "openai-agents", "langchain", "notebook", "pandas", "boto3"),
    *("sphinx", "celery", "django", "flask"),
)
LARGEST = "mcp-contextforge-gateway-1.1.0"
UNRELATED = Case("django-5.2", "pypi:django==5.2:wheel", "other")
USUAL_COPIES = 4


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


class Bench:
    def __init__(self, scratch: Path, runs: int) -> None:
        self._cache = scratch / "cache"
        self._runs = runs
        self._environment = os.environ | {"SPEC_AUDITOR_CACHE_DIR": str(self._cache)}
        self._environment.pop("PYTHONDONTWRITEBYTECODE", None)

    def cost(
        self, command: Sequence[str], tree: Path, prepare: Callable[[], object] = tuple
    ) -> Cost:
        """The median CPU time of a process with its children, and the largest of their peaks."""
        costs = []
        for _ in range(self._runs):
            prepare()
            process = subprocess.Popen(
                command, cwd=tree, env=self._environment, stdout=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode not in (0, 1):
                sys.exit(f"{command[0]} exited with {process.returncode} in {tree}")
            per_megabyte = 1e6 if sys.platform == "darwin" else 1e6 / 1024
            costs.append(Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_megabyte))
        return Cost(median(each.seconds for each in costs), max(each.megabytes for each in costs))

    def cold(self, tree: Path) -> Cost:
        return self.cost(AUDIT, tree, lambda: shutil.rmtree(self._cache, ignore_errors=True))

    def commit(self, tree: Path, edited: str) -> Cost:
        path = tree / edited
        return self.cost(AUDIT, tree, lambda: path.write_bytes(path.read_bytes() + b"\n"))


def grown(folder: Path, copies: int, *, are_projects: bool) -> Path:
    """Many copies of all the samples, as one project or as many. No two Python files are alike."""
    manifests = shutil.ignore_patterns(*[] if are_projects else ["pyproject.toml", "package.json"])
    for copy in range(copies):
        shutil.copytree(HERE.parent / "samples", folder / f"part{copy}", ignore=manifests)
    for path in folder.rglob("*.py"):
        path.write_text(f"{path.read_text()}# {path.relative_to(folder)}\n")
    (folder / "pyproject.toml").touch()
    return folder


def environment() -> Path:
    """Some well-known packages, with all that they need. Only wheels, so nothing is run."""
    folder = TREES / "environment" / "site-packages"
    if not folder.exists():
        install = [sys.executable, "-m", "pip", "install", "-q", "--only-binary=:all:"]
        subprocess.run([*install, "--no-compile", "--target", folder, *INSTALLED], check=True)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", default="mcp-migrate", help="the peer's command")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    cases = {case.name: case for case in read_corpus(HERE)[0]}
    compared = {tree_of(cases[name]): edited for name, edited in EDITED.items()}
    compared[tree_of(WORKSPACE)] = WORKSPACE_EDITED
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        bench = Bench(scratch, options.runs)
        print("| Tree | mcp-migrate | Cold | A commit |\n|---|---|---|---|")
        for original, edited in compared.items():
            tree = shutil.copytree(original, scratch / original.name, symlinks=True)
            peer = bench.cost(
                [options.peer, "check", ".", "--include-tests", "--json"], tree
            ).seconds
            ours = (each.seconds for each in (bench.cold(tree), bench.commit(tree, edited)))
            cells = " | ".join(f"{each:.2f} s ({peer / each:.1f}x)" for each in ours)
            print(f"| {tree.name} | {peer:.2f} s | {cells} |", flush=True)
        unrelated = tree_of(UNRELATED)
        rows = {
            "`--help`": bench.cost(["spec-auditor", "--help"], scratch),
            f"{LARGEST}, cold": bench.cold(tree_of(cases[LARGEST])),
            f"{UNRELATED.name}, cold": bench.cold(unrelated),
            f"{UNRELATED.name}, only reading its Python files": bench.cost(
                [sys.executable, "-c", READ_ALL], unrelated
            ),
        }
        packages = len(list(environment().glob("*.dist-info")))
        rows[f"{packages} installed packages, cold"] = bench.cold(environment())
        for are_projects, copies in product((False, True), (USUAL_COPIES, 10 * USUAL_COPIES)):
            tree = grown(
                scratch / f"grown{copies}{are_projects}", copies, are_projects=are_projects
            )
            counted = f"{len(list(tree.rglob('*.py'))):,} sample files"
            rows[f"{counted} in {'many projects' if are_projects else 'one'}, cold"] = bench.cold(
                tree
            )
        print("\n| Run | CPU time | Largest process |\n|---|---|---|")
        for title, cost in rows.items():
            # A child's peak starts from that of the process that started it.
            bound = "under " * (cost.megabytes <= rows["`--help`"].megabytes + 1)
            print(f"| {title} | {cost.seconds:.2f} s | {bound}{ceil(cost.megabytes)} MB |")


if __name__ == "__main__":
    main()
