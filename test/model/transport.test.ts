import { once } from "node:events";
import { createConnection, createServer } from "node:net";
import { pipeline } from "node:stream";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { timeoutsFor } from "../../src/model/endpoint.ts";
import { proxyFor } from "../../src/model/http/proxy.ts";
import { DONE, KEY, MODEL, serve } from "../support/endpoint.ts";
import { connect, HELLO, listen, newMemory, start } from "./support.ts";

test.each([
  ["/v1", ""],
  ["/v1", "/"],
  ["/api", "/api/v1/"],
])("an API at %j is found from %j, and remembered", async (prefix, given) => {
  const memory = newMemory();
  const server = await serve(() => DONE, { prefix });
  const { ask, retries } = connect(server.origin + given, {}, memory);
  await ask();
  expect(retries).toMatchObject([{ change: `baseUrl: ${server.url}` }]);
  expect((await connect(server.origin + given, {}, memory).attempt()).text).toBe(DONE.text);
});

test.each(["<!doctype html><title>Dashboard</title>", '{"error":"Unexpected endpoint or method."}'])(
  "a 200 with %j is a wrong path too",
  async (page) => {
    const { origin } = await listen(({ url }, response) => response.end(url.startsWith("/v1/") ? HELLO : page));
    expect((await connect(origin).ask()).text).toBe("Hi");
  },
);

test("when neither path works, the one that was given is named, each time", async () => {
  const { origin, seen } = await listen((_request, response) => response.writeHead(404).end());
  const { ask } = connect(`${origin}/paas/v4`);
  const failure = { kind: "path", url: `${origin}/paas/v4/chat/completions` };
  await expect(ask()).rejects.toMatchObject({ failure });
  await expect(ask()).rejects.toMatchObject({ failure });
  expect(seen).toHaveLength(8);
});

test("a temporary 404 does not leave the model stuck on the alternative path", async () => {
  const statuses = [404, 403, 200];
  const { origin, seen } = await listen((_request, response) => response.writeHead(statuses.shift() ?? 404).end(HELLO));
  const { ask } = connect(`${origin}/v1`);
  await expect(ask()).rejects.toThrow();
  await ask();
  expect(seen[2].url).toBe("/v1/chat/completions");
});

test("the URL's query is sent, but neither shown nor stored", async () => {
  const memory = newMemory();
  const server = await serve([DONE]);
  const { ask, retries } = connect(`${server.origin}?token=hush`, {}, memory);
  await ask();
  expect(server.last.url).toBe("/v1/chat/completions?token=hush");
  expect(JSON.stringify([retries, memory.all()])).not.toContain("hush");
});

test("models are also listed from the alternative path", async () => {
  const server = await serve([]);
  expect(await connect(server.origin).model.list()).toEqual([MODEL, "test-small"]);
});

test.each([[{ data: [{ id: "b" }, { id: "a" }, {}], message: "ok" }], [[{ id: "b" }, { id: "a" }]]])(
  "models are listed from %j",
  async (body) => {
    const { origin } = await listen((_request, response) => response.end(JSON.stringify(body)));
    expect(await connect(origin).model.list()).toEqual(["a", "b"]);
  },
);

test("a missing model list is a failure that is not retried", async () => {
  const { origin } = await listen((_request, response) => response.writeHead(404).end());
  const { model } = connect(origin, {}, { recall: () => ({ api: "responses" }), keep() {} });
  await expect(model.list()).rejects.toMatchObject({ failure: { kind: "path", url: `${origin}/models` }, remedy: {} });
});

test.each([301, 307])("a %d redirect is named and not followed", async (status) => {
  const elsewhere = await listen((_request, response) => response.end(HELLO));
  const { origin } = await listen((_request, response) =>
    response.writeHead(status, { location: elsewhere.origin }).end("<title>Moved</title>"),
  );
  await expect(connect(origin).ask()).rejects.toMatchObject({
    failure: { kind: "path", message: `→ ${elsewhere.origin}` },
  });
  expect(elsewhere.seen).toEqual([]);
});

test("the settings' headers are sent, and nothing from the SDK's variables", async () => {
  for (const name of ["API_KEY", "ORG_ID", "PROJECT_ID"]) vi.stubEnv(`OPENAI_${name}`, "stray");
  vi.stubEnv("OPENAI_CUSTOM_HEADERS", "x-more: stray");
  const server = await serve([DONE], { key: "" });
  await connect(server.url, { apiKey: undefined, headers: { "User-Agent": "mine" } }).ask();
  expect(server.last.headers["user-agent"]).toBe("mine");
  expect(JSON.stringify(server.last.headers)).not.toMatch(/stray|authorization|stainless/);
});

test("requests share a connection", async () => {
  const { origin, seen } = await listen((_request, response) => response.end(HELLO));
  const { ask } = connect(origin);
  for (let i = 0; i < 12; i++) await ask();
  expect(new Set(seen.map(({ socket }) => socket)).size).toBeLessThan(6);
});

