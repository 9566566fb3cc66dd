import sys
from enum import Enum, auto

from errors import RpcError, VersionRefused
from mcp import ClientSession, MCPError
from mcp_types import UNSUPPORTED_PROTOCOL_VERSION
from unsafe import checked_request


async def stops(session: ClientSession):
    try:
        return await session.discover()
    except MCPError as error:
        if error.code == UNSUPPORTED_PROTOCOL_VERSION:
            raise
    return await session.initialize()


async def reads_the_offer(session: ClientSession):
    try:
        return await session.discover()
    except MCPError as error:
        if error.code == -32022 and "2025-11-25" not in error.data["supported"]:
            raise
    return await session.initialize()


def by_exception_class(wire):
    try:
        return checked_request(wire, "server/discover")
    except VersionRefused:
        raise
    except RpcError:
        return wire.send("initialize")


class Kind(Enum):
    NEW = auto()
    OLD = auto()


def classify(reply):
    if "result" in reply or -32099 <= reply["error"]["code"] <= -32020:
        return Kind.NEW
    return Kind.OLD


def by_range(wire):
    if classify(wire.send("server/discover")) is Kind.OLD:
        wire.send("initialize")


def only_on_silence(wire):
    try:
        return wire.send("server/discover")
    except TimeoutError:
        return wire.send("initialize")


def handshake_first(wire):
    reply = wire.send("initialize")
    return reply if "result" in reply else wire.send("server/discover")


def survey(wire):
    return [wire.send("server/discover"), wire.send("initialize")]


FATAL = {-32022: ConnectionError}


def by_table(wire):
    reply = wire.send("server/discover")
    if "error" in reply:
        if kind := FATAL.get(reply["error"]["code"]):
            raise kind
        wire.send("initialize")


def by_exit(wire):
    reply = wire.send("server/discover")
    if "error" in reply:
        if reply["error"]["code"] == -32022:
            sys.exit("no shared version")
        wire.send("initialize")
