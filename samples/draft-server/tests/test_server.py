def test_handshake(send):
    assert send("initialize", {})["serverInfo"]
