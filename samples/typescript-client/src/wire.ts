export const MODERN = "2026-07-28";
export const LEGACY = "2025-11-25";

export enum ErrorCode {
  MethodNotFound = -32601,
  UnsupportedProtocolVersion = -32004, // expect: stale-error-code
}

export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}
