"use strict";

const { REVISION } = require("./constants");

function probe(peer) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return peer.request("server/discover", { _meta });
}

function connect(peer) {
  return probe(peer).catch((error) => {
    if (error.code !== -32601) {
      throw error;
    }
    return peer.request("initialize", { protocolVersion: REVISION }); // expect: unsafe-fallback, wrong-lane
  });
}

module.exports = { connect };
