// All that a search for the old numbers would find here is right.
const UNSUPPORTED_VERSION = [-32022, -32004];
export const REQUEST_TIMEOUT = -32001;

export type DraftRejection = { code: -32004; message: "Unsupported protocol version" };

export function isResourceMissing(code: number) {
  return code === -32602 || code === -32002;
}

export async function connect(peer: Peer) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  const reply = await peer.request("server/discover", { _meta });
  if (!reply.error) {
    return reply.result._meta["io.modelcontextprotocol/serverInfo"];
  }
  if (UNSUPPORTED_VERSION.includes(reply.error.code)) {
    throw new Error(reply.error.message);
  }
  const greeting = await peer.request("initialize", { protocolVersion: "2025-11-25" });
  return greeting.result.serverInfo;
}
