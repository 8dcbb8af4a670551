import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { createServer as createEverything } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { eventually, isAlive } from "../../tools/bench.ts";
import { createNewest } from "./newest-server.mjs";
import {
  answerWith,
  connect,
  EVERYTHING,
  fileOf,
  listen,
  NEWEST,
  serveEverything,
  setUp,
  TINY,
  tiny,
} from "./support.ts";

async function serveEvents() {
  let transport = null;
  const { origin } = await listen((request, response) => {
    if (request.url.startsWith("/messages")) return transport.handlePostMessage(request, response);
    if (request.method !== "GET") return response.writeHead(405).end();
    transport = new SSEServerTransport("/messages", response);
    return createEverything().server.connect(transport);
  });
  return { url: `${origin}/sse` };
}

test.each([
  ["stdio", async () => EVERYTHING],
  ["HTTP", async () => (await serveEverything()).config],
  ["HTTP, though its entry says sse", async () => ({ ...(await serveEverything()).config, type: "sse" })],
  ["the older event stream", serveEvents],
])("the reference server works over %s", async (_, configure) => {
  const { server, call, warnings, prepare } = await connect(await configure());
  expect(server.state).toBe("ready");
  expect((await call("echo", { message: "你好" })).text).toBe("Echo: 你好");
  expect((await call("get-sum", { a: 2, b: "3" })).text).toContain("5");
  expect((await call("get-sum", { a: 2 })).status).toBe("failed");
  expect((await call("get-tiny-image")).images).toEqual([expect.stringMatching(/^data:image\/png;base64,/)]);
  const weather = await call("get-structured-content", { location: "Chicago" });
  expect(JSON.parse(weather.text), "data that comes twice is read once").toHaveProperty("temperature");
  expect((await call("get-resource-links", { count: 1 })).text).toContain("[link: ");
  expect((await call("get-resource-reference")).text).toContain("plaintext resource");
  expect(prepare("mcp__s__echo", { message: "" }).effect).toMatchObject({ kind: "external", readOnly: true });
  expect(warnings).toEqual([]);
});

test.each([
  ["2026-07-28", NEWEST, "greet"],
  ["2025-11-25", tiny(), "silent"],
  ["2024-11-05", tiny("old"), "silent"],
])("the revision %s is spoken on stdio", async (revision, entry, tool) => {
  const { server, call, warnings } = await connect(entry);
  expect([server.revision, (await call(tool)).status, warnings]).toEqual([revision, "ok", []]);
});

describe("a remote server", () => {
  test("of the newest revision reports a changed list", async () => {
    const tools = ["greet"];
    const handler = createMcpHandler(() => createNewest(tools));
    onTestFinished(() => handler.close());
    const { origin } = await listen((request, response) => answerWith(handler, request, response));
    const { server, call, names } = await connect({ url: origin });
    expect([server.revision, server.instructions]).toEqual(["2026-07-28", "Greet first."]);
    expect((await call("greet")).text).toBe("greet");
    tools.push("part");
    handler.notify.toolsChanged();
    await eventually(() => expect(names()).toEqual(["mcp__s__greet", "mcp__s__part"]));
  });

  test.each([404, 400])(
    "that answers %d for an expired session gets the calls again in a new session",
    async (status) => {
      const { config, sessions } = await serveEverything({ unknownSession: status });
      const { call, warnings } = await connect(config);
      sessions.clear();
      const results = await Promise.all(["a", "b"].map((message) => call("echo", { message })));
      expect([results.map(({ text }) => text), warnings]).toEqual([["Echo: a", "Echo: b"], []]);
    },
  );

  test("is reached through the user's proxy", async () => {
    const { config, origin } = await serveEverything();
    vi.stubEnv("HTTP_PROXY", origin);
    onTestFinished(() => void vi.unstubAllEnvs());
    const { call } = await connect({ ...config, url: "http://tools.invalid/mcp" });
    expect((await call("echo", { message: "far" })).text).toBe("Echo: far");
  });

  test("that dies during a call gets one warning, and is used again once it is back", async () => {
    const { config, state, crash } = await serveEverything();
    const { server, call, warnings } = await connect(config);
    const posts = state.posts;
    const result = call("trigger-long-running-operation", { duration: 5, steps: 1 });
    await eventually(() => expect(state.posts).toBeGreaterThan(posts));
    crash();
    expect((await result).text).toContain("has stopped");
    expect((await call("echo", { message: "a" })).text).toContain("is not available");
    state.down = false;
    expect((await call("echo", { message: "a" })).text).toBe("Echo: a");
    expect([server.state, warnings.length]).toEqual(["ready", 1]);
  });

  test("that rejects the connection has its message shown", async () => {
    const { warnings } = await connect({ url: (await serveEverything()).config.url });
    expect(warnings).toEqual([expect.stringContaining("Who are you?")]);
  });
});

