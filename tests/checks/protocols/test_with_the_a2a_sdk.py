"""The real SDK refuses what the rules report, and accepts what they leave alone."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import tomli
from support import ROOT, SAMPLES

WRITTEN = tomli.loads((ROOT / "rules/sdks/a2a/a2a-sdk-1.toml").read_text())


def run_with(release, *arguments):
    folder = Path(os.environ.get("SPEC_AUDITOR_SDK_DIR", "absent"), f"a2a-sdk-{release}")
    if not folder.is_dir():
        pytest.skip(f"SPEC_AUDITOR_SDK_DIR has no {folder.name}")
    environment = os.environ | {"PYTHONPATH": str(folder), "NO_PROXY": "127.0.0.1"}
    command = [sys.executable, "-B", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


def test_the_sdk_as_the_peer_of_the_samples():
    done = run_with("1.3.0", Path(__file__).with_name("a2a_peer.py"), SAMPLES)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "old_method": -32601,
        "old_role": -32602,
        "no_version": -32009,
        "draft_method": -32601,
        "whole": None,
        "0.3 to /modern": -32601,
        "1.0 to /modern": None,
        "0.3 to /dual": None,
        "1.0 to /dual": None,
        "bare": False,
        "wrapped": True,
    }


CARD = (
    "name='a', description='a', version='1', skills=[], capabilities={}, "
    "default_input_modes=[], default_output_modes=[]"
)
MESSAGE = "message_id='1', role=list(Role)[0] if isinstance(Role, type) else 1, parts=[]"
PROGRAMS = {
    "task-states": "from a2a.types import TaskState\nTaskState.working",
    "roles": "from a2a.types import Role\nRole.agent",
    "card-fields": f"from a2a.types import AgentCard\nAgentCard({CARD}, url='/')",
    "card-members": (
        "from a2a.types import AgentCard\ndef read(card: AgentCard):\n    return card.url\n"
        "read(AgentCard(**{'url': '/'} if 'url' in getattr(AgentCard, 'model_fields', ()) else {}, "
        f"{CARD}))"
    ),
    "capabilities": (
        "from a2a.types import AgentCapabilities\nAgentCapabilities(state_transition_history=True)"
    ),
    "interface-transport": (
        "from a2a.types import AgentInterface\nAgentInterface(url='/', transport='JSONRPC')"
    ),
    "part-root": "from a2a.types import Part\nPart(root={'kind': 'text', 'text': 'a'})",
    "kinds": f"from a2a.types import Message, Role\nMessage({MESSAGE}, kind='message')",
    "send-parameters": (
        "from a2a.types import Message, Role, SendMessageRequest\n"
        f"SendMessageRequest(id='1', params={{'message': Message({MESSAGE})}})"
    ),
    "proto-models": f"from a2a.types import Message, Role\nMessage({MESSAGE}).model_dump()",
    "handler-card": (
        "from a2a.server.request_handlers import DefaultRequestHandler\n"
        "DefaultRequestHandler(agent_executor=None, task_store=None)"
    ),
    "a derived name": "from a2a.utils import new_agent_text_message",
}


def test_each_written_row_has_a_program():
    assert {row["rule"] for row in WRITTEN["breaks"] if "guards" not in row} <= PROGRAMS.keys()


@pytest.mark.parametrize("rule", PROGRAMS)
def test_a_reported_use_runs_on_the_old_sdk_alone(project, rule):
    manifest = '[project]\nname = "app"\ndependencies = ["a2a-sdk>=1"]\n'
    project.write({"pyproject.toml": manifest, "app.py": PROGRAMS[rule]})
    assert project.found("removed-feature", "stale-sdk-use")
    old, new = (run_with(release, "app.py") for release in ("0.3.26", "1.3.0"))
    assert (old.returncode, new.returncode) == (0, 1), old.stderr
