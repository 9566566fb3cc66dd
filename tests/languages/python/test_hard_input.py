import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from support import COMMAND, STALE

from auditor.base import limits

CODE = "BUSY = -32010\n"
FOUND = "app.py:2 stale-error-code"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CODE + "a = " + "[" * 100_000 + "]" * 100_000, "nest"),
        (CODE + "a = " + "[" * 400 + "]" * 400, "nest"),
        (CODE + "#" * 3_000_001, "larger than 3 MB"),
        (CODE.encode() + b"a = '\xe9'", "cannot be decoded"),
        (CODE.encode("utf-16"), "cannot be decoded"),
        (b"# coding: nothing\n" + CODE.encode(), "cannot be decoded"),
        (f"# coding: unicode_escape\n{CODE}a = '\\ud800'", "surrogates not allowed"),
        (f"# coding: idna\n{CODE}{STALE}", "cannot be decoded"),
    ],
    ids=["brackets", "nested", "large", "latin-1", "utf-16", "unknown coding", "escapes", "idna"],
)
def test_a_hard_file_is_named_and_the_others_are_judged(project, content, cause):
    _, finding = project.write({"app.py": STALE, "hard.py": content}).findings()
    assert (finding.check, finding.place.path) == ("unreadable-file", "hard.py")
    assert cause in finding.message


def test_a_parser_that_stalls_is_stopped(project, monkeypatch):
    monkeypatch.setattr(limits, "PARSE_SECONDS", 0)
    [finding] = project.write({"app.py": STALE}).findings(cache=False)
    assert "parsing took more than" in finding.message


def test_pipes_and_link_loops_do_not_hang(project):
    os.mkfifo("pipe.py")
    Path("loop.py").symlink_to("loop.py")
    Path("again").symlink_to(".")
    assert project.write({"app.py": STALE}).found() == [
        FOUND,
        "loop.py:1 unreadable-file",
        "pipe.py:1 unreadable-file",
    ]


def test_a_function_with_too_many_paths_is_named(project, monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 400)
    monkeypatch.setattr(limits, "STEPS_PER_NODE", 0)
    tests = "".join(f"    if a.kind == {n}:\n        b = a.f{n}(b)\n" for n in range(200))
    source = f"def connect(a, b):\n    send('server/discover')\n{tests}    send('initialize')"
    [note] = project.write({"app.py": source}).findings("incomplete-envelope")
    assert "too many paths" in note.message


def test_circles_and_doubling_come_to_an_end(project):
    steps = range(1, 200)
    project.write(
        {
            "a.py": "from b import B\nfrom b import *\nA = B or -32010\nA = A",
            "b.py": "from a import A\nfrom a import *\nB = A\nclass C(C): D = C.D",
            "texts.py": "S0 = 'io.modelcontextprotocol/'\n"
            + "".join(f"S{n} = S{n - 1} + S{n - 1}\n" for n in steps),
            "lists.py": "L0 = (-32010,)\n"
            + "".join(f"L{n} = (*L{n - 1}, *L{n - 1})\n" for n in steps),
            "records.py": "R0 = {}\n"
            + "".join(f"R{n} = {{**R{n - 1}, **R{n - 1}}}\n" for n in steps)
            + "send('tools/list', R199)",
            "tests/bomb.yaml": "a0: &a0 [-32010]\n"
            + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in steps),
            "c.py": "def f(): return dumps(f() or {'id': 1, 'method': 'tools/list'})",
            "app.py": STALE,
        }
    )
    assert project.found() == [FOUND]


@pytest.mark.parametrize(
    ("limit", "cause"), [("ARCHIVE_BYTES", "unpacks to"), ("ARCHIVE_MEMBERS", "members")]
)
def test_an_archive_past_a_limit_is_refused(project, monkeypatch, limit, cause):
    monkeypatch.setattr(limits, limit, 1)
    with zipfile.ZipFile("app.whl", "w") as wheel:
        wheel.writestr("a.py", STALE)
        wheel.writestr("b.py", STALE)
    result = project.run("check", "app.whl")
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_names_in_an_archive_never_reach_the_file_system(project):
    with zipfile.ZipFile("app.whl", "w") as wheel:
        wheel.writestr("../escaped.py", STALE)
    assert project.json("app.whl")["findings"][0]["path"] == "escaped.py"
    assert not list(project.root.parent.rglob("escaped.py"))


def test_escapes_and_markup_print_as_text(project):
    project.write({"[red]\x1b[2J.py": "raise Failure(-32029, 'Slow [bold]\x1b]0;x\x07 \u202e')"})
    output = project.run("check").stdout
    assert "[red]\\x1b[2J.py" in output
    assert "[bold]" in output
    assert output.replace("\n", "").isprintable()


def test_audited_code_is_never_imported(project):
    trap = "open('ran', 'w')\n" + CODE
    project.write(
        dict.fromkeys(("libcst.py", "msgspec.py", "json.py", "auditor/__init__.py"), trap)
    )
    command = Path(sys.executable).with_name("spec-auditor")
    assert subprocess.run([command, "check", "--no-cache"]).returncode == 0
    assert not Path("ran").exists()


@pytest.mark.parametrize("form", ["text", "json"])
def test_a_closed_pipe_ends_quietly(project, form):
    project.write({"app.py": STALE * 400})
    with subprocess.Popen(
        [*COMMAND, "check", "--format", form], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.close()
        assert run.stderr.read() == b""


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs /proc")
def test_an_interrupt_ends_quietly_and_leaves_no_worker(project):
    project.write({f"m{at}.py": CODE + "f(a, b)\n" * 20_000 for at in range(8)})
    with subprocess.Popen(
        [*COMMAND, "check", "--no-cache"],
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A job in a shell's background inherits an ignored interrupt.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        while run.poll() is None and len(processes_in(run.pid)) < 2:
            time.sleep(0.01)
        run.send_signal(signal.SIGINT)
        assert b"Traceback" not in run.stderr.read()
    assert run.returncode == 130
    assert processes_in(run.pid) == []


def processes_in(group):
    def belongs(pid):
        try:
            return os.getpgid(pid) == group
        except ProcessLookupError:
            return False

    return [each for each in Path("/proc").glob("[0-9]*") if belongs(int(each.name))]
