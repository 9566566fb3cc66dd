"""A project's findings are kept for the next run, and are never stale."""

import json
import shutil
import sys
from dataclasses import astuple, fields

import pytest
from support import SAMPLES, STALE, copy_sample

import auditor
from auditor.auditing import digests
from auditor.auditing.job import Job
from auditor.auditing.pipeline import opened
from auditor.base.errors import UnreadableError
from auditor.base.finding import Citation, Edit, Finding, Identity, Place, Severity
from auditor.workspace.discovery import folders
from auditor.workspace.discovery.files import FileSet
from auditor.workspace.parsing.cache import Cache
from auditor.workspace.parsing.trees import Engine
from auditor.workspace.parsing.workers import Pool
from auditor.workspace.settings import Settings

SETTINGS = "spec-auditor.toml"
USER = "from acme import CODE\ndef is_unsupported_version(e):\n    return e.code == CODE\n"
WIRE = 'VERSION = "2026-07-28"\nCODE = -32004\n'
OLD_IMPORT = "from mcp.server.fastmcp import FastMCP\n"
DRAFT_LOCK = (
    '[[package]]\nname = "app"\nversion = "1"\n[[package]]\nname = "mcp"\nversion = "2.0.0a1"\n'
)
CARD = '{"name": "echo", "supportedInterfaces": [{"url": "u", "protocolBinding": "JSONRPC"}]}'
SCRIPT_USER = """
import { CODE } from "@/wire";
export const isUnsupportedVersion = (error) => error.code === CODE;
"""
SCRIPT_WIRE = 'export const VERSION = "2026-07-28";\nexport const CODE = -32004;\n'
ALIASES = '{"compilerOptions": {"paths": {"@/*": ["./old/*"]}}}'


def manifest(name, *needs):
    return f'[project]\nname = "{name}"\ndependencies = {json.dumps(needs)}\n'


PAIR = {
    "lib/pyproject.toml": manifest("acme"),
    "lib/acme/__init__.py": WIRE,
    "app/pyproject.toml": manifest("app"),
    "app/client.py": USER,
}
LOCKED = {
    "app/pyproject.toml": manifest("app", "mcp>=2.0.0a1"),
    "app/a.py": "import mcp",
    "uv.lock": DRAFT_LOCK,
}
PACKAGE = '{"dependencies": {"@modelcontextprotocol/client": "^2"}}'
ALIASED = {"package.json": PACKAGE, "a.ts": SCRIPT_USER, "old/wire.ts": SCRIPT_WIRE}

# The files, and then the one edit. No file comes or goes, since that alone would be noticed.
EDITS = {
    "a source": ({"a.py": STALE}, "a.py", "32004", "32022"),
    "a borrowed source": (PAIR, "lib/acme/__init__.py", "32004", "32022"),
    "an agent card": ({"card.json": CARD, "a.py": ""}, "card.json", "{", "\n{"),
    "the manifest": ({"a.py": "import mcp"}, "pyproject.toml", ">=2", "<2"),
    "an included list": (
        {
            "app/requirements.txt": "-r ../shared.txt",
            "app/a.py": "import mcp",
            "shared.txt": "mcp>=2",
        },
        *("shared.txt", ">=2", "<2"),
    ),
    "the lock": (
        {"pyproject.toml": manifest("app", "mcp>=2.0.0a1"), "a.py": "", "uv.lock": DRAFT_LOCK},
        *("uv.lock", "2.0.0a1", "2.1.0"),
    ),
    "the workspace's lock": (LOCKED, "uv.lock", "2.0.0a1", "2.1.0"),
    "a neighbour's manifest": (
        {
            "lib/pyproject.toml": manifest("acme", "mcp>=1.9"),
            "lib/acme/__init__.py": "",
            "app/pyproject.toml": manifest("app", "acme"),
            "app/a.py": f"import acme\n{OLD_IMPORT}",
        },
        *("lib/pyproject.toml", ">=1.9", ">=1.9,<2"),
    ),
    "a tsconfig": (ALIASED | {"tsconfig.json": ALIASES}, "tsconfig.json", "old", "new"),
    "what a tsconfig extends": (
        ALIASED | {"tsconfig.json": '{"extends": "./base"}', "base.json": ALIASES},
        *("base.json", "old", "new"),
    ),
    "a catalog": (
        {
            "pnpm-workspace.yaml": 'catalog:\n  "@modelcontextprotocol/sdk": ^1.20.0\n',
            "app/package.json": '{"dependencies": {"@modelcontextprotocol/sdk": "catalog:"}}',
            "app/a.ts": "",
        },
        *("pnpm-workspace.yaml", "1.20", "1.21"),
    ),
    "the settings": ({"a.py": STALE, SETTINGS: "#"}, SETTINGS, "#", 'revision = "2025-11-25"'),
    "a user's rules": (
        {"a.py": STALE, SETTINGS: 'rules = "own.toml"', "own.toml": 'extends = "2026-07-28"'},
        *("own.toml", "2026-07-28", "2025-11-25"),
    ),
    "what a neighbour excludes": (
        LOCKED | {SETTINGS: "#", f"app/{SETTINGS}": ""},
        *(SETTINGS, "#", 'exclude = ["uv.lock"]'),
    ),
    "what a neighbour's script requires": (
        {
            "top/pyproject.toml": "",
            "top/run.py": "# /// script\n# dependencies = []\n# ///\n",
            "top/app/pyproject.toml": "",
            "top/app/a.py": OLD_IMPORT,
        },
        *("top/run.py", "[]", '["rich"]'),
    ),
}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPEC_AUDITOR_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def workspace(project):
    return project.write({"pyproject.toml": f"{project.read('pyproject.toml')}[tool.uv.workspace]"})


