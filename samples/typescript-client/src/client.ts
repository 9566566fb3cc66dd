// A client that followed the release candidate. Its tests pass.
import { ErrorCode, LEGACY, MODERN, RpcError } from "./wire.js";

async function post(url: string, message: object, headers: Record<string, string>) {
  const response = await fetch(url, {
    method: "POST",
    headers: { Accept: "application/json, text/event-stream", ...headers },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, ...message }),
  });
  const reply = await response.json();
  if (reply.error) {
    throw new RpcError(reply.error.code, reply.error.message);
  }
  return reply.result;
}

export class Client {
  constructor(private readonly url: string) {}

  async discover() {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": MODERN,
      "io.modelcontextprotocol/clientCapabilities": {},
    };
    const message = { method: "server/discover", params: { _meta } }; // expect: incomplete-envelope
    const found = await post(this.url, message, { "MCP-Protocol-Version": MODERN });
    return found.serverInfo; // expect: provisional-value
  }

  async connect() {
    try {
      return await this.discover();
    } catch (error) {
      if (error instanceof RpcError && error.code === ErrorCode.UnsupportedProtocolVersion) {
        throw error;
      }
      const params = { protocolVersion: LEGACY, capabilities: {} };
      return await post(this.url, { method: "initialize", params }, {}); // expect: unsafe-fallback
    }
  }
}
