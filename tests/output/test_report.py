import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from support import STALE, commit_all, copy_sample, git

HOSTILE = "</pre><script>document.title='ran'</script><img src=x onerror=alert(1)> [a](b) | ```"


def report(project, path=".", name="audit.md"):
    assert project.run("report", path, "--output", project.root.parent / name).exit_code == 0
    return (project.root.parent / name).read_text(encoding="utf-8")


def section(text, title):
    return re.split(r"\n#+ |<details>", text.partition(f"# {title}\n")[2])[0]


@pytest.fixture
def hostile(project):
    source = f'raise Failure(-32029, "{HOSTILE}")\n'
    return copy_sample("stale-client", project).write({"<img src=y>`|.py": source})


def test_the_changelog_is_gone_through_item_by_item(project):
    rows = {
        row.split("]")[0]: row
        for row in report(copy_sample("stale-client", project)).split("\n| [")
    }
    assert "weather/wire.py:2" in rows["Minor 12"]
    assert "none found" in rows["Minor 6"]
    assert "For a person" in rows["Minor 3"]
    assert "none found" not in rows["Minor 3"]


def test_wire_values_say_whether_a_test_pins_them(project):
    assert re.search(r"`-32020`.*gate/wire.py.*\| no \|", report(copy_sample("tautology", project)))
    assert re.search(r"`-32020`.*\| yes \|", report(copy_sample("tautology-pinned", project)))


def test_history_calls_out_the_provisional_window(project):
    commit_all(project.write({"old.py": "TIMEOUT = -32010"}).root, "2026-01-05")
    commit_all(copy_sample("stale-client", project).root, "2026-06-02")
    commit_all(project.write({"odd.py": "def f():\n    g(-32011)"}).root, "2026-06-03")
    commit_all(project.write({"odd.py": "\ndef f():\n\tg( -32011 )"}).root, "2026-09-01")
    text = report(project.write({"old.py": "BUSY = -32012\nTIMEOUT = -32010"}))
    window = section(text, "Written in the provisional window")
    assert re.findall(r"\| (2026-\S+) \|.*?(-320\d\d)", window) == [
        ("2026-06-03", "-32011"),
        ("2026-06-02", "-32004"),
    ]
    assert "-32004" in section(text, "Fixtures from a single week")
    assert re.search(r"not committed .*old.py:1", text)
    assert re.search(r"2026-01-05 .*old.py:2", text)


def test_no_date_is_shown_where_it_could_be_wrong(project, tmp_path):
    assert "no history: this is not a git" in report(project.write({"app.py": STALE}))
    commit_all(project.root)
    commit_all(project.write({"more.py": ""}).root)
    git(tmp_path, "clone", "--depth", "1", project.root.as_uri(), "shallow")
    assert "no history: this is a shallow clone" in report(project, tmp_path / "shallow")
    git(project.root, "archive", "--output", "app.tar", "HEAD")
    assert "no history: an archive" in report(project, "app.tar")


def test_the_audited_repository_runs_none_of_its_own_commands(project):
    commit_all(project.write({"app.py": STALE, ".gitattributes": "* filter=x diff=x"}).root)
    for key in ("filter.x.clean", "diff.x.textconv", "core.fsmonitor"):
        git(project.root, "config", key, "touch ran; cat")
    assert "2026-08-01" in report(project)
    assert not Path("ran").exists()


def test_source_text_stays_text_in_markdown(hostile):
    page = MarkdownIt("commonmark").enable("table").render(report(hostile))
    assert "&lt;script&gt;" in page
    assert not re.search(r'<script|<img|href="b"', page)


def test_another_suffix_is_refused(project):
    assert project.write({"app.py": ""}).run("report", "--output", "audit.pdf").exit_code == 2


@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_page_in_a_browser(hostile, tmp_path):
    commit_all(hostile.root)
    report(hostile, name="audit.html")
    flags = ["--headless", "--disable-background-networking", "--enable-logging=stderr"]
    if (
        hasattr(os, "geteuid") and os.geteuid() == 0
    ):  # Chromium refuses to start its sandbox as root.
        flags.append("--no-sandbox")
    command = ["chromium", *flags, f"--user-data-dir={tmp_path / 'profile'}", "--dump-dom"]
    done = subprocess.run(
        [*command, (tmp_path / "audit.html").as_uri()], capture_output=True, text=True, timeout=120
    )
    assert re.findall(r'<section id="(\w+)"', done.stdout) == [
        "verdict",
        "findings",
        "changelog",
        "values",
        "negotiation",
        "history",
    ]
    assert "CONSOLE" not in done.stderr
    assert "&lt;script&gt;" in done.stdout
    assert not re.search(r"<script|<img|<title>ran", done.stdout)
