// A real authorization server, `oidc-provider`, on loopback. Alone, it serves until it is stopped: node issuer.ts

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";

const SCOPES: string[] = ["tickets:read", "tickets:write"];

export interface Issuer {
  url: string;
  server: Server;
  /** The type of each grant that it has answered, marked with `!` if it refused. */
  grants: string[];
  /** While this is set, its access tokens have expired already. */
  backdates: boolean;
}

export async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** It knows the client `nightly`, whose secret is `s3cret +/`, and those in `clients`. */
export async function startIssuer(clients: object[] = []): Promise<Issuer> {
  const server: Server = createServer();
  const issuer: Issuer = { url: `http://127.0.0.1:${await listen(server)}`, server, grants: [], backdates: false };
  const unattended = { grant_types: ["client_credentials"], redirect_uris: [], response_types: [] };
  const provider = new Provider(issuer.url, {
    clients: [{ client_id: "nightly", client_secret: "s3cret +/" }, ...clients].map((client) => ({ ...unattended, ...client })),
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    enabledJWA: { clientAuthSigningAlgValues: ["ES256", "ES384", "RS256", "EdDSA"] },
    scopes: ["openid", "offline_access"],
    rotateRefreshToken: true,
    features: {
      clientCredentials: { enabled: true },
      registration: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_: unknown, audience: string) => ({ audience, scope: SCOPES.join(" "), accessTokenFormat: "jwt" }),
      },
    },
    formats: {
      customizers: {
        jwt: (_context: unknown, _token: unknown, jwt: { payload: { exp: number } }): void => {
          jwt.payload.exp -= issuer.backdates ? 86_400 : 0;
        },
      },
    },
  });
  type Context = { oidc: { params?: { grant_type: string } } };
  provider.on("grant.success", ({ oidc }: Context) => issuer.grants.push(`${oidc.params?.grant_type}`));
  provider.on("grant.error", ({ oidc }: Context) => issuer.grants.push(`${oidc.params?.grant_type}!`));
  server.on("request", provider.callback());
  return issuer;
}

if (process.argv[1] === import.meta.filename) {
  console.error(`listening on ${(await startIssuer()).url}`);
}