describe("a local server", () => {
  test("has every page listed, under safe names that reach the right tool", async () => {
    const { names, use, server, prepare } = await connect(tiny());
    expect([server.tools.length, names().filter((name) => /^mcp__s__[\w-]{1,56}$/.test(name)).length]).toEqual([9, 9]);
    const answers = await Promise.all(
      names()
        .filter((name) => /_[\da-f]{6}$/.test(name))
        .map((name) => use(name)),
    );
    expect(answers.map(({ text }) => text).sort()).toEqual(["a.b", "a/b", "x".repeat(80), "天气"]);
    expect(prepare("mcp__s__change", {}).effect.readOnly).toBe(false);
  });

  test.each([
    ["circular", 0],
    ["malformed", 1],
  ])("with a %s list keeps its good tools", async (habit, notices) => {
    const { server, names, warnings } = await connect(tiny(habit));
    expect([server.state, names().length, warnings.length]).toEqual(["ready", 9, notices]);
  });

  test("may refuse, say nothing, and change its list", async () => {
    const { call, names } = await connect(tiny());
    expect(await call("refuse")).toEqual({ status: "failed", text: "no such city" });
    expect(await call("silent")).toEqual({ status: "ok", text: "" });
    await call("change");
    expect(names()).toEqual(["mcp__s__fresh"]);
  });

  test("offers only the tools that its entry lets through", async () => {
    const { names } = await connect({ ...tiny(), enabled_tools: ["die", "hang"], disabled_tools: ["die"] });
    expect(names()).toEqual(["mcp__s__hang"]);
  });

  test("is notified of an interrupt", async () => {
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

  test("that dies gets one warning with its last output, and is restarted for the next call", async () => {
    const { call, server, warnings } = await connect(tiny());
    expect((await call("die")).text).toContain("the outcome is unknown");
    expect((await call("silent")).status).toBe("ok");
    expect([server.state, warnings]).toEqual(["ready", [expect.stringContaining("out of memory")]]);
  });

  test.each([
    [{ command: "./absent-program" }, 'no program "./absent-program"'],
    [{ command: "sh", args: ["-c", 'echo "bad $A" >&2'], env: { A: "token" } }, "bad token"],
    [{ command: "sh", args: "wrong" }, "args"],
    [{ url: "not a url" }, "https://"],
    [{ command: "sh", timeout_s: "soon" }, "timeout_s"],
    [{}, "neither"],
  ])("set up as %j gets one warning", async (config, words) => {
    const { server, warnings } = await connect(config);
    expect([server.state, warnings]).toEqual(["failed", [expect.stringContaining(words)]]);
  });

  test("that never answers can be closed without a warning", async () => {
    const { servers, server, warnings, has } = await setUp({ "mcp.json": fileOf({ s: tiny("mute") }) });
    void servers.start();
    await eventually(() => expect(has("pid")).toBe(true));
    servers.close();
    await server.started;
    expect([server.state, warnings]).toEqual(["off", []]);
  });

  test("does not get the terminal's Ctrl+C, and ends with Reins even after its launcher has exited", async () => {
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
