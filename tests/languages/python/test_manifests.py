"""Which releases a project admits, from each kind of manifest and lock."""

import json
import shutil

import pytest

from auditor.auditing.pipeline import opened
from auditor.workspace.parsing.trees import Engine
from auditor.workspace.settings import Settings

cases = pytest.mark.parametrize

RELEASES = {"mcp": ["1.2", "1.9", "2.0", "2.3"], "fastmcp": ["2.9", "3.1", "4.0"]}
OLD, NEW, ALL = "1.2 1.9", "2.0 2.3", "1.2 1.9 2.0 2.3"
TEST = "tests/test_app.py"
TOML, TXT = "pyproject.toml", "requirements.txt"
BUILD = '[build-system]\nrequires = ["hatchling"]\n'
EXTRAS = "[project.optional-dependencies]\n"
GROUPS = "[dependency-groups]\n"
POETRY = "[tool.poetry.dependencies]\n"
CLAUSES = ",".join(f"!={each}" for each in range(5000))


def pyproject(*requirements, rest=""):
    return {TOML: f'[project]\nname = "app"\ndependencies = {json.dumps(requirements)}\n{rest}'}


def lock(*versions, name="mcp", key="package"):
    return "".join(f'[[{key}]]\nname = "{name}"\nversion = "{each}"\n' for each in versions)


def script(*lines):
    return "".join(f"# {each}\n" for each in ("/// script", *lines, "///"))


@pytest.fixture
def project(project):
    return project.write({TOML: "", "app.py": "", TEST: ""})


def admitted(project, sdk="mcp", path="app.py"):
    with opened([project.root], Settings(), Engine(cache=False)) as [survey]:
        job = [each for each in survey.jobs if path.startswith(each.project.folder)][-1]
        return job.inquiries[0].facts.releases.admitted(
            sdk, path.removeprefix(f"{job.project.folder}/")
        )


def admits(project, sdk="mcp", path="app.py"):
    found = admitted(project, sdk, path)
    return found and " ".join(each for each in RELEASES[sdk] if each in found.versions)


def held(project, path="app.py"):
    found = admitted(project, path=path).lock
    return found and found.text


# Each admits 1.9 alone, and says so on its last line that holds "1.9".
FORMS = [
    (TOML, '[project]\nkeywords = ["mcp"]\ndependencies = [\n  "mcp>=1.9,<2",\n]\n'),
    (TOML, '[project]\ndependencies = [\n  # it\'s "mcp~=1.9"\n  "mcp~=1.9",\n]\n'),
    (TOML, 'project.dependencies = [\n" MCP [cli] (>=1.9, <2) ; os_name != \\"nt\\""]\n'),
    (TOML, f'{EXTRAS}mcp = [\n"mcp~=1.9"]\n'),
    (TOML, f'{GROUPS}mcp = []\ndev = [{{include-group = "mcp"}},\n"mcp~=1.9"]\n'),
    (TOML, '[tool.uv]\ndev-dependencies = ["mcp~=1.9"]\n'),
    (TOML, '[tool.pdm.dev-dependencies]\ntest = ["-e file:///lib", "mcp~=1.9"]\n'),
    (TOML, f'[tool.poetry.scripts]\nmcp = "app:main"\n{POETRY}python = "^3.10"\nmcp = "^1.9"\n'),
    (TOML, f'{POETRY}"MCP" = {{version = "~1.9", extras = ["cli"]}}\n'),
    (TOML, f'{POETRY}mcp = "1.9.*"\n'),
    (TOML, f'{POETRY}mcp = "1.9.0 || 1.10"\n'),
    (TOML, '[tool.poetry.group.mcp.dependencies]\nmcp = ">=1.9 <2"\n'),
    ("setup.cfg", "[options]\ninstall_requires =\n  # mcp~=1.9\n  mcp~=1.9  # why\n"),
    ("setup.cfg", "[options]\ninstall_requires = httpx; mcp~=1.9\n"),
    ("setup.cfg", "[options.extras_require]\nserver =\n  mcp~=1.9\n"),
    ("setup.py", 'A = ["httpx"]\nB: list = ["mcp~=1.9"]\nsetup(install_requires=A + [*B])\n'),
    ("setup.py", 'setup(install_requires="""\n  httpx\n  mcp~=1.9  # why\n""")\n'),
    ("setup.py", 'setup(extras_require=dict(server=["mcp~=1.9"]))\n'),
    ("setup.py", 'A = {"extras_require": {":os_name==\'nt\'": ["mcp~=1.9"]}}\nsetup(**A)\n'),
    ("app.py", script("dependencies = [", '  # "mcp~=1.9",', '  "mcp~=1.9",', "]")),
    ("PKG-INFO", "Name: app\nRequires-Dist: mcp (~=1.9)\n\nA description.\n"),
    ("app-1.dist-info/METADATA", "Name: app\nRequires-Dist: mcp~=1.9;\n  extra == 'server'\n"),
    (TXT, "--index-url https://example.org\n-e .\n./lib\n\n\t MCP [cli] ~= 1.9 # why\n"),
    (TXT, "a==1 \\\n  --hash=sha256:0\n  # via mcp\nmcp==1.9.0 \\\n  --hash=sha256:1\n"),
    (TXT, "# C:\\\nmcp>=1.9, \\\n  <2 ; python_version >= '3.10'"),
    ("requirements/base.in", "mcp~=1.9\n"),
    ("requirements-lock.txt", "mcp==1.9.0\n"),
]
SAVED = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "trailing-spaces": lambda text: text.replace("\n", "  \n").encode(),
}


