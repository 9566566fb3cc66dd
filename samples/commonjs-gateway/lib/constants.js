"use strict";

const REVISION = "2026-07-28";
const HEADER_MISMATCH = -32020; // expect: tautological-test

module.exports = { REVISION, HEADER_MISMATCH };
