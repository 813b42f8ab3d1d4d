// Checks that a `tools/list` response has the tools of a catalogue, without any of mcp-gen's own code.
// @ts-check
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

/** @typedef {Record<string, any>} Schema */
/** @typedef {{name: string, description: string, inputSchema: Schema}} Tool */

const KEPT = ["description", "default", "enum", "minimum", "maximum", "minLength", "maxLength", "minItems"];

/**
 * What a schema says, with each way to spell a choice or a null brought to one form.
 * @param {Schema} schema
 * @returns {Schema}
 */
function essence(schema) {
  /** @type {Schema[]} */
  const choices = schema.anyOf ?? schema.oneOf ?? [schema.type].flat().map((type) => ({ type }));
  const others = choices.filter((choice) => choice.type !== "null");
  const whole = others.length === 1 ? { ...schema, ...others[0] } : { ...schema, type: undefined };
  const properties = Object.entries(whole.properties ?? {});
  return {
    ...Object.fromEntries(KEPT.map((keyword) => [keyword, whole[keyword]])),
    type: whole.type,
    nullable: others.length < choices.length,
    choices: others.length > 1 ? others.map(essence) : [],
    required: [...(whole.required ?? [])].sort(),
    items: whole.items && essence(whole.items),
    properties: Object.fromEntries(properties.map(([name, member]) => [name, essence(member)])),
  };
}

/** @type {(tool: Tool) => Schema} */
const summary = (tool) => ({ name: tool.name, description: tool.description, input: essence(tool.inputSchema) });

const [catalogue, response] = process.argv.slice(2).map((path) => JSON.parse(readFileSync(path, "utf8")));
/** @type {Tool[][]} */
const [expected, listed] = [catalogue.tools, response.result.tools];
assert.ok(expected.length > 0);
assert.equal(listed.length, expected.length);
expected.forEach((tool, place) => assert.deepEqual(summary(listed[place]), summary(tool)));
console.log(`${listed.length} tools are listed as the catalogue has them`);