@cases("save", SAVED.values(), ids=SAVED)
@cases(("name", "text"), FORMS)
def test_each_form(project, name, text, save):
    assert admits(project.write({name: save(text)})) == "1.9"
    line = text[: text.rindex("1.9")].count("\n") + 1
    found = [(each.check, each.place.path, each.place.line) for each in project.findings()]
    assert found == [("stale-dependency", name, line)]


@cases("encoding", ["utf-16", "utf-16-le", "utf-32"])
def test_what_powershell_redirects(project, encoding):
    assert admits(project.write({TXT: "a==1\r\nmcp==1.9.0\r\n".encode(encoding)})) == "1.9"


@cases(
    "text",
    [
        "mcp @ git+https://example.org/sdk.git@v1#subdirectory=a",
        "-e git+https://example.org/sdk.git#egg=mcp",
        "https://example.org/sdk.zip#egg=MCP[cli]",
    ],
)
def test_an_address_names_its_package_and_no_range(project, text):
    assert admits(project.write({TXT: text})) is None
    assert project.findings() == []
    with opened([project.root], Settings(), Engine(cache=False)) as [survey]:
        assert survey.jobs[0].inquiries[0].facts.releases.installed_with("app.py") == {"mcp"}


@cases(
    ("files", "expected"),
    [
        (pyproject("mcp-other<2"), None),
        (pyproject("mcp>=1.9", "mcp[cli]<2"), "1.9"),
        (pyproject("mcp>=1.9") | {TXT: "mcp<2"}, "1.9"),
        (pyproject("mcp>=1.9", rest=BUILD) | {TXT: "mcp<2"}, "1.9 2.0 2.3"),
        (pyproject("mcp", rest=f'{BUILD}{POETRY}mcp = "^1"'), ALL),
        (pyproject("mcp>=2") | {"app.py": script('dependencies = ["mcp<2"]')}, OLD),
        # Includes and constraints
        ({TXT: "mcp>=1.9\n-r a.txt", "a.txt": "-r requirements.txt\nmcp<2"}, "1.9"),
        ({TXT: '--requirement="my pins\\a.txt"  # why', "my pins/a.txt": "mcp<2"}, OLD),
        ({TXT: "mcp\n-c constraints.txt", "constraints.txt": "mcp<2"}, OLD),
        ({TXT: "mcp\n-c constraints.txt", "constraints.txt": "fastmcp<3"}, ALL),
        (pyproject("fastmcp", rest='[tool.uv]\nconstraint-dependencies = ["mcp<2"]'), OLD),
        ({TOML: '[tool.setuptools.dynamic]\ndependencies.file = ["a.in"]', "a.in": "mcp<2"}, OLD),
        ({"setup.cfg": "[options]\ninstall_requires = file: a.txt", "a.txt": "mcp<2"}, OLD),
        ({"setup.py": "setup(install_requires=read('requirements.txt'))", TXT: "mcp<2"}, OLD),
        # Extras
        (pyproject("mcp", rest=f'{EXTRAS}old = ["mcp<2"]'), ALL),
        (pyproject("mcp<2", rest=f'{EXTRAS}cli = ["mcp[cli]"]'), OLD),
        (pyproject(rest=f'{EXTRAS}a = ["mcp==1.2"]\nb = ["mcp>=2"]'), "1.2 2.0 2.3"),
        (pyproject(rest=f'{EXTRAS}a = ["mcp", "fastmcp<3"]'), OLD),
        (
            {
                TOML: f'{POETRY}mcp = {{version = "*", optional = true}}\n'
                'fastmcp = {version = "^2", optional = true}\n'
                '[tool.poetry.extras]\na = ["mcp"]\nb = ["fastmcp"]'
            },
            ALL,
        ),
        # Markers
        (pyproject("mcp", "mcp<2; sys_platform == 'win32'"), ALL),
        (pyproject("mcp", "mcp<2; python_version >= '3.10'"), OLD),
        (pyproject("mcp>=2", "mcp<2; python_version < '3.9'"), NEW),
        (pyproject("mcp==1.2; os_name == 'nt'", "mcp>=2; os_name != 'nt'"), "1.2 2.0 2.3"),
        (pyproject("mcp", "fastmcp<3; python_version < '3.12'"), ALL),
        (
            {
                TOML: f'{POETRY}mcp = [{{version = "1.2", python = "<3.12"}},'
                '{version = "^2", python = "^3.12", platform = "linux"}]'
            },
            "1.2 2.0 2.3",
        ),
        # What a build left behind
        (pyproject("mcp<2") | {"PKG-INFO": "Name: app\nRequires-Dist: mcp>=2"}, OLD),
    ],
)
def test_what_is_installed_together(project, files, expected):
    assert admits(project.write(files)) == expected
    assert project.found("unreadable-file") == []


