// Starts the reference server over HTTP: node everything.ts streamableHttp|sse
// It would take a fixed port on every interface, so its `listen` is made to take a free one on loopback.

import { Server } from "node:http";
import type { AddressInfo } from "node:net";

const path: string = process.argv[2] === "sse" ? "/sse" : "/mcp";
const listen = Server.prototype.listen;

Server.prototype.listen = function (this: Server): Server {
  return listen.call(this, { host: "127.0.0.1", port: 0 }, () => {
    const { port } = this.address() as AddressInfo;
    console.error(`listening on http://127.0.0.1:${port}${path}`);
  });
};

await import("@modelcontextprotocol/server-everything/dist/index.js");
