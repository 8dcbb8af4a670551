import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer as createEverything } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { readServers } from "../../src/extensions/mcp/config.ts";
import { McpServer } from "../../src/extensions/mcp/server.ts";
import { tempFolder } from "../support/folder.ts";
import { bench, eventually, isAlive } from "../tools/bench.ts";

const EVERYTHING = createRequire(import.meta.url).resolve("@modelcontextprotocol/server-everything/dist/index.js");
const TINY = fileURLToPath(new URL("tiny-server.mjs", import.meta.url));
const tiny = (habit = "") => ({ command: process.execPath, args: [TINY, habit] });

function launch(config) {
  const box = bench();
  const server = new McpServer("s", config, box.host);
  onTestFinished(() => server.close());
  const names = () => [...box.toolbox.toolsFor().keys()].slice(8);
  return { ...box, server, names, call: (name, args, run) => box.use(`mcp__s__${name}`, args, run) };
}

async function connect(config) {
  const box = launch(config);
  await box.server.started;
  return box;
}

/** The reference server's own HTTP entry listens on every interface, so its core is served on loopback here. */
async function serveEverything() {
  const sessions = new Map();
  const state = { down: false, posts: 0 };
  const http = createServer(async (request, response) => {
    if (state.down) return request.socket.destroy();
    if (request.headers.authorization !== "Bearer token") return response.writeHead(401).end("Who are you?");
    if (request.method === "POST") state.posts++;
    const id = request.headers["mcp-session-id"];
    if (id) return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (fresh) => sessions.set(fresh, transport),
    });
    await createEverything().server.connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const crash = () => {
    state.down = true;
    sessions.clear();
    http.closeAllConnections();
  };
  onTestFinished(() => {
    http.close();
    crash();
  });
  const config = { url: `http://127.0.0.1:${http.address().port}/mcp`, headers: { authorization: "Bearer token" } };
  return { config, state, crash };
}

test.each([
  ["stdio", async () => ({ command: process.execPath, args: [EVERYTHING, "stdio"] })],
  ["HTTP", async () => (await serveEverything()).config],
])("the reference server works over %s", async (_, configure) => {
  const { server, call, warnings, prepare } = await connect(await configure());
  expect(server.state).toBe("ready");
  expect((await call("echo", { message: "你好" })).text).toBe("Echo: 你好");
  expect((await call("get-sum", { a: 2, b: "3" })).text).toContain("5");
  expect((await call("get-sum", { a: 2 })).status).toBe("failed");
  expect((await call("get-tiny-image")).text).toContain("[image (image/png), which cannot be shown here]");
  expect((await call("get-resource-links", { count: 1 })).text).toContain("[link: ");
  expect((await call("get-resource-reference")).text).toContain("plaintext resource");
  expect(prepare("mcp__s__echo", { message: "" }).effect).toMatchObject({ kind: "external", readOnly: true });
  expect(warnings).toEqual([]);
});

describe("a remote server", () => {
  test("that dies in a call costs one notice, and is used again once it is back", async () => {
    const { config, state, crash } = await serveEverything();
    const { server, call, warnings } = await connect(config);
    const posts = state.posts;
    const result = call("trigger-long-running-operation", { duration: 5, steps: 1 });
    await eventually(() => expect(state.posts).toBeGreaterThan(posts));
    crash();
    expect((await result).text).toContain("has stopped");
    expect((await call("echo", { message: "a" })).text).toContain("has stopped");
    state.down = false;
    expect((await call("echo", { message: "a" })).text).toBe("Echo: a");
    expect([server.state, warnings.length]).toEqual(["ready", 1]);
  });

  test("that turns Reins away is quoted", async () => {
    const { warnings } = await connect({ url: (await serveEverything()).config.url });
    expect(warnings).toEqual([expect.stringContaining("Who are you?")]);
  });
});