@cases(
    "files",
    [
        pyproject("mcp", rest=f'{GROUPS}dev = ["mcp<2"]\nlint = ["mcp"]'),
        pyproject("mcp", rest=f'{EXTRAS}test = ["mcp<2"]'),
        {TOML: f'{POETRY}mcp = "*"\n[tool.poetry.dev-dependencies]\nmcp = "^1"'},
        {TXT: "mcp", "requirements-dev.txt": "-r requirements.txt\nmcp<2"},
        {TXT: "mcp", "tests/requirements.txt": "mcp<2"},
    ],
)
def test_a_developers_cap_holds_for_tests_alone(project, files):
    project.write(files)
    assert (admits(project), admits(project, path=TEST)) == (ALL, OLD)
    assert [each.severity.name for each in project.findings()] == ["NOTE"]


def test_groups_that_conflict_are_alternatives(project):
    project.write(pyproject("mcp>=1.9", rest=f'{GROUPS}old = ["mcp<2"]\nnew = ["mcp>=2.3"]'))
    assert admits(project, path=TEST) == "1.9 2.3"


def test_each_folder_has_its_nearest_manifest(project):
    project.write({TXT: "mcp<2", "a/app.py": "", "docs-server/app.py": "", "c/app.py": ""})
    project.write({"a/requirements.txt": "-r ../requirements.txt\nmcp>=1.9"})
    project.write({"docs-server/requirements.txt": "mcp==1.2"})
    found = [admits(project, path=f"{each}/app.py") for each in ("a", "docs-server", "c")]
    assert found == ["1.9", "1.2", OLD]
    assert [each.place.path for each in project.findings()] == [f"docs-server/{TXT}", TXT]
    assert len(project.found()) == 2


def test_an_sdist_is_judged_once(project):
    metadata = "Name: app\nRequires-Dist: mcp<2\n"
    project.write({"PKG-INFO": metadata, "src/app.egg-info/PKG-INFO": metadata})
    project.write(pyproject("mcp<2", rest=BUILD))
    sdist = shutil.make_archive("../app-1", "gztar", project.root.parent, "project")
    assert [each["path"] for each in project.json(sdist)["findings"]] == [TOML]


@cases(
    ("requirements", "mcp", "fastmcp"),
    [
        (["fastmcp"], ALL, "2.9 3.1 4.0"),
        (["fastmcp<4"], OLD, "2.9 3.1"),
        (["fastmcp>=4"], NEW, "4.0"),
        (["FastMCP_Slim[client]~=3.1"], OLD, "3.1"),
        (["fastmcp>=3", "mcp<2"], OLD, "3.1"),
        (["fastmcp", "mcp>=2.3"], "2.3", "4.0"),
        (["fastmcp<4", "mcp>=2"], "", ""),
        (["mcp<2"], OLD, None),
    ],
)
def test_fastmcp_and_mcp_narrow_each_other(project, requirements, mcp, fastmcp):
    project.write(pyproject(*requirements))
    assert (admits(project), admits(project, "fastmcp")) == (mcp, fastmcp)