@pytest.fixture
def analysed(monkeypatch):
    """Gives the projects that were analysed since it was last asked."""
    labels, plain = [], Job._fresh_digest

    def fresh_digest(job):
        labels.append(job.project.label)
        return plain(job)

    def take():
        taken, labels[:] = sorted(labels), []
        return taken

    monkeypatch.setattr(Job, "_fresh_digest", fresh_digest)
    return take


def audited(*paths, **options):
    """With the private fields, which `==` passes over."""
    return astuple(auditor.audit(paths or ".", **options))


def warm(*paths, **options):
    result = audited(*paths, **options)
    assert result == audited(*paths, cache=False, **options)
    return result


def edit(project, path, old, new):
    assert old in project.read(path)
    project.write({path: project.read(path).replace(old, new)})


@pytest.mark.parametrize(("files", "path", "old", "new"), EDITS.values(), ids=EDITS)
def test_an_edit_takes_effect(workspace, files, path, old, new):
    before = audited(workspace.write(files).root)
    edit(workspace, path, old, new)
    assert warm() != before


@pytest.mark.parametrize(
    "flags",
    [
        {"revision": "2025-11-25"},
        {"protocol": "a2a"},
        {"select": "wrong-lane"},
        {"ignore": "stale-error-code"},
    ],
    ids=str,
)
def test_a_flag_takes_effect(project, flags):
    before = audited(project.write({"a.py": STALE}).root)
    assert warm(**flags) != before


def test_the_named_path_decides_what_a_flag_excludes(workspace):
    workspace.write(LOCKED | {"app/uv.lock": DRAFT_LOCK, "uv.lock": ""})
    assert "app/uv.lock" in str(warm(exclude="/uv.lock"))
    assert "uv.lock" not in str(warm("app", exclude="/uv.lock"))


def test_a_neighbours_protocols_decide_what_is_an_sdk(workspace, analysed):
    only_mcp = 'protocol = "mcp"'
    workspace.write({"pyproject.toml": "[tool.uv.workspace]", SETTINGS: only_mcp})
    workspace.write({"lib/pyproject.toml": "", "lib/a2a/__init__.py": WIRE})
    workspace.write({"app/pyproject.toml": "", "app/c.py": "import a2a\nimport lib.a2a"})
    for settings in (only_mcp, ""):
        audited(workspace.write({f"lib/{SETTINGS}": settings}).root)
        assert "app" in analysed()


def test_a_file_that_was_missed_takes_effect_when_it_comes(workspace):
    workspace.write({"app/requirements.txt": "mcp\n-r ../go/pins.txt", "app/a.py": "import mcp"})
    before = audited(workspace.configure('exclude = ["go/"]').root)
    assert warm(workspace.write({"go/pins.txt": "mcp<2"}).root) != before


