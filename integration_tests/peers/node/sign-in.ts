// `mcp-gen` signs in to the example through `oidc-provider`: node sign-in.ts

import assert from "node:assert/strict";
import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, beforeEach, test } from "node:test";
import { type Issuer, listen, startIssuer } from "./issuer.ts";

const home: string = mkdtempSync(join(tmpdir(), "sign-in-"));
const tokens: string = join(home, "mcp-gen/tokens");
process.chdir(home);

const keys = {
  p256: generateKeyPairSync("ec", { namedCurve: "P-256" }),
  p384: generateKeyPairSync("ec", { namedCurve: "P-384" }),
  rsa: generateKeyPairSync("rsa", { modulusLength: 2048 }),
  ed25519: generateKeyPairSync("ed25519"),
};
const issuer: Issuer = await startIssuer([
  ...Object.entries(keys).map(([name, { publicKey }]) => ({
    client_id: name,
    token_endpoint_auth_method: "private_key_jwt",
    jwks: { keys: [publicKey.export({ format: "jwk" })] },
  })),
  {
    client_id: "desktop",
    client_secret: "desktop-secret",
    application_type: "native",
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    redirect_uris: ["http://127.0.0.1/back"],
  },
]);

const placeholder: Server = createServer();
const address = `127.0.0.1:${await listen(placeholder)}`;
const url = `http://${address}/mcp`;
await once(placeholder.close(), "close");
const server: ChildProcess = spawn(
  "mcp-gen-example",
  ["--http", address, "--oauth-issuer", issuer.url, "--oauth-resource", url, "--oauth-scopes", "tickets:read"],
  { stdio: ["ignore", "ignore", "pipe"] },
);
await once(server.stderr!, "data");
server.stderr!.resume();

after(() => {
  server.kill();
  issuer.server.close().closeAllConnections();
  rmSync(home, { recursive: true });
});

beforeEach(() => {
  rmSync(tokens, { recursive: true, force: true });
  issuer.grants.length = 0;
});

/** Gives all that the command prints, which must hold no token. `script` gives it a terminal. */
async function run(command: string, { terminal = false, status = 0, env = {} } = {}): Promise<string> {
  const line = `mcp-gen ${command}`;
  const child = spawn(terminal ? "script" : "sh", terminal ? ["-qec", line, "/dev/null"] : ["-c", line], {
    env: { ...process.env, XDG_CONFIG_HOME: home, BROWSER: `node --no-warnings ${import.meta.dirname}/browser.ts`, ...env },
    timeout: 120_000,
  });
  let output = "";
  child.stdout.on("data", (chunk: Buffer) => (output += chunk));
  child.stderr.on("data", (chunk: Buffer) => (output += chunk));
  const [code] = await once(child, "close");
  assert.equal(code, status, `${line}\n${output}`);
  assert.doesNotMatch(output, /eyJ[\w-]+\.eyJ|s3cret|desktop-secret/);
  return output;
}

function savedFile(): string {
  return join(tokens, readdirSync(tokens).find((name) => name.endsWith(".json"))!);
}

async function loginExpired(flags = "", env = {}): Promise<void> {
  issuer.backdates = true;
  await run(`login ${url} ${flags}`, { terminal: true, env });
  issuer.backdates = false;
}

test("a 401 opens the browser, and the command goes on", async () => {
  assert.match(await run(`call --url ${url}`, { status: 1 }), /run `mcp-gen login`/);
  const output: string = await run(`call search_tickets query=x --url ${url}`, { terminal: true });
  assert.ok(output.includes(`${issuer.url}/auth?`), output);
  assert.equal(statSync(savedFile()).mode & 0o777, 0o600);

  assert.match(await run(`import mcp --url ${url}`), /search_tickets/);
  assert.match(await run(`call --url ${url} --protocol 2025-11-25`), /search_tickets/);
  assert.deepEqual(issuer.grants, ["authorization_code"]);
  assert.match(await run(`logout ${url}`), /Signed out/);
  await run(`call --url ${url}`, { status: 1 });
});