@cases(
    ("files", "is_broken"),
    [
        (pyproject("fastmcp==2.14.1"), True),
        (pyproject("fastmcp==2.14.1", "mcp<2"), False),
        (pyproject("fastmcp==2.14.1", rest=f'{GROUPS}dev = ["mcp<2"]'), True),
        (pyproject("fastmcp==2.14.1") | {"other/requirements.txt": "mcp<2"}, True),
        (pyproject("fastmcp==2.14.2"), False),
    ],
)
def test_a_fastmcp_that_sets_no_cap(project, files, is_broken):
    assert any("sets no cap" in f.message for f in project.write(files).findings()) == is_broken


LOCKS = {
    **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock"), "package"),
    **dict.fromkeys(("pylock.toml", "pylock.prod.toml"), "packages"),
}


@cases("save", SAVED.values(), ids=SAVED)
@cases(("name", "key"), LOCKS.items())
def test_each_lock(project, name, key, save):
    project.write(pyproject("mcp") | {name: save(lock("1.9.0", key=key))})
    assert (admits(project), held(project), project.found()) == (ALL, "mcp==1.9.0", [])
    project.write({name: save(lock("2.0.0a2", "2.3.0", key=key))})
    assert project.found() == [f"{name}:2 stale-dependency"]


PRIVATE = 'classifiers = ["Private :: Do Not Upload"]\n'


@cases("pins", [{"uv.lock": lock("1.9.0")}, {TXT: "mcp==1.9.0"}], ids=["lock", "pins"])
@cases(
    ("rest", "files", "is_published"),
    [
        ("", {}, False),
        (BUILD, {}, True),
        ('[project.scripts]\napp = "app:main"', {}, True),
        ("[tool.uv]\npackage = true", {}, True),
        ("", {"setup.cfg": "[options]\npackages = find:"}, True),
        (f"{BUILD}[tool.uv]\npackage = false", {}, False),
        (f"{BUILD}[tool.poetry]\npackage-mode = false", {}, False),
        (f"{BUILD}[tool.pdm]\ndistribution = false", {}, False),
        (PRIVATE + BUILD, {}, False),
        (PRIVATE + BUILD, {"app.egg-info/PKG-INFO": "Name: app"}, False),
    ],
)
def test_a_lock_holds_only_an_application(project, pins, rest, files, is_published):
    project.write(pyproject("mcp", rest=rest) | files | pins)
    assert (admits(project), held(project)) == (ALL, None if is_published else "mcp==1.9.0")


@cases(
    ("files", "expected"),
    [
        ({"svc/uv.lock": lock("1.2.0")}, None),
        ({"svc/uv.lock": lock("1.9.0", "2.3.0")}, "mcp==2.3.0"),
        ({"svc/uv.lock": lock("2.9.0", name="fastmcp") + lock("1.9.0")}, "mcp==1.9.0"),
        ({"uv.lock": lock("1", name="app") + lock("1.9.0")}, "mcp==1.9.0"),
        ({"uv.lock": lock("1", name="unrelated") + lock("1.9.0")}, None),
        ({"poetry.lock": lock("2.3.0"), "svc/uv.lock": lock("1.9.0")}, "mcp==1.9.0"),
        ({"other/uv.lock": lock("1.9.0")}, None),
    ],
)
def test_which_lock_holds(project, files, expected):
    project.write({f"svc/{TOML}": pyproject("mcp>=1.9")[TOML], "svc/app.py": ""} | files)
    assert held(project, "svc/app.py") == expected


def test_a_script_has_only_its_own_lock(project):
    project.write({"app.py": script('dependencies = ["mcp"]'), "uv.lock": lock("1.2.0")})
    assert held(project) is None
    assert held(project.write({"app.py.lock": lock("1.9.0")})) == "mcp==1.9.0"


