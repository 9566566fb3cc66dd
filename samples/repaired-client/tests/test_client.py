import pytest
from weather.client import connect


def server_failing_with(code, message):
    return lambda request, headers: {"error": {"code": code, "message": message}}


def test_a_version_rejection_stops_the_client():
    server = server_failing_with(-32022, "Unsupported protocol version")
    with pytest.raises(ConnectionError):
        connect(server)


def test_an_old_server_gets_the_handshake():
    assert connect(server_failing_with(-32601, "Method not found")) == "legacy"
