// Shows the example's view in Chromium, and uses it: node host.ts URL CHROMIUM FOLDER
// The folder gets a picture, and the real result as TypeScript.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { getToolUiResourceUri, McpUiResourceMetaSchema, RESOURCE_MIME_TYPE } from "@modelcontextprotocol/ext-apps/app-bridge";
import { buildSync } from "esbuild";
import { chromium } from "playwright-core";
import type { Shown } from "./page.ts";

const [url, executablePath, folder]: string[] = process.argv.slice(2);
const TICKETS: Record<string, unknown>[] = [
  { title: "Printer on the third floor is on fire", priority: "urgent", labels: ["hardware"] },
  { title: "Printer driver fails after the update", labels: ["software", "laptops"] },
  { title: "Order toner for the lobby printer", priority: "low", labels: ["supplies"] },
  { title: "Printer prints <b> tags in labels", labels: ["software"] },
  { title: "Guests cannot reach the printer", labels: ["network"] },
];

const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: [RESOURCE_MIME_TYPE] } };
const client = new Client({ name: "peer", version: "1" }, { capabilities: { extensions }, versionNegotiation: { mode: "auto" } });
await client.connect(new StreamableHTTPClientTransport(new URL(url)));
for (const ticket of TICKETS) await client.callTool({ name: "create_ticket", arguments: ticket });

const tool = (await client.listTools()).tools.find(({ name }) => name === "search_tickets")!;
const [view] = (await client.readResource({ uri: getToolUiResourceUri(tool)! })).contents;
assert.ok("text" in view);
assert.equal(view.mimeType, RESOURCE_MIME_TYPE);
assert.deepEqual(McpUiResourceMetaSchema.parse(view["_meta"]?.ui), { prefersBorder: true });
const input = { query: "printer" };
const result = await client.callTool({ name: tool.name, arguments: input });
writeFileSync(
  `${folder}/result.ts`,
  `import type { Tools } from "./tools";
export const input: Tools["search_tickets"]["input"] = ${JSON.stringify(input)};
export const output: Tools["search_tickets"]["output"] = ${JSON.stringify(result.structuredContent)};
// @ts-expect-error No ticket has this priority.
output.result[0].priority = "soon";
`,
);

const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  const page = await browser.newPage({ deviceScaleFactor: 2 });
  const errors: Error[] = [];
  page.on("pageerror", (error: Error) => errors.push(error));
  await page.exposeFunction("callTool", (params: any) => client.callTool(params));
  const bundle = buildSync({ entryPoints: [`${import.meta.dirname}/page.ts`], bundle: true, write: false });
  await page.addScriptTag({ content: bundle.outputFiles[0].text });
  await page.evaluate((shown: Shown) => show(shown), { html: view.text, input, result });

  const frame = page.frameLocator("iframe");
  const counts = (text: string): Promise<void> => frame.getByRole("status").getByText(text).waitFor();
  const row = (text: string) => frame.getByRole("row").filter({ hasText: text });
  const close = async (text: string, resolution: string): Promise<void> => {
    await row(text).getByRole("button").click();
    await row(text).getByRole("textbox").fill(resolution);
    await row(text).getByRole("textbox").press("Enter");
  };
  await counts("5 of 5");
  await row("prints <b> tags").waitFor();
  await frame.getByRole("searchbox").fill("SOFTWARE printer");
  await counts("2 of 5");
  await frame.getByRole("searchbox").clear();

  await close("toner", "Two cartridges arrive on Monday.");
  await row("toner").getByText("Closed").waitFor();
  const stored: any = (await client.callTool({ name: "get_ticket", arguments: { id: 3 } })).structuredContent;
  assert.deepEqual([stored.open, stored.resolution], [false, "Two cartridges arrive on Monday."]);
  await page.locator("iframe").screenshot({ path: `${folder}/view.png` });
  await frame.getByRole("combobox").selectOption("open");
  await counts("4 of 5");

  await client.callTool({ name: "close_ticket", arguments: { id: 1, body: { resolution: "Put out." } } });
  await close("fire", "Too late.");
  await frame.getByRole("alert").getByText("That ticket is closed").waitFor();
  await page.evaluate(() => bridge.teardownResource({}));
  assert.deepEqual(errors, []);
} finally {
  await browser.close();
  await client.close();
}
