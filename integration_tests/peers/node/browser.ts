// A user who signs in at `oidc-provider` and agrees, or with DENY set, does not: node browser.ts LINK

const cookies = new Map<string, string>();
let url: string = process.argv[2];
let body: URLSearchParams | undefined;

for (let step = 0; step < 20; step++) {
  const headers = { cookie: [...cookies.values()].join("; ") };
  const form: RequestInit = body ? { method: "POST", body } : {};
  const response: Response = await fetch(url, { ...form, headers, redirect: "manual" });
  for (const cookie of response.headers.getSetCookie()) {
    cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
  }
  const prompt: string | undefined = /name="prompt" value="(\w+)"/.exec(await response.text())?.[1];
  const location: string | null = response.headers.get("location");
  body = undefined;
  if (location) {
    url = new URL(location, url).href;
  } else if (prompt && process.env.DENY) {
    url += "/abort";
  } else if (prompt) {
    body = new URLSearchParams({ prompt, login: "user", password: "any" });
  } else {
    break;
  }
}
