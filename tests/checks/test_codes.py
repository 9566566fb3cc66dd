import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import STALE

CODE_CHECKS = ("stale-error-code", "reserved-error-code", "hardcoded-error-code")
seeded = settings(
    max_examples=12,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)


def test_a_finding_names_the_released_code_and_cites_the_changelog(project):
    [finding] = project.write({"client.py": STALE}).findings("stale-error-code")
    assert (finding.rule, str(finding.severity)) == ("unsupported-protocol-version", "error")
    assert "-32022" in finding.message
    assert finding.cite.item == "minor-12"
    assert (finding.place.line, finding.place.column, finding.place.end_column) == (2, 26, 32)


def test_every_literal_is_accounted_for_once_and_prose_is_not(project):
    source = """
        'A docstring with -32010.'
        a = -32_011  # a comment with -32010
        b = {-0x7D0C: "x"}
        c = '{"error": {"code": -32013}}'
        d = b'data: {"code": -32014}'
        match a:
            case -32015: pass
        e = f"{-32016}"
        f = [lambda g=-32017: g]
        h = - (32018)
    """
    findings = project.write({"app.py": source}).findings(*CODE_CHECKS)
    assert [each.place.line for each in findings] == [2, 3, 4, 5, 7, 8, 9, 10]


@pytest.mark.parametrize(
    ("requirement", "guard", "severity"),
    [
        ("mcp<2", "True", "warning"),
        ("mcp>=2", "True", "error"),
        ("mcp>=2", "version == '2025-06-18'", "note"),
        ("mcp>=2", "version != '2026-07-28'", "note"),
        ("mcp>=2", "version == '2026-07-28'", "error"),
    ],
)
def test_the_lane_decides_how_bad_a_retired_code_is(project, requirement, guard, severity):
    source = f"""
        def read(version):
            if {guard}:
                raise Failure(-32002, "Resource not found")
    """
    manifest = f'[project]\ndependencies = ["{requirement}"]'
    project.write({"pyproject.toml": manifest, "app.py": source})
    assert [str(each.severity) for each in project.findings("stale-error-code")] == [severity]


@pytest.mark.parametrize(
    ("path", "is_production"),
    [
        ("tests/helpers.py", False),
        ("test_client.py", False),
        ("app/tests/test_client.py", False),
        ("src/contest/client.py", True),
        ("src/wire_tests/client.py", True),
        ("app/testing.py", True),
    ],
)
def test_layout_tells_tests_from_production(project, path, is_production):
    assert bool(project.write({path: STALE}).found("stale-error-code")) == is_production


def test_a_shadowed_constant_is_not_a_use(project):
    source = """
        CODE = -32004

        def is_unsupported_version(error, CODE):
            return error.code == CODE
    """
    assert project.write({"app.py": source}).found("stale-error-code") == []


CASES = st.sampled_from([(-32004, 1), (-32022, 0), (-32001, 0)])


@seeded
@given(
    case=CASES,
    spelling=st.sampled_from(["{:d}", "{:_d}", "{:#x}", "({:d})", "(  # why\n{:d}\n)"]),
    read=st.sampled_from(["e.code", "e['code']", 'e.get("code")', "getattr(e, 'code', None)"]),
    test=st.sampled_from(["{0} == {1}", "{1}=={0}", "{0} in ({1},)", "not {0} != {1}"]),
    indent=st.sampled_from([" ", "\t", "        "]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_a_verdict_survives_reformatting(
    project, case, spelling, read, test, indent, newline, encoding
):
    code, count = case
    source = (
        f"def is_unsupported_version(e):\n{indent}return "
        f"{test.format(read, spelling.format(code))}\n"
    )
    project.write({"app.py": source.replace("\n", newline).encode(encoding)})
    assert len(project.found("stale-error-code")) == count


@seeded
@given(
    case=CASES,
    form=st.sampled_from(
        [
            ("from app.wire import CODE", "CODE"),
            ("from .wire import CODE as X", "X"),
            ("from .wire import *", "CODE"),
            ("from . import wire", "wire.CODE"),
            ("import app.wire", "app.wire.CODE"),
            ("import app.wire as w", "w.CODE"),
            ("from app import EXPORTED", "EXPORTED"),
        ]
    ),
)
def test_a_verdict_survives_moving_the_constant(project, case, form):
    (code, count), (statement, name) = case, form
    files = {
        "src/app/__init__.py": "from .wire import CODE as EXPORTED",
        "src/app/wire.py": f"CODE = {code}",
        "src/app/client.py": f"{statement}\n{STALE.replace('-32004', name)}",
    }
    expected = ["src/app/wire.py:1 stale-error-code"] * count
    assert project.write(files).found("stale-error-code") == expected
