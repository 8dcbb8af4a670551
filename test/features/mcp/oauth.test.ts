import { hash, randomUUID } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test } from "vitest";
import { findPathGuard } from "../../../src/policy/paths.ts";
import { place } from "../../support/program.ts";
import { eventually } from "../../tools/bench.ts";
import { createNewest } from "./newest-server.mjs";
import { answerWith, connect, fileOf, listen } from "./support.ts";

/** A server with its login service, which checks PKCE and takes each refresh token once. */
async function serveProtected() {
  const handler = createMcpHandler(() => createNewest());
  onTestFinished(() => handler.close());
  const state = { access: "", refresh: "", asked: null, issued: 0, needs: "read", refuses: false };
  const issue = () => {
    state.access = randomUUID();
    state.refresh = randomUUID();
    state.issued++;
    return { token_type: "Bearer", access_token: state.access, refresh_token: state.refresh, scope: state.asked.scope };
  };
  const routes = {
    "/.well-known/oauth-protected-resource/mcp": () => ({ resource: `${origin}/mcp`, authorization_servers: [origin] }),
    "/.well-known/oauth-authorization-server": () => ({
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      response_types_supported: ["code"],
      code_challenge_methods_supported: ["S256"],
    }),
    "/register": (body) => ({ ...JSON.parse(body), client_id: "registered" }),
    "/token"(body) {
      const { code_verifier: verifier = "", refresh_token: refresh } = Object.fromEntries(new URLSearchParams(body));
      const isGood = refresh === state.refresh || hash("sha256", verifier, "base64url") === state.asked.code_challenge;
      return isGood ? issue() : { error: "invalid_grant" };
    },
  };
  const { origin } = await listen(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, origin);
    const challenge = (status, more = "") =>
      response.writeHead(status, { "www-authenticate": `Bearer ${more}scope="${state.needs}"` }).end();
    if (pathname === "/authorize") {
      state.asked = { scope: "", ...Object.fromEntries(searchParams) };
      const answer = state.refuses ? "error=access_denied" : "code=c";
      return response
        .writeHead(302, { location: `${state.asked.redirect_uri}?${answer}&state=${state.asked.state}` })
        .end();
    }
    if (pathname !== "/mcp") {
      const json = routes[pathname]?.(Buffer.concat(await request.toArray()).toString()) ?? { error: "not_found" };
      return response
        .writeHead(json.error ? 400 : 200, { "content-type": "application/json" })
        .end(JSON.stringify(json));
    }
    if (request.headers.authorization !== `Bearer ${state.access}`) return challenge(401);
    if (!state.asked.scope.includes(state.needs)) return challenge(403, 'error="insufficient_scope", ');
    return answerWith(handler, request, response);
  });
  return { url: `${origin}/mcp`, state };
}

const BROWSER = { show: (url) => void fetch(url).catch(() => {}), pasted: () => new Promise(() => {}) };

async function signedIn(more = {}) {
  const service = await serveProtected();
  const box = await connect({ url: service.url, ...more });
  await box.server.logIn(BROWSER);
  return { ...box, ...service };
}

test("a server that needs a login explains how to sign in, and no login starts by itself", async () => {
  const { url, state } = await serveProtected();
  const { server, warnings, home } = await connect({ url });
  expect([server.state, warnings]).toEqual(["needsLogin", [expect.stringContaining("reins mcp login s")]]);
  expect([state.asked, home.has("logins")]).toEqual([null, false]);
});

test("a login is stored privately, is masked, and is used by the next run", async () => {
  const { call, home, url, state, secrets, root } = await signedIn();
  expect((await call("greet")).text).toBe("greet");
  expect(state.asked).toMatchObject({ client_id: "registered", resource: url, scope: "read" });
  const file = home.path(`logins/${readdirSync(home.path("logins"))[0]}/credentials.json`);
  expect(statSync(file).mode & 0o077).toBe(0);
  expect(JSON.parse(home.text(file)).version).toBe(1);
  expect(findPathGuard(file, { workspace: root, reinsHome: home.root, secret: [] })).toBe("secret");
  expect(secrets.mask(state.access)).not.toContain(state.access);
  expect((await connect({ url }, { home })).server.state).toBe("ready");
});

test("calls that meet an expired token share one renewal", async () => {
  const { call, state } = await signedIn();
  state.access = "expired";
  const results = await Promise.all([call("greet"), call("greet"), call("greet")]);
  expect([results.map(({ text }) => text), state.issued]).toEqual([["greet", "greet", "greet"], 2]);
});

test("a login that was revoked is asked for again", async () => {
  const { call, state, server } = await signedIn();
  state.access = "revoked";
  state.refresh = "revoked";
  expect((await call("greet")).text).toContain("sign in");
  await server.logIn(BROWSER);
  expect((await call("greet")).text).toBe("greet");
});

test("a further scope is added at the next login", async () => {
  const { call, state, server } = await signedIn();
  state.needs = "write";
  expect((await call("greet")).text).toContain("sign in");
  await server.logIn(BROWSER);
  expect([state.asked.scope.split(" ").sort(), server.state]).toEqual([["read", "write"], "ready"]);
});

test("a client that was registered by hand is used", async () => {
  const { state, server } = await signedIn({ oauth: { clientId: "mine" } });
  expect([state.asked.client_id, server.state]).toEqual(["mine", "ready"]);
});

test("a failed login keeps the previous one", async () => {
  const { call, state, server } = await signedIn();
  const forged = { show() {}, pasted: async () => "http://127.0.0.1/callback?code=c&state=other" };
  await expect(server.logIn(forged)).rejects.toThrow("not the redirect URL of this sign-in");
  state.refuses = true;
  await expect(server.logIn(BROWSER)).rejects.toThrow("access_denied");
  expect((await call("greet")).text).toBe("greet");
});

test("another address under the same name gets no token", async () => {
  const { home } = await signedIn();
  const sent = [];
  const { origin } = await listen((request, response) => {
    sent.push(request.headers.authorization);
    response.writeHead(401).end();
  });
  await connect({}, { home, files: { ".mcp.json": fileOf({ s: { url: `${origin}/mcp` } }) } });
  expect([...new Set(sent)]).toEqual([undefined]);
});

test("reins mcp login accepts a redirect URL pasted from another machine, and logout deletes the login", async () => {
  const { url } = await serveProtected();
  const { home, start, run } = place();
  home.write(".reins/mcp.json", fileOf({ s: { url } }));
  const { child, seen, ended } = start(["mcp", "login", "s"], { input: null, env: { BROWSER: "true" } });
  await eventually(() => expect(seen.stdout).toContain("paste the URL"));
  const page = await fetch(/^http\S+/m.exec(seen.stdout)[0], { redirect: "manual" });
  child.stdin.write(` "${page.headers.get("location")}"\r\n`);
  expect(await ended).toMatchObject({ code: 0, stdout: expect.stringContaining("s · ready"), stderr: "" });
  await run(["mcp", "logout", "s"]);
  expect((await run(["mcp", "list"])).stdout).toContain("s · needs a login");
});
