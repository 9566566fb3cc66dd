"use strict";

const { HEADER_MISMATCH } = require("../lib/constants");
const guard = require("../lib/guard");

test("refuses a header that differs from the body", () => {
  expect(guard({}, { method: "tools/list" }).code).toBe(HEADER_MISMATCH);
});