@cases(
    ("name", "content", "line", "cause"),
    [
        (TOML, '[project]\ndependencies = ["mcp"', 1, "not valid TOML"),
        (TOML, pyproject("mcp")[TOML].encode("utf-16"), 1, "UTF-8"),
        (TOML, pyproject("mcp^1.9")[TOML], 3, "`mcp^1.9` is no valid requirement"),
        (TOML, '\n[project.dependencies]\nmcp = "<2"', 1, "`project.dependencies` has the wrong"),
        (TOML, '[[project]]\ndependencies = ["mcp"]', 1, "`project` has the wrong type"),
        (TOML, f'{GROUPS}dev = [{{mcp = "<2"}}]', 2, "`dependency-groups.dev` has the wrong"),
        (TOML, f"{POETRY}mcp = 1.9", 2, "got `float`"),
        (TOML, f'{POETRY}mcp = "latest"', 2, "latest"),
        (TOML, '# mcp\n[tool.setuptools.dynamic]\ndependencies.file = "a.txt"', 3, "`a.txt`"),
        (TXT, "httpx\nmcp=1.9", 2, "`mcp=1.9` is no valid requirement"),
        (TXT, '"mcp<2",', 1, "no valid requirement"),
        (TXT, "mcp: 1.9", 1, "no valid requirement"),
        (TXT, "mcp==${VERSION}", 1, "no valid requirement"),
        (TXT, "mcp\n-c gone.txt", 2, "it includes `gone.txt`"),
        (TXT, "mcp  # café".encode("cp1252"), 1, "cannot be decoded"),
        ("setup.cfg", "[options]\ninstall_requires =\nmcp<2", 3, "no `key = value`"),
        ("setup.py", 'setup(\n  install_requires=["mcp"]', 1, "syntax error"),
        ("setup.py", 'A = []\nA.append("mcp<2")\nsetup(install_requires=A)', 2, "only running it"),
        ("app.py", '# /// script\n# dependencies = ["mcp"]\n', 1, "does not end with"),
        ("app.py", script("dependencies = [mcp]"), 1, "not valid TOML"),
        ("PKG-INFO", "Name: app\n\nRequires-Dist: mcp<2", 3, "headers end"),
        ("uv.lock", f"<<<<<<< HEAD\n{lock('1.9.0')}", 1, "not valid TOML"),
        ("uv.lock", '[[package]]\nname = "mcp"\nversion = 1.9', 1, "wrong type"),
        ("uv.lock", lock("new"), 2, "`mcp==new`"),
        ("app.py", "# coding: utf-7\n" + script('mcp = "+2AA-"'), 1, "cannot be decoded"),
        pytest.param(TXT, f"mcp{CLAUSES}", 1, "no valid requirement", id="clauses"),
        pytest.param(TOML, f'{POETRY}mcp = "{CLAUSES}"', 2, "longer than", id="Poetry's clauses"),
    ],
)
def test_an_unreadable_manifest_is_named_with_its_cause(project, name, content, line, cause):
    [finding] = project.write({name: content}).findings("unreadable-file")
    assert (finding.place.path, finding.place.line) == (name, line)
    assert cause in finding.message


def test_a_wide_gap_in_a_line_does_not_stall(project):
    gap = " " * 500_000
    project.write({"setup.cfg": f"[options]\na{gap}b = c\ninstall_requires = mcp{gap}<2"})
    assert admits(project) == OLD


def test_the_included_file_is_the_one_named(project):
    project.write({TXT: "-r a.txt\n-r b.txt", "a.txt": b"mcp # \xe9", "b.txt": "mcp<2"})
    assert project.found() == ["a.txt:1 unreadable-file", "b.txt:1 stale-dependency"]


@cases(
    "key",
    [
        *("project", "project.dependencies", "project.optional-dependencies.a", "project.name"),
        *("project.classifiers", "project.scripts", "dependency-groups.a", "tool", "tool.uv"),
        *("tool.poetry.group.a", "tool.poetry.extras.a", "tool.poetry.dependencies.mcp"),
        *("tool.poetry.dependencies.mcp.python", "tool.poetry.dependencies.mcp.markers"),
        *("tool.setuptools.dynamic.dependencies", "tool.pytest.testpaths", "package"),
    ],
)
def test_no_shape_of_toml_crashes(project, key):
    deep, long = "{" + "a." * 900 + "a = 1}", "9" * 5000
    for value in ("1", "true", '""', '"||"', '["", 1]', "[[{}]]", "1979-05-27", deep, long):
        project.write(dict.fromkeys((TOML, "uv.lock"), f"{key} = {value}") | {TXT: "mcp"})
        assert admits(project) == ALL
        assert {each.check for each in project.findings()} <= {"unreadable-file"}
