import os
import subprocess
import sys

import pytest
from support import copy_sample

WIRE = {"app/__init__.py": "", "app/wire.py": "HEADER_MISMATCH = -32020"}
LEANING = (
    "from app.wire import HEADER_MISMATCH\ndef test_it(r):\n    assert r.code == HEADER_MISMATCH\n"
)
MUTATIONS = [
    ("gate/wire.py", "-32020", "-32010"),
    ("gate/wire.py", "2026-07-28", "2026-07-29"),
    ("gate/server.py", "Mcp-Method", "Mcp-Methods"),
]


def is_green(project):
    environment = os.environ | {
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=project.root, env=environment)
    assert done.returncode in (0, 1)
    return done.returncode == 0


def save_pins(project):
    project.write({"tests/test_pins.py": project.run("pin").stdout})


@pytest.mark.parametrize(("path", "old", "new"), MUTATIONS)
@pytest.mark.parametrize("suite", ["tautological", "pinned by hand", "pinned by the command"])
def test_a_mutation_survives_exactly_the_flagged_suite(project, suite, path, old, new):
    copy_sample("tautology-pinned" if suite == "pinned by hand" else "tautology", project)
    if suite == "pinned by the command":
        save_pins(project)
    is_flagged = bool(project.found("tautological-test"))
    assert is_green(project)
    project.write({path: project.read(path).replace(old, new)})
    assert is_green(project) == is_flagged == (suite == "tautological")


def test_pins_fail_on_a_stale_value(project):
    save_pins(copy_sample("stale-client", project))
    assert "UNSUPPORTED_PROTOCOL_VERSION == -32022" in project.read("tests/test_pins.py")
    assert not is_green(project)


def test_pins_leave_out_an_old_value_kept_on_purpose(project):
    source = """
        UNSUPPORTED_VERSION = -32022
        DRAFT_UNSUPPORTED_VERSION = -32004

        def is_rejection(code):
            return code in (UNSUPPORTED_VERSION, DRAFT_UNSUPPORTED_VERSION)
    """
    pins = project.write({"src/app/wire.py": source}).run("pin").stdout
    assert "assert app.wire.UNSUPPORTED_VERSION == -32022" in pins
    assert "DRAFT" not in pins


def test_pins_leave_out_what_has_no_one_value(project):
    result = project.write({"app.py": 'VERSION = "2026-07-28" if NEW else "2025-11-25"'}).run("pin")
    assert "assert" not in result.stdout
    assert "VERSION is left out" in result.stderr


def test_pins_never_hold_a_file_name_as_code(project):
    result = project.write({"a;import b.py": "HEADER_MISMATCH = -32020"}).run("pin")
    assert "import b" not in result.stdout
    assert "cannot be imported" in result.stderr


@pytest.mark.parametrize(
    "use",
    [
        "def test_it(r):\n    expected = wire.HEADER_MISMATCH\n    assert r.code == expected",
        "class T:\n    def test_it(self):\n        self.assertEqual(f(), wire.HEADER_MISMATCH)",
        "def test_it(m):\n    m.send.return_value = {'code': wire.HEADER_MISMATCH}",
        "def test_it():\n    with raises(E, match=str(wire.HEADER_MISMATCH)): f()",
        "@parametrize('code', [wire.HEADER_MISMATCH])\ndef test_it(code): f(code)",
    ],
)
def test_ways_to_lean_on_a_constant(project, use):
    project.write({**WIRE, "tests/test_a.py": f"from app import wire\n{use}"})
    assert project.found("tautological-test") == ["app/wire.py:1 tautological-test"]


