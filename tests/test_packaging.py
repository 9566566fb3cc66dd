"""An installed copy must carry its rules and run outside the checkout."""

import os
import subprocess
import sys
import zipfile

import pytest
from support import COMMAND, STALE, commit_all, copy_checkout


@pytest.fixture(scope="module")
def distributions(tmp_path_factory):
    checkout = copy_checkout(tmp_path_factory.mktemp("build") / "checkout")
    commit_all(checkout)
    subprocess.run([sys.executable, "-m", "build", "--no-isolation"], cwd=checkout, check=True)
    return {
        "wheel": next(checkout.glob("dist/*.whl")),
        "sdist": next(checkout.glob("dist/*.tar.gz")),
        "git": f"git+{checkout.as_uri()}",
    }


def test_the_wheel_has_the_rules_that_a_revision_extends(distributions):
    with zipfile.ZipFile(distributions["wheel"]) as wheel:
        assert "auditor/rules/mcp/2026-07-28/guidance.toml" in wheel.namelist()


@pytest.mark.parametrize("kind", ["wheel", "sdist", "git"])
def test_an_installed_copy_audits(distributions, kind, project, tmp_path):
    site = tmp_path / "site"
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--target", site]
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *options, distributions[kind]], check=True
    )
    sources = {path.relative_to(site).as_posix() for path in site.rglob("*")}
    assert {"auditor/rules/mcp/2026-07-28.toml", "auditor/py.typed"} <= sources
    project.write({"client.py": STALE})
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run([*COMMAND, "check"], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert "-32022" in done.stdout
