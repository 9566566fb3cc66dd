from client import VERSIONS


def handle(method, asked):
    if method == "initialize":
        agreed = asked if asked in VERSIONS else VERSIONS[0]
        return {"protocolVersion": agreed}  # expect: wrong-lane
    return None
