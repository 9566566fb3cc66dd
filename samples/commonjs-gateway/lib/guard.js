"use strict";

const { HEADER_MISMATCH } = require("./constants");

module.exports = function guard(headers, body) {
  if (headers["mcp-method"] !== body.method) {
    return { code: HEADER_MISMATCH, message: "Header mismatch" };
  }
  return null;
};
