import gate.wire as wire
import pytest
from gate.server import METHOD_HEADER, refusal


@pytest.fixture
def mismatch():
    return wire.Code.HEADER_MISMATCH.value


def test_a_wrong_header_is_refused(mismatch):
    """The code is -32020 in 2026-07-28, but a docstring pins nothing."""
    assert refusal("tools/list", {METHOD_HEADER: "tools/call"})["code"] == mismatch, "-32020"


@pytest.mark.parametrize("version", [wire.VERSION])
def test_a_refusal_names_the_revision(version):
    assert refusal("tools/list", {})["data"] == {"revision": version}
