import json
from textwrap import dedent

import pytest
from click.testing import CliRunner

import auditor
from auditor.cli import main

pytest.register_assert_rewrite("support")

MANIFEST = '[project]\nname = "app"\nversion = "1"\ndependencies = ["mcp>=2"]\n'


class Project:
    """A project in a scratch folder, which is also the working directory."""

    def __init__(self, root):
        self.root = root
        self.write({"pyproject.toml": MANIFEST})

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            is_bytes = isinstance(content, bytes)
            path.write_bytes(content if is_bytes else dedent(content).lstrip("\n").encode())
        return self

    def configure(self, settings):
        return self.write({"pyproject.toml": f"{MANIFEST}[tool.spec-auditor]\n{settings}\n"})

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def findings(self, *checks, **options):
        return list(auditor.audit(self.root, select=checks, **options).findings)

    def found(self, *checks, **options):
        """Each error and warning, as "path:line check"."""
        return [
            f"{each.place.path}:{each.place.line} {each.check}"
            for each in self.findings(*checks, **options)
            if each.severity > auditor.Severity.NOTE
        ]

    def run(self, *arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    def json(self, *arguments):
        return json.loads(self.run("check", "--format", "json", *arguments).stdout)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPEC_AUDITOR_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def project(tmp_path, monkeypatch):
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    return Project(root)
