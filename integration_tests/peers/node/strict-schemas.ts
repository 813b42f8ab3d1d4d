// Reads a catalog on standard input. OpenAI's own conversion must find nothing to change in its input schemas.
import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { toStrictJsonSchema } from "openai/lib/transform";

type Catalog = { tools: { name: string; inputSchema: Record<string, unknown> }[] };

const { tools } = (await json(process.stdin)) as Catalog;
assert.notEqual(tools.length, 0);
for (const { name, inputSchema } of tools) {
  try {
    assert.deepEqual(toStrictJsonSchema(inputSchema), inputSchema);
  } catch (cause) {
    throw new Error(`the schema of ${name} is not strict`, { cause });
  }
}
console.log(`${tools.length} schemas are strict`);
