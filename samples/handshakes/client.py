VERSIONS = ("2025-11-25", "2026-07-28")


def newest(send):
    send("initialize", {"protocolVersion": VERSIONS[-1]})  # expect: wrong-lane


def oldest(send):
    send("initialize", {"protocolVersion": VERSIONS[0]})


def by_default(send, version="2026-07-28"):
    send("initialize", {"protocolVersion": version})  # expect: wrong-lane


def after_modern_callers_left(send, version="2026-07-28"):
    if version == "2026-07-28":
        return
    send("initialize", {"protocolVersion": version})


def check_parser(parse):
    offer = {"protocolVersion": "2026-07-28"}
    return parse({"id": 1, "method": "initialize", "params": offer})
