// The official TypeScript client: node client.ts REVISION URL|PROGRAM

import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { useExample } from "./use-example.ts";

const [revision, server]: string[] = process.argv.slice(2);
const isModern: boolean = revision === "2026-07-28";

const client = new Client({ name: "peer", version: "1" }, { versionNegotiation: { mode: isModern ? "auto" : "legacy" } });
await client.connect(
  server.startsWith("http:")
    ? new StreamableHTTPClientTransport(new URL(server))
    : new StdioClientTransport({ command: server }),
);
assert.equal(client.getNegotiatedProtocolVersion(), revision);

await useExample(client, (uri, updated) => {
  client.setNotificationHandler("notifications/resources/updated", ({ params }) => updated(params.uri));
  return isModern ? client.listen({ resourceSubscriptions: [uri] }) : client.subscribeResource({ uri });
});
