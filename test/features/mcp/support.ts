import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { Readable } from "node:stream";
import { fileURLToPath } from "node:url";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer as createEverything } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { onTestFinished } from "vitest";
import { Servers } from "../../../src/features/mcp/servers.ts";
import { proxiedFetch } from "../../../src/model/http/proxied-fetch.ts";
import { Secrets } from "../../../src/secrets/secrets.ts";
import { loadSettings } from "../../../src/settings/settings.ts";
import { tempFolder } from "../../support/folder.ts";
import { bench } from "../../tools/bench.ts";

const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const node = (...args) => ({ command: process.execPath, args });

export const TINY = beside("tiny-server.mjs");
export const tiny = (habit = "", ...more) => node(TINY, habit, ...more);
export const NEWEST = node(beside("newest-server.mjs"), "stdio");
export const EVERYTHING = node(
  createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js"),
  "stdio",
);

export const fileOf = (mcpServers) => JSON.stringify({ mcpServers });

/** The servers that a home's and a trusted workspace's files set up, over a real toolbox. None is started. */
export async function setUp(homeFiles, { files = {}, env = {}, home = tempFolder(homeFiles) } = {}) {
  const box = bench(files);
  const all = { PATH: process.env.PATH, REINS_HOME: home.root, ...env };
  const settings = await loadSettings({ trust: true }, all, box.root);
  const secrets = new Secrets(box.root);
  // A test that signs in plays the browser itself.
  const context = { ...box.host, env: { ...settings.env, BROWSER: "true" }, secrets, fetch: proxiedFetch };
  const servers = new Servers(settings, context, {});
  onTestFinished(() => servers.close());
  return {
    ...box,
    home,
    secrets,
    servers,
    server: servers.all[0],
    names: () => box.toolbox.list().flatMap(({ spec, source }) => (source ? spec.name : [])),
    call: (name, args = {}, run = {}) => box.use(`mcp__s__${name}`, args, run),
  };
}

/** One server, called `s`. */
export async function connect(entry, options = {}) {
  const box = await setUp({ "mcp.json": fileOf({ s: entry }) }, options);
  await box.servers.start();
  return box;
}

export async function listen(handler) {
  const http = createServer(handler);
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    http.close();
    http.closeAllConnections();
  });
  return { http, origin: `http://127.0.0.1:${http.address().port}` };
}

/** Answers a request of Node's with a handler for the standard `fetch`. */
export async function answerWith(handler, request, response) {
  const { url, method, headers } = request;
  const body = method === "POST" ? Buffer.concat(await request.toArray()) : undefined;
  const answer = await handler.fetch(new Request(new URL(url, "http://localhost"), { method, headers, body }));
  response.writeHead(answer.status, Object.fromEntries(answer.headers)).flushHeaders();
  if (answer.body) Readable.fromWeb(answer.body).pipe(response);
  else response.end();
}

/** The reference server's own HTTP entry listens on every interface, so its core is served on loopback here. */
export async function serveEverything({ unknownSession = 404 } = {}) {
  const sessions = new Map();
  const state = { down: false, posts: 0 };
  const { http, origin } = await listen(async (request, response) => {
    if (state.down) return request.socket.destroy();
    if (request.headers.authorization !== "Bearer token") return response.writeHead(401).end("Who are you?");
    if (request.method === "POST") state.posts++;
    const id = request.headers["mcp-session-id"];
    if (id && !sessions.has(id)) return response.writeHead(unknownSession).end("No such session");
    if (id) return sessions.get(id).handleRequest(request, response);
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (fresh) => sessions.set(fresh, transport),
    });
    await createEverything().server.connect(transport);
    await transport.handleRequest(request, response);
  });
  const crash = () => {
    state.down = true;
    sessions.clear();
    http.closeAllConnections();
  };
  const config = { url: `${origin}/mcp`, headers: { authorization: "Bearer token" } };
  return { config, origin, state, sessions, crash };
}
