export const REVISION = "2026-07-28";

export const Code = {
  invalidParams: -32602,
  headerMismatch: -32020,
  unsupportedVersion: -32022,
  rateLimited: -32029, // expect: reserved-error-code
} as const;