test("twenty processes refresh an expired token once, and then a scope is stepped up", async () => {
  await loginExpired();
  await Promise.all(Array.from({ length: 20 }, () => run(`call search_tickets query=x --url ${url}`)));
  assert.deepEqual(issuer.grants, ["authorization_code", "refresh_token"]);

  const create = `call create_ticket title=Smoke --url ${url}`;
  assert.match(await run(create, { status: 1 }), /tickets:write.*mcp-gen login/);
  assert.match(await run(create, { terminal: true }), /Smoke/);
  assert.deepEqual(JSON.parse(readFileSync(savedFile(), "utf8")).scopes, ["offline_access", "tickets:read", "tickets:write"]);
  await run(create);
  assert.deepEqual(issuer.grants, ["authorization_code", "refresh_token", "authorization_code"]);
});

test("twenty connections of a hub refresh once, as the client that was named at login", async () => {
  await loginExpired("--client-id desktop --redirect-url http://127.0.0.1:0/back", { MCP_CLIENT_SECRET: "desktop-secret" });
  const servers = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`desk${index}`, { url }]));
  writeFileSync("mcp.json", JSON.stringify({ servers }));
  assert.doesNotMatch(await run("call mcp_desk19_search_tickets query=x --config mcp.json"), /warning/);
  assert.deepEqual(issuer.grants, ["authorization_code", "refresh_token"]);
  assert.match(await run("logout --config mcp.json --server desk3"), /Signed out/);
});

test("the hub, `import mcp` and HTTP+SSE each sign in", async () => {
  writeFileSync("mcp.json", JSON.stringify({ servers: { a: { url }, b: { url }, old: { type: "sse", url: `${url}/sse` } } }));
  assert.match(await run("call --config mcp.json", { terminal: true }), /mcp_a_get_ticket.*mcp_b_get_ticket.*mcp_old_get_ticket/s);
  await run(`logout ${url}`);
  assert.match(await run(`import mcp --url ${url}`, { terminal: true }), /search_tickets/);
  assert.equal(issuer.grants.length, 3);
});

test("`test` signs in once, and leaves the refusals of steps to be judged", async () => {
  const search = { call: "search_tickets", with: { query: "x" } };
  const scenarios = [
    { name: "reads", steps: [search] },
    { name: "lacks a scope", steps: [{ call: "create_ticket", with: { title: "Smoke" }, expect: { status: 403 } }] },
    { name: "lacks a token", steps: [{ ...search, headers: { Authorization: null }, expect: { status: 401 } }] },
  ];
  writeFileSync("a.yaml", JSON.stringify({ scenarios }));
  const denied: string = await run(`test a.yaml --url ${url}`, { terminal: true, status: 1, env: { DENY: "1" } });
  assert.match(denied, /access_denied/);
  assert.equal(denied.split("To sign in").length, 2, denied);
  assert.match(await run(`test a.yaml --url ${url}`, { terminal: true }), /3 passed/);
  assert.deepEqual(issuer.grants, ["authorization_code"]);
});

test("client credentials need no terminal, step up, and save nothing", async () => {
  const call = `call create_ticket title=Smoke --url ${url} --client-credentials --issuer ${issuer.url} --client-id`;
  await run(`${call} nightly`, { env: { MCP_CLIENT_SECRET: "s3cret +/" } });
  assert.deepEqual(issuer.grants, ["client_credentials", "client_credentials"]);
  assert.match(await run(`${call} nightly`, { status: 1, env: { MCP_CLIENT_SECRET: "s3cret" } }), /invalid_client/);
  for (const [name, { privateKey }] of Object.entries(keys)) {
    writeFileSync("key.pem", privateKey.export({ type: "pkcs8", format: "pem" }));
    await run(`${call} ${name} --client-key key.pem`);
  }
  writeFileSync("key.pem", keys.p256.privateKey.export({ type: "sec1", format: "pem" }));
  assert.match(await run(`${call} p256 --client-key key.pem`, { status: 1 }), /openssl pkcs8/);
  const login = `login ${url} --client-credentials --client-id nightly`;
  assert.match(await run(login, { env: { MCP_CLIENT_SECRET: "s3cret +/" } }), /Nothing is saved/);
  assert.throws(() => readdirSync(tokens));
});

