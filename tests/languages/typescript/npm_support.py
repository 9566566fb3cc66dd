"""Packages to audit, and Node to run them with.

SPEC_AUDITOR_SDK_DIR has an `npm install --prefix` of the SDK's releases, named like
`typescript-2.0.0`, and of the test runners, as `typescript-runners`. `.ci/run` makes them.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import SAMPLES

OLD, SERVER, CLIENT = (f"@modelcontextprotocol/{each}" for each in ("sdk", "server", "client"))
STALE_SCRIPT = "export function isUnsupportedVersion(error) {\n  return error.code === -32004;\n}\n"


def as_package(project, files, **manifest):
    (project.root / "pyproject.toml").unlink(missing_ok=True)
    return project.write({"package.json": json.dumps({"name": "app"} | manifest, indent=2)} | files)


def script_samples():
    """The scripts of each sample that has some, by their paths."""
    return {
        root.name: {
            path.relative_to(root).as_posix(): path.read_text(encoding="utf-8")
            for path in sorted(root.rglob("*.[jt]s"))
        }
        for root in sorted(each.parent for each in SAMPLES.glob("*/package.json"))
    }


def node(folder, *arguments):
    if not (program := shutil.which("node")):
        pytest.skip("Node is not installed")
    return subprocess.run(
        [program, *map(str, arguments)],
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=False,
    )


def link_packages(folder, release):
    named = os.environ.get("SPEC_AUDITOR_SDK_DIR")
    installed = Path(named or "", f"typescript-{release}", "node_modules").resolve()
    if not named or not installed.is_dir():
        pytest.skip(f"SPEC_AUDITOR_SDK_DIR has no typescript-{release}")
    (folder / "node_modules").symlink_to(installed, target_is_directory=True)
