import { expect, it, vi } from "vitest";
import { Client } from "../src/client.js";

it("stops at an unsupported version", async () => {
  const error = { code: -32004, message: "Unsupported protocol version" }; // expect: stale-fixture
  vi.stubGlobal("fetch", async () => Response.json({ jsonrpc: "2.0", id: 1, error }));
  await expect(new Client("https://example.invalid").connect()).rejects.toThrow("Unsupported");
});
