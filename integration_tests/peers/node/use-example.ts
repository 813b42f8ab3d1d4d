// What both TypeScript clients must be able to do with the example.

import assert from "node:assert/strict";

/** The methods that the 1.x and 2.x clients share. */
export interface AnyClient {
  listTools(): Promise<any>;
  callTool(params: any): Promise<any>;
  listResources(): Promise<any>;
  listResourceTemplates(): Promise<any>;
  readResource(params: any): Promise<any>;
  listPrompts(): Promise<any>;
  getPrompt(params: any): Promise<any>;
  close(): Promise<void>;
}

/** Subscribes to `uri`, and reports each updated URI. */
export type Subscribe = (uri: string, updated: (uri: string) => void) => Promise<unknown>;

function assertHas(entries: any[], key: string, value: string): void {
  assert.ok(entries.some((entry) => entry[key] === value), `no ${key} is ${value}`);
}

export async function useExample(client: AnyClient, subscribe: Subscribe): Promise<void> {
  // Having listed the tools, the client checks each result against its outputSchema.
  assertHas((await client.listTools()).tools, "name", "create_ticket");
  const title = "Café printer on fire";
  const created = await client.callTool({ name: "create_ticket", arguments: { title } });
  const { id, priority } = created.structuredContent;
  assert.equal(priority, "normal");
  const found = await client.callTool({ name: "search_tickets", arguments: { query: title } });
  assert.ok(found.structuredContent.result.some((ticket: any) => ticket.id === id));
  await assert.rejects(client.callTool({ name: "create_ticket", arguments: { title: "" } }), { code: -32602 });
  assert.equal((await client.callTool({ name: "get_ticket", arguments: { id: 999999 } })).isError, true);

  const uri = `ticket://tickets/${id}`;
  assertHas((await client.listResources()).resources, "uri", "helpdesk://handbook");
  assertHas((await client.listResourceTemplates()).resourceTemplates, "uriTemplate", "ticket://tickets/{id}");
  assert.equal(JSON.parse((await client.readResource({ uri })).contents[0].text).title, title);

  assertHas((await client.listPrompts()).prompts, "name", "triage");
  const prompt = await client.getPrompt({ name: "triage", arguments: { report: "No sound" } });
  assert.match(prompt.messages[0].content.text, /No sound/);

  const update = Promise.withResolvers<string>();
  await subscribe(uri, update.resolve);
  await client.callTool({ name: "close_ticket", arguments: { id, body: { resolution: "Put out" } } });
  assert.equal(await update.promise, uri);
  await client.close();
}
