"""The programs beside this file are correct. A variant is one of them, edited.

In an edit, `…` stands for the shortest stretch of text, line ends included.
"""

import re
from pathlib import Path

import tomli

HERE = Path(__file__).parent
PROGRAMS = sorted(each.stem for each in HERE.glob("programs/*.py"))


def table(name):
    return tomli.loads((HERE / f"{name}.toml").read_text(encoding="utf-8"))


FAULTS = table("faults")


def source(program, edits=None):
    return edited((HERE / "programs" / f"{program}.py").read_text(encoding="utf-8"), edits or {})


def edited(text, edits):
    for old, new in edits.items():
        match = re.search(".*?".join(map(re.escape, old.split("…"))), text, re.DOTALL)
        assert match, f"there is no {old!r}"
        text = text[: match.start()] + new + text[match.end() :]
    return text


def reported(project, text):
    """Each error and warning, as "check:rule", on a project with no SDK.

    The handshake of a legacy program is left out.
    """
    compile(text, "app.py", "exec")
    project.write({"pyproject.toml": '[project]\nname = "app"\n', "app.py": text})
    found = {f"{each['check']}:{each['rule']}" for each in project.json()["findings"]}
    return found - {"removed-feature:handshake"}
