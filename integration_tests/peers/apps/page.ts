// The host's side in the browser: a sandboxed frame, joined to the official bridge.

import type { CallToolResult } from "@modelcontextprotocol/client";
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

export interface Shown {
  html: string;
  input: Record<string, unknown>;
  result: CallToolResult;
}

declare global {
  /** Given by host.ts, which holds the MCP client. */
  function callTool(params: unknown): Promise<CallToolResult>;
  var show: (shown: Shown) => Promise<void>;
  var bridge: AppBridge;
}

/** What the specification has a host enforce for a view that declares no origins. */
const POLICY: string = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

globalThis.show = async ({ html, input, result }: Shown): Promise<void> => {
  const frame: HTMLIFrameElement = document.createElement("iframe");
  frame.setAttribute("sandbox", "allow-scripts");
  frame.setAttribute("csp", POLICY);
  frame.style.cssText = "width: 680px; border: 1px solid #dfe1e6; border-radius: 10px";
  document.body.append(frame);

  const host = { name: "peer", version: "1" };
  globalThis.bridge = new AppBridge(null, host, { serverTools: {} }, { hostContext: { theme: "light" } });
  bridge.oncalltool = (params) => callTool(params);
  bridge.addEventListener("sizechange", ({ height }) => (frame.style.height = `${height}px`));
  const initialized = new Promise((resolve) => bridge.addEventListener("initialized", resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow!, frame.contentWindow!));
  frame.srcdoc = html;
  await initialized;
  await bridge.sendToolInput({ arguments: input });
  await bridge.sendToolResult(result);
};