test("a connection that breaks before any answer is a network failure", async () => {
  const { refusal } = await start([{ raw: (response) => response.destroy() }]);
  expect(await refusal()).toMatchObject({
    failure: { kind: "network", message: "socket hang up" },
    remedy: { retries: 3 },
  });
});

test.each([
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
])("a reply and a refusal that are compressed with %s are read", async (encoding, compress) => {
  const compressed = (status, text) => ({
    raw: (response) => response.writeHead(status, { "content-encoding": encoding }).end(compress(text)),
  });
  const { attempt, refusal } = await start([compressed(200, HELLO), compressed(401, '{"error":"Who are you?"}')]);
  expect((await attempt()).text).toBe("Hi");
  expect((await refusal()).failure.message).toContain("Who are you?");
});

test("plain HTTP goes through the proxy, with its credentials", async () => {
  const proxy = await listen((_request, response) => response.end(HELLO));
  vi.stubEnv("HTTP_PROXY", `http://me:hush@${proxy.host}`);
  expect((await connect("http://models.invalid/v1").ask()).text).toBe("Hi");
  expect(proxy.seen.slice(0, 1)).toMatchObject([
    {
      url: "http://models.invalid/v1/chat/completions",
      headers: { "proxy-authorization": `Basic ${btoa("me:hush")}` },
    },
  ]);
});

test.each([
  ["http://me:hush@", "HTTP/1.1 407 Who?\r\ncontent-length: 0\r\n\r\n", "proxy"],
  ["", "HTTP/1.1 401 Unauthorized\r\ncontent-length: 0\r\n\r\n", "proxy"],
  ["", "HTTP/1.1 403 Forbidden\r\n\r\n", "proxy"],
  ["", "HTTP/1.1 502 Bad Gateway\r\n\r\n", "network"],
  ["", "", "network"],
])("HTTPS asks the proxy %j for a tunnel, and a failure names the proxy", async (start, answer, kind) => {
  const proxy = await listen(() => {});
  const tunnels = [];
  proxy.server.on("connect", ({ url, headers }, socket) => {
    tunnels.push({ url, headers });
    socket.on("error", () => {}).end(answer);
  });
  vi.stubEnv("HTTPS_PROXY", start + proxy.host);
  const { failure } = await connect("https://models.invalid/v1").refusal();
  expect(failure).toMatchObject({ kind, proxy: proxy.host });
  expect(tunnels).toMatchObject([{ url: "models.invalid:443" }]);
  expect(JSON.stringify([failure, tunnels])).not.toMatch(new RegExp(`hush|${KEY}`));
});

test.each(["socks5", "socks5h"])("a %s proxy is given the host's name, and carries the request", async (scheme) => {
  const server = await serve([DONE]);
  const asked = [];
  const proxy = createServer(async (socket) => {
    await once(socket, "data");
    socket.write(Buffer.from([5, 0]));
    const [request] = await once(socket, "data");
    asked.push(request.toString("latin1", 5, 5 + request[4]));
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    pipeline(socket, createConnection(new URL(server.url).port, "127.0.0.1"), socket, () => {});
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  vi.stubEnv("ALL_PROXY", `${scheme}://127.0.0.1:${proxy.address().port}`);
  expect((await connect("http://models.invalid/v1").ask()).text).toBe(DONE.text);
  expect(asked[0]).toBe("models.invalid");
});

test("a login page in front of the endpoint is not reported as a wrong key", async () => {
  const { refusal } = await start([{ status: 401, headers: { "www-authenticate": 'Basic realm="x"' }, body: "" }]);
  expect((await refusal()).failure.kind).toBe("proxy");
});

test.each([
  ["http://localhost:8080/v1", undefined, 2_300_000],
  ["http://192.168.1.7:11434/v1", undefined, 2_300_000],
  ["https://gateway.example.com/v1", undefined, 300_000],
  ["http://localhost:8080/v1", 9000, 9000],
])("%s, with a timeout of %s, may read 10,000 tokens for %d ms", (baseUrl, idleTimeoutMs, firstMs) => {
  expect(timeoutsFor({ baseUrl, idleTimeoutMs }, 10_000)).toEqual({ firstMs, idleMs: idleTimeoutMs ?? 300_000 });
});

test("loopback is reached directly", async () => {
  const proxy = await listen((_request, response) => response.end(HELLO));
  vi.stubEnv("HTTP_PROXY", proxy.origin);
  expect((await (await start([DONE])).ask()).text).toBe(DONE.text);
  expect(proxy.seen).toEqual([]);
});

test.each([
  ["https://models.invalid", "https://proxy.invalid/"],
  ["https://a.inside.invalid", undefined],
  ["https://localhost:8080", undefined],
  ["https://[::1]", undefined],
])("the proxy for %s is %s", (url, proxy) => {
  vi.stubEnv("HTTPS_PROXY", "https://proxy.invalid");
  vi.stubEnv("NO_PROXY", ".inside.invalid");
  expect(proxyFor(new URL(url))?.href).toBe(proxy);
});
