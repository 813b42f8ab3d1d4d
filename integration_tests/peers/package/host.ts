// Prints a host's settings for an unpacked bundle, as the official library makes them: host.ts FOLDER USER_CONFIG
import { readFileSync } from "node:fs";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";

const [folder, answers]: string[] = process.argv.slice(2);
const bundle = await getMcpConfigForManifest({
  manifest: JSON.parse(readFileSync(`${folder}/manifest.json`, "utf8")),
  extensionPath: folder,
  systemDirs: {},
  userConfig: JSON.parse(answers),
  pathSeparator: "/",
});
console.log(JSON.stringify({ mcpServers: { bundle } }));
