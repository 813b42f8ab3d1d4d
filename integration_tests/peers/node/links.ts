// The official TypeScript client follows an error's link, through `mcp-gen serve`: node links.ts REVISION DESIGN

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [revision, design]: string[] = process.argv.slice(2);
const links: string[] = [];

// The person takes a while on the page, so the API still refuses for a time after they agree.
let refusalsLeft: number = 2;
const api = createServer((_, response) => {
  response.writeHead(refusalsLeft-- > 0 ? 428 : 200, { "content-type": "text/plain" }).end("Booked.");
}).listen(0, "127.0.0.1");
await once(api, "listening");

const client = new Client(
  { name: "peer", version: "1" },
  { capabilities: { elicitation: { url: {} } }, versionNegotiation: { mode: revision === "2026-07-28" ? "auto" : "legacy" } },
);
client.setRequestHandler("elicitation/create", async ({ params }) => {
  assert.ok(params.mode === "url");
  links.push(params.url);
  refusalsLeft = 2;
  return { action: "accept" };
});
const args: string[] = ["serve", design, "--api", `http://127.0.0.1:${(api.address() as AddressInfo).port}`];
await client.connect(new StdioClientTransport({ command: "mcp-gen", args }));
assert.equal(client.getNegotiatedProtocolVersion(), revision);

const { content } = await client.callTool({ name: "book", arguments: { day: "2027-01-04" } });
assert.deepEqual(content, [{ type: "text", text: "Booked." }]);
assert.equal(links.length, 1);
assert.match(links[0], /\/connect\?mcp_link=/);
await client.close();
api.close();
