import { expect, test } from "vitest";
import { connect } from "./support.ts";

const SERVER = `
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const tool = (name) => ({ name, inputSchema: { type: "object" } });
const habit = process.argv[1];
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = (text) => send({ id, result: { content: [{ type: "text", text }] } });
  if (method === "initialize")
    send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } } });
  else if (method === "tools/list" && params.cursor === "" && habit === "pages") send({ id, result: { tools: [tool("later")] } });
  else if (method === "tools/list" && params.cursor === "" && habit === "refuses") send({ id, error: { code: -32602, message: "Bad cursor" } });
  else if (method === "tools/list") send({ id, result: { tools: [tool("act")], nextCursor: "" } });
  else if (method === "tools/call" && params.arguments.size) answer("x".repeat(params.arguments.size));
  else if (method === "tools/call") {
    let progress = 0;
    const timer = setInterval(() => {
      if (++progress < 15) return send({ method: "notifications/progress", params: { progressToken: params._meta.progressToken, progress } });
      clearInterval(timer);
      answer("Finished");
    }, 100);
  }
});`;
const start = (habit = "", more = {}) => connect({ command: process.execPath, args: ["-e", SERVER, habit], ...more });

test.each([
  ["pages", ["act", "later"]],
  ["refuses", ["act"]],
  ["repeats", ["act"]],
])("a server that gives an empty cursor, and then %s, has the tools %j", async (habit, names) => {
  const { server, warnings } = await start(habit);
  expect({ names: server.tools.map(({ name }) => name), warnings }).toEqual({ names, warnings: [] });
});

test("a call that reports progress outlasts its timeout", async () => {
  const { call } = await start("", { timeout_s: 0.8 });
  expect((await call("act")).text).toBe("Finished");
});

test("a result of over 10 MB arrives", async () => {
  const { call } = await start();
  expect((await call("act", { size: 11 * 2 ** 20 })).status).toBe("ok");
});