def test_a_link_may_be_pointed_elsewhere(project):
    project.write({"pyproject.toml": "", "a.py": "import mcp", "a.txt": "mcp<2", "b.txt": "mcp>=2"})
    link = project.root / "requirements.txt"
    link.symlink_to("a.txt")
    before = audited()
    link.unlink()
    link.symlink_to("b.txt")
    assert warm() != before


def test_other_code_of_ours_analyses_again(project, analysed, monkeypatch):
    project.write({"a.py": STALE}).found()
    monkeypatch.setattr(digests, "_CODE", b"other")
    project.found()
    assert analysed() == ["", ""]


def test_other_shipped_rules_analyse_again(project, analysed, monkeypatch, tmp_path):
    rules = shutil.copytree(digests.SHIPPED_FOLDER, tmp_path / "rules")
    monkeypatch.setattr(digests, "SHIPPED_FOLDER", rules)
    project.write({"a.py": STALE}).found()
    (rules / "sdks/npm/client-2.toml").write_text("")
    project.found()
    assert analysed() == ["", ""]


def test_another_python_analyses_again(project, analysed, monkeypatch):
    project.write({"a.py": STALE}).found()
    monkeypatch.setattr(sys, "version", f"{sys.version} patched")
    project.found()
    assert analysed() == ["", ""]


def test_another_release_of_a_parser_finds_nothing_cached(monkeypatch, tmp_path):
    (installed := tmp_path / "site/libcst-1.10.0.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(installed.parent)
    Cache().put(b"key", b"tree")
    assert Cache().get(b"key") == b"tree"
    installed.rename(installed.with_name("libcst-1.11.0.dist-info"))
    assert Cache().get(b"key") is None


def test_a_manifest_that_is_saved_during_a_run_takes_effect_in_the_next(project, monkeypatch):
    def fresh_digest(job, plain=Job._fresh_digest):
        edit(project, "pyproject.toml", ">=2", "<2")
        return plain(job)

    with monkeypatch.context() as patch:
        patch.setattr(Job, "_fresh_digest", fresh_digest)
        before = audited(project.write({"a.py": "import mcp"}).root)
    assert warm() != before


def test_a_file_that_changed_between_two_readings_vouches_for_nothing():
    versions = iter([b"old", b"new"])
    torn = FileSet(None, "", readers={"package.json": lambda: next(versions)})
    assert [torn.read("package.json"), torn.read("package.json")] == [b"old", b"new"]
    digests.Digests(Cache(), torn, b"").put(b"", digests.Digest([], [], [], True))
    settled = (FileSet(None, "", readers={"package.json": t.encode}) for t in ("old", "new"))
    for files in (torn, *settled):
        assert digests.Digests(Cache(), files, b"").get(b"") is None


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": STALE},
        {"a.py": 'CARD = {"name": "a2a", "preferredTransport": "JSONRPC"}'},
        {SETTINGS: 'protocol = "a2a"', "card.json": CARD, "a.py": "x = '# spec-auditor: ignore'"},
    ],
    ids=["code", "a protocol that then seems idle", "comments"],
)
def test_a_parser_that_failed_once_is_asked_again(project, monkeypatch, files):
    def lower(pool, sources, plain=Pool.lower):
        for source, tree in zip(sources, plain(pool, sources), strict=True):
            yield UnreadableError("it took too long") if source.is_code else tree

    with monkeypatch.context() as patch:
        patch.setattr(Pool, "lower", lower)
        before = audited(project.write(files).root)
    assert warm() != before


def test_a_lock_that_a_member_opened_lends_the_workspace_no_sign(workspace):
    workspace.write(LOCKED | {"pyproject.toml": "[tool.uv.workspace]", "b.py": "", "c.py": ""})
    views = []
    for cache in (True, True, False):
        with opened([workspace.root], Settings(), Engine(cache=cache)) as [survey]:
            survey.run()
            views.append(survey.jobs[0].modules.is_spoken)
    assert views == [False] * 3


