// A server of the modern revision alone, with leftovers.
import { Code, REVISION } from "@/rpc";

const pages = new Map<string, string>();

function failure(id: number, code: number, message: string, data?: object) {
  return { jsonrpc: "2.0", id, error: { code, message, data } };
}

function success(id: number, result: object) {
  return { jsonrpc: "2.0", id, result: { resultType: "complete", ...result } };
}

export function handle({ id, method, params }: any, isBusy: boolean) {
  const requested = params._meta["io.modelcontextprotocol/protocolVersion"];
  if (requested !== REVISION) {
    const data = { supported: [REVISION], requested };
    return failure(id, Code.unsupportedVersion, "Unsupported protocol version", data);
  }
  if (isBusy) {
    return failure(id, Code.rateLimited, "Slow down");
  }
  console.error(params._meta["io.modelcontextprotocol/client-info"]); // expect: unknown-meta-key
  switch (method) {
    case "server/discover":
      return success(id, {
        supportedVersions: [REVISION],
        capabilities: { resources: {} },
        ttlMs: 0,
        cacheScope: "session", // expect: invalid-wire-value
      });
    case "resources/list":
      return success(id, { resources: [...pages.keys()] }); // expect: missing-result-field
    case "resources/read":
      if (!pages.has(params.uri)) {
        return failure(id, -32002, "Resource not found"); // expect: stale-error-code
      }
      return success(id, { contents: [pages.get(params.uri)], ttlMs: 0, cacheScope: "private" });
    default:
      return failure(id, -32601, "Method not found");
  }
}