test("a command that waits for another's lock can be stopped", async () => {
  await run(`login ${url}`, { terminal: true });
  const stopped: string[] = ["timeout", "--foreground", "--kill-after=20", "1", "mcp-gen", "logout", url];
  const env = { ...process.env, XDG_CONFIG_HOME: home };
  // The status is 137 if it had to be killed.
  assert.equal(spawnSync("flock", [savedFile().replace(/json$/, "lock"), ...stopped], { env }).status, 124);
});

test("a damaged or newer file is refused by name, and left as it is", async () => {
  await run(`login ${url}`, { terminal: true });
  for (const [text, cause] of [['{"version": 2}', "format version 2"], ["{", "damaged"]]) {
    writeFileSync(savedFile(), text);
    for (const command of [`call --url ${url}`, `login ${url}`]) {
      const output: string = await run(command, { terminal: true, status: 1 });
      assert.ok(output.includes(savedFile()) && output.includes(cause), output);
    }
    assert.equal(readFileSync(savedFile(), "utf8"), text);
  }
  assert.match(await run(`logout ${url}`), /Signed out/);
});

// Behind a proxy a server counts as remote. The proxy, the server and its target are all on loopback.
test("a remote server cannot point the client at this machine", async (context) => {
  const remote = "https://mcp.example.test";
  const subject = "-subj /CN=mcp -addext subjectAltName=DNS:mcp.example.test -addext basicConstraints=CA:FALSE";
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout tls.key -out tls.pem ${subject}`;
  execFileSync("openssl", request.split(" "), { stdio: "ignore" });

  let visits = 0;
  const target: Server = createServer((_, response) => response.writeHead(404).end()).on("connection", () => visits++);
  const port: number = await listen(target);
  let links: Record<string, string> = {};
  const mock = createTlsServer({ key: readFileSync("tls.key"), cert: readFileSync("tls.pem") }, (incoming, response) => {
    const { metadata = `${remote}/metadata`, redirect, issuer: named = remote, ...endpoints } = links;
    if (incoming.url === "/mcp") {
      response.writeHead(401, { "www-authenticate": `Bearer resource_metadata="${metadata}"` }).end();
    } else if (redirect) {
      response.writeHead(302, { location: redirect }).end();
    } else if (incoming.url === "/metadata") {
      response.end(JSON.stringify({ resource: `${remote}/mcp`, authorization_servers: [named] }));
    } else {
      const own = { issuer: remote, authorization_endpoint: remote, token_endpoint: remote, registration_endpoint: remote };
      response.end(JSON.stringify({ ...own, code_challenge_methods_supported: ["S256"], client_id: "a", ...endpoints }));
    }
  });
  const mockPort: number = await listen(mock);
  const proxy: Server = createServer().on("connect", (_, socket) => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const tunnel = connect(mockPort, "127.0.0.1").on("error", () => socket.destroy());
    socket.on("error", () => tunnel.destroy()).pipe(tunnel).pipe(socket);
  });
  const proxyUrl = `http://127.0.0.1:${await listen(proxy)}`;
  const env = { HTTPS_PROXY: proxyUrl, https_proxy: proxyUrl, NO_PROXY: "", no_proxy: "", SSL_CERT_FILE: "tls.pem" };
  context.after(() => [target, mock, proxy].forEach((one) => one.close().closeAllConnections()));

  const here = `http://127.0.0.1:${port}`;
  for (links of [
    { metadata: here },
    { metadata: `https://localhost:${port}` },
    { metadata: `https://0x7f.1:${port}` },
    { metadata: `https://[::ffff:127.0.0.1]:${port}` },
    { redirect: here },
    { issuer: here },
    { registration_endpoint: here },
    { authorization_endpoint: here },
    { token_endpoint: here },
  ]) {
    assert.match(await run(`call --url ${remote}/mcp`, { terminal: true, status: 1, env }), /private address/);
  }
  assert.equal(visits, 0);

  links = { issuer: here };
  assert.match(await run(`call --url ${remote}/mcp --issuer ${here}`, { status: 1, env }), /HTTP 404/);
  assert.ok(visits > 0);
});