@pytest.mark.parametrize("was_empty", [False, True])
def test_a_lock_that_cannot_be_read_is_reported_whichever_job_opens_it(
    workspace, monkeypatch, was_empty
):
    def read(name, plain=folders._read):
        return folders._refuse("it is locked") if name.endswith("uv.lock") else plain(name)

    workspace.write(LOCKED | {"uv.lock": "", "b.py": "", "c.py": ""})
    if was_empty:
        audited()
    monkeypatch.setattr(folders, "_read", read)
    assert warm() == warm()
    assert "uv.lock:1 unreadable-file" in workspace.found()


def test_an_untouched_project_is_not_analysed_again(workspace, analysed):
    workspace.write(PAIR | {"other/pyproject.toml": "", "other/a.py": STALE})
    workspace.write({f"{name}/package.json": "{}" for name in "xy"} | {"x/a.js": "", "y/a.js": ""})
    audited()
    analysed()
    for path, expected in {
        "other/a.py": ["other"],
        "app/client.py": ["app"],
        "lib/acme/__init__.py": ["app", "lib"],
        "x/a.js": ["x"],
    }.items():
        audited(workspace.write({path: workspace.read(path) + "a = 1\n"}).root)
        assert analysed() == expected


@pytest.mark.parametrize("sample", ["fixable", "old-sdk", "a2a-half-moved", "typescript-client"])
def test_a_kept_result_is_the_fresh_one(sample, analysed):
    cold = audited(SAMPLES / sample)
    assert analysed()
    assert audited(SAMPLES / sample) == cold
    assert not analysed()


def test_every_field_of_a_finding_is_kept():
    place = Place(path="a", line=1, column=2, end_line=3, end_column=4, message="m", excerpt="é")
    texts = ("check", "rule", "message", "advice", "fingerprint", "project", "protocol", "_cap")
    finding = Finding(
        **{each: each for each in texts},
        **dict.fromkeys(("_is_repeated", "_is_aside", "_is_undecided"), True),
        severity=Severity.ERROR,
        place=place,
        related=(place,),
        cite=Citation(item="i", title="t", url="u"),
        _identity=Identity("r", ("o",), "s", 1),
        _uses=(place,),
        _edits=(Edit("a", 1, 2, "t"),),
        _together=2,
    )
    assert all(getattr(finding, each.name) != each.default for each in fields(Finding))
    store = digests.Digests(Cache(), FileSet(None, ""), b"")
    store.put(b"", digests.Digest([finding], [], [], True))
    [kept] = store.get(b"").found
    assert astuple(kept) == astuple(finding)
    assert kept.severity is Severity.ERROR


def test_an_entry_of_another_shape_costs_only_time():
    Cache().put(b"key", b"\x01")
    assert digests.Digests(Cache(), FileSet(None, ""), b"").get(b"key") is None


def test_fixes_are_the_same_cold_and_warm(project, analysed):
    cold = copy_sample("fixable", project).run("check", "--diff", "--no-cache").output
    assert "+++" in cold
    assert project.run("check", "--diff").output == cold
    analysed()
    assert project.run("check", "--diff").output == cold
    project.run("check", "--fix")
    assert not analysed()
    fixed = warm()
    copy_sample("fixable", project).run("check", "--fix", "--no-cache")
    assert audited(cache=False) == fixed


def test_a_fix_to_a_manifest_is_kept_like_any_other(project, analysed):
    project.write({"setup.py": USER.replace("from acme import CODE", f"import setuptools\n{WIRE}")})
    project.run("check", "--fix")
    assert "-32022" in project.read("setup.py")
    analysed()
    audited()
    assert not analysed()


def test_a_baseline_is_the_same_cold_and_warm(project, analysed, tmp_path):
    file, texts = tmp_path / "baseline.json", []
    copy_sample("stale-client", project)
    for flags in (["--no-cache"], [], []):
        analysed()
        file.write_text("")
        project.run("check", "--write-baseline", file, *flags)
        texts.append(file.read_text())
    assert not analysed()
    assert texts == texts[:1] * 3
    assert project.run("check", "--baseline", file).exit_code == 0
    file.write_text('{"format": 1, "findings": []}')
    assert project.run("check", "--baseline", file).exit_code == 1


def test_a_report_rests_on_one_fresh_analysis(project, analysed):
    project.write({"a.py": STALE})
    for _ in range(2):
        project.run("report", "--output", "report.md")
    assert analysed() == ["", ""]
