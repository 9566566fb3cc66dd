from errors import RpcError, VersionRefused
from mcp import ClientSession, MCPError


async def swallowed(session: ClientSession):
    try:
        return await session.discover()
    except Exception:
        return await session.initialize()  # expect: unsafe-fallback


async def on_one_code(session: ClientSession):
    try:
        return await session.discover()
    except MCPError as error:
        if error.code != -32601:
            raise
    return await session.initialize()  # expect: unsafe-fallback


async def only_logged(session: ClientSession):
    try:
        return await session.discover()
    except MCPError as error:
        if error.code == -32022:
            print("the version was refused")
    return await session.initialize()  # expect: unsafe-fallback


async def on_the_rejection_itself(session: ClientSession, may_downgrade: bool):
    try:
        return await session.discover()
    except MCPError as error:
        if error.code == -32022 and may_downgrade:
            return await session.initialize()  # expect: unsafe-fallback
        raise


class Flagged:
    def __init__(self, wire):
        self.wire = wire
        self.is_new = False

    def connect(self):
        self._probe()
        if not self.is_new:
            self._shake_hands()  # expect: unsafe-fallback

    def _probe(self):
        self.is_new = "error" not in self.wire.send("server/discover")

    def _shake_hands(self):
        self.wire.send("initialize")


def checked_request(wire, method):
    reply = wire.send(method)
    if "error" in reply:
        if reply["error"]["code"] == -32022:
            raise VersionRefused
        raise RpcError
    return reply


def caught_by_its_base(wire):
    try:
        return checked_request(wire, "server/discover")
    except RpcError:
        return LegacyClient(wire)  # expect: unsafe-fallback


class LegacyClient:
    def __init__(self, wire):
        self.wire = wire