describe("a local server", () => {
  test("has every page listed, under safe names that reach the right tool", async () => {
    const { names, use, server, prepare } = await connect(tiny());
    expect([server.toolCount, names().filter((name) => /^mcp__s__[\w-]{1,56}$/.test(name)).length]).toEqual([9, 9]);
    const answers = await Promise.all(
      names()
        .slice(5)
        .map((name) => use(name)),
    );
    expect(answers.map(({ text }) => text)).toEqual(["a.b", "a/b", "天气", "x".repeat(80)]);
    expect(prepare("mcp__s__change", {}).effect.readOnly).toBe(false);
  });

  test.each([
    ["circular", 0],
    ["malformed", 1],
  ])("with a %s list keeps its good tools", async (habit, notices) => {
    const { server, warnings } = await connect(tiny(habit));
    expect([server.state, server.toolCount, warnings.length]).toEqual(["ready", 9, notices]);
  });

  test("may refuse, say nothing, and change its list", async () => {
    const { call, names } = await connect(tiny());
    expect(await call("refuse")).toEqual({ status: "failed", text: "no such city" });
    expect(await call("silent")).toEqual({ status: "ok", text: "" });
    await call("change");
    await eventually(() => expect(names()).toEqual(["mcp__s__fresh"]));
  });

  test("hears of an interrupt", async () => {
    const { call, has } = await connect(tiny());
    const user = new AbortController();
    const result = call("hang", {}, { signal: user.signal });
    await eventually(() => expect(has("hanging")).toBe(true));
    user.abort();
    await result;
    await eventually(() => expect(has("cancelled")).toBe(true));
    expect((await call("silent")).status).toBe("ok");
  });

  test("that hangs is timed out", async () => {
    const { call } = await connect({ ...tiny(), timeout_s: 0.05 });
    expect((await call("hang")).text).toContain("timed out");
  });

  test("that dies costs one notice with its last words", async () => {
    const { call, server, warnings } = await connect(tiny());
    for (const name of ["die", "silent"]) expect((await call(name)).text).toContain("has stopped");
    expect([server.state, warnings]).toEqual(["failed", [expect.stringContaining("out of memory")]]);
  });

  test.each([
    [{ command: "./absent-program" }, 'no program "./absent-program"'],
    [{ command: "sh", args: ["-c", 'echo "bad $A" >&2'], env: { A: "token" } }, "bad token"],
    [{ command: "sh", args: "wrong" }, "args"],
    [{ url: "not a url" }, "Invalid URL"],
    [{}, "neither"],
  ])("set up as %j costs one notice", async (config, words) => {
    const { server, warnings } = await connect(config);
    expect([server.state, warnings]).toEqual(["failed", [expect.stringContaining(words)]]);
  });

  test("that never answers can be closed in silence", async () => {
    const { server, warnings, has } = launch(tiny("mute"));
    await eventually(() => expect(has("pid")).toBe(true));
    server.close();
    await server.started;
    expect([server.state, warnings]).toEqual(["closed", []]);
  });

  test("is out of reach of the terminal's Ctrl+C, and ends with Reins even after its launcher has gone", async () => {
    const args = ["-c", 'exec 3<&0; "$0" "$1" stubborn <&3 & echo $$ > launcher; wait', process.execPath, TINY];
    const { server, processes, text } = await connect({ command: "sh", args });
    const launcher = Number(text("launcher"));
    expect(process.kill(-launcher, 0), "it leads a process group").toBe(true);
    process.kill(launcher);
    await eventually(() => expect(server.state).toBe("failed"));
    await processes.close();
    await eventually(() => expect(isAlive(text("pid"))).toBe(false));
  });
});

describe("a file of servers", () => {
  test("has its variables filled in, and its disabled servers left out", () => {
    const mcpServers = { a: { args: [`$\{A}`, `$\{B:-b}`, "$A"] }, off: { disabled: true } };
    const path = tempFolder().write("mcp.json", JSON.stringify({ mcpServers }));
    expect(readServers(path, { A: '"$&' })).toEqual({ a: { args: ['"$&', "b", "$A"] } });
    expect(readServers(`${path}.absent`, {})).toEqual({});
  });

  test.each(["{", "[]", '{"mcpServers":{"a":1}}'])("that holds %s is named", (content) => {
    expect(() => readServers(tempFolder().write("mcp.json", content), {})).toThrow("mcp.json");
  });
});