def test_tests_that_lean_through_a_fixture_are_listed(project):
    conftest = "from app.wire import *\n@fixture\ndef code():\n    return HEADER_MISMATCH"
    test = "def test_it(r, code):\n    assert r.code == code"
    project.write({**WIRE, "tests/conftest.py": conftest, "tests/test_a.py": test})
    [finding] = project.findings("tautological-test")
    assert [(each.path, each.line) for each in finding.related] == [
        ("tests/conftest.py", 4),
        ("tests/test_a.py", 2),
    ]
    assert "assert HEADER_MISMATCH == -32020" in finding.advice


@pytest.mark.parametrize(
    ("path", "text", "is_pin"),
    [
        ("tests/test_b.py", "def test_b(r): assert r.code == -32020", True),
        ("tests/test_b.py", "def test_b(s): s.feed(b'data: {\"code\": -32020}')", True),
        ("tests/test_b.py", "import mcp.types as t\nassert f() == t.HEADER_MISMATCH", True),
        ("tests/reply.yaml", "code: -32020", True),
        ("tests/test_b.py", "def test_b():\n    'It is -32020.'  # -32020", False),
        ("tests/test_b.py", "UNUSED = -32020", False),
        ("tests/test_b.py", "def test_b(r): assert r.code != -32020", False),
        ("docs/reply.json", '{"code": -32020}', False),
    ],
)
def test_what_pins_a_value(project, path, text, is_pin):
    project.write({**WIRE, "tests/test_a.py": LEANING, path: text})
    assert bool(project.found("tautological-test")) != is_pin


@pytest.mark.parametrize(
    ("test", "is_pin"), [("test_bad_argument", False), ("test_missing_resource", True)]
)
def test_a_shared_code_is_pinned_only_for_its_meaning(project, test, is_pin):
    project.write(
        {
            "app.py": "RESOURCE_NOT_FOUND = -32602",
            "tests/test_a.py": "import app\nassert f() == app.RESOURCE_NOT_FOUND",
            "tests/test_b.py": f"def {test}(r): assert r.code == -32602",
        }
    )
    assert bool(project.found("tautological-test")) != is_pin


@pytest.mark.parametrize("code", [-32010, -32601])
def test_own_and_fixed_codes_get_a_note(project, code):
    project.write(
        {"app.py": f"BUSY = {code}", "tests/test_a.py": "import app\nassert f() == app.BUSY"}
    )
    assert [str(each.severity) for each in project.findings("tautological-test")] == ["note"]


ERROR = '{"code": -32004, "message": "Unsupported protocol version"}'
FIXTURES = {
    "reply.json": f'{{\n  "error":\n    {ERROR}\n}}\n',
    "replies.jsonl": f"{{}}\n\n{ERROR}\n",
    "reply.yaml": "error:\n  message: Unsupported protocol version\n  code: -32004\n",
    "cassette.yaml": f"- response:\n    body: |\n      data: {ERROR}\n",
    "escaped.json": '[\n\n{"body": "' + ERROR.replace('"', '\\"') + '"}]',
    "test_stream.py": f'BODY = b"""\nevent: message\ndata: {ERROR}\n"""\nfeed(BODY)\n',
}


@pytest.mark.parametrize("name", FIXTURES)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_fixtures_of_each_kind_are_read_with_true_lines(project, name, encoding, newline):
    data = FIXTURES[name].replace("\n", newline).encode(encoding)
    project.write({"app.py": "", f"tests/{name}": data})
    assert project.found() == [f"tests/{name}:3 stale-fixture"]
    project.write({"tests/released.json": ERROR.replace("-32004", "-32022")})
    assert project.found() == []


def test_a_malformed_fixture_is_at_most_a_note(project):
    project.write({"app.py": "", "tests/a.json": '{"code": -32010,,', "tests/b.yaml": "a: [-32010"})
    assert project.found() == []
    assert [each.place.path for each in project.findings("unreadable-file")] == ["tests/b.yaml"]


def test_stale_production_code_is_linked_to_its_fixture(project):
    [finding] = copy_sample("stale-client", project).findings("stale-fixture")
    assert [each.path for each in finding.related] == ["weather/wire.py"]
