import json
from pathlib import Path

from gate.server import refusal


def test_the_refusal_is_as_recorded():
    recorded = json.loads(Path(__file__).with_name("refusal.json").read_text())
    assert refusal("tools/list", {}) == recorded


def test_a_right_header_passes():
    assert refusal("tools/list", {"Mcp-Method": "tools/list"}) is None
