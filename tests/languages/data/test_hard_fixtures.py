"""JSON and YAML that is damaged."""

import pytest

ERROR = '{"jsonrpc": "2.0", "error": {"code": -32004, "message": "Unsupported protocol version"}}'


def test_a_long_string_that_is_cut_off_costs_only_itself(project):
    cut = '{"text": "' + '\\"a\\" ' * 50_000
    project.write({"app.py": "", "tests/log.jsonl": f"{cut}\n{ERROR}\n"})
    assert project.found() == ["tests/log.jsonl:2 stale-fixture"]


@pytest.mark.parametrize("head", ["a: !<%ed%a0%80> b", "%TAG ! %c0%80\n---"])
def test_a_tag_that_is_no_text_is_not_valid_yaml(project, head):
    project.write({"app.py": "", "tests/tape.yaml": f"{head}\nbody: {ERROR}\n"})
    [finding] = project.findings("unreadable-file")
    assert "not valid YAML" in finding.message
