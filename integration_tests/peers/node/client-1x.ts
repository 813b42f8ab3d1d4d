// The official TypeScript client 1.x, over HTTP+SSE: node client-1x.ts URL

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { ResourceUpdatedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { useExample } from "./use-example.ts";

const client = new Client({ name: "peer", version: "1" });
await client.connect(new SSEClientTransport(new URL(process.argv[2])));

await useExample(client, (uri, updated) => {
  client.setNotificationHandler(ResourceUpdatedNotificationSchema, ({ params }) => updated(params.uri));
  return client.subscribeResource({ uri });
});
