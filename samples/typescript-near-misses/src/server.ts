// A server of both eras, each with its own numbers.
const MODERN = "2026-07-28";

export function resourceNotFound(version: string) {
  if (version >= MODERN) {
    return { code: -32602, message: "Resource not found" };
  }
  return { code: -32002, message: "Resource not found" };
}
