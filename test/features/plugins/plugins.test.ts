import { describe, expect, test } from "vitest";
import { z } from "zod";
import { customTool } from "../../../src/features/plugins/custom-tool.ts";
import { loadPlugins } from "../../../src/features/plugins/plugins.ts";
import { bench, eventually, isAlive } from "../../tools/bench.ts";

const plugin = (fields) => `export function register(registry) { registry.register({ ${fields} }); }`;
const GOOD = plugin('name: "good", description: "", handler: () => "fine"');
const NUMBER = { type: "object", properties: { n: { type: "integer", minimum: 1 } }, required: ["n"] };

async function load(files, tools = undefined) {
  const box = bench(files);
  const toolsFile = tools && box.write("tools.json", JSON.stringify({ tools }));
  await loadPlugins([box.path("tools"), box.path("absent"), box.path("tools")], toolsFile, box.root, box.host);
  return box;
}

function withTool(definition) {
  const box = bench();
  box.toolbox.add(customTool({ name: "mine", description: "", ...definition }, box.root), "test");
  return box;
}

describe("a custom tool", () => {
  test("gets checked arguments and the workspace, and its answer goes as JSON", async () => {
    const { use, root, prepare } = withTool({ parameters: NUMBER, handler: ({ n }, { workspace }) => [n, workspace] });
    expect((await use("mine", { n: "2" })).text).toBe(JSON.stringify([2, root]));
    expect((await use("mine", { n: 0 })).status).toBe("failed");
    expect(prepare("mine", { n: 1 }).effect).toEqual({
      kind: "external",
      tool: "mine",
      args: { n: 1 },
      readOnly: false,
    });
  });

  test.each([
    [true, 2, "fine", 2],
    [true, 9, "busy (tried 3 times)", 3],
    [false, 2, "busy", 1],
  ])("(read-only: %s) that works on try %i gives %j", async (readOnly, worksOn, text, expected) => {
    let tries = 0;
    const { use } = withTool({
      readOnly,
      handler: () => (++tries < worksOn ? Promise.reject(new Error("busy")) : "fine"),
    });
    expect([(await use("mine")).text, tries]).toEqual([text, expected]);
  });

  test("that hangs is abandoned on a timeout or an interrupt, and its signal is aborted", async () => {
    const signals = [];
    const { use } = withTool({
      readOnly: true,
      timeout_s: 0.05,
      handler: (_, { signal }) => new Promise(() => signals.push(signal)),
    });
    expect((await use("mine")).text).toBe("mine timed out after 0.05 s.");
    const user = new AbortController();
    const result = use("mine", {}, { signal: user.signal });
    user.abort(new Error("interrupted"));
    expect((await result).text).toBe("interrupted");
    expect(signals.map(({ aborted }) => aborted)).toEqual([true, true]);
  });

  test.each([
    ["name", "two words"],
    ["description", undefined],
    ["parameters", { type: "string" }],
    ["parameters", z.object({})],
    ["handler", "code"],
    ["timeout_s", 0],
  ])("with a wrong %s is refused by name", (field, value) => {
    expect(() => withTool({ handler() {}, [field]: value })).toThrow(`the ${field} of the tool`);
  });
});

describe("plugins", () => {
  test("load from both kinds of module, and other files are left alone", async () => {
    const { use, warnings, toolbox, path } = await load({
      "tools/a.mjs": GOOD,
      "tools/b.cjs": 'exports.register = async (r) => r.register({ name: "old", description: "", handler: () => 7 });',
      "tools/_shared.mjs": "throw 1",
      "tools/notes.md": "",
    });
    expect([(await use("good")).text, (await use("old")).text, warnings]).toEqual(["fine", "7", []]);
    expect(toolbox.list().find(({ spec }) => spec.name === "good").source).toBe(path("tools/a.mjs"));
  });

  test.each([
    ["export function (", "a.mjs"],
    ['throw new Error("no database")', "no database"],
    ["export const other = 1", "exports no register"],
    [plugin('name: "search", description: "", handler() {}'), "taken by Reins"],
    [plugin('name: "typo", descripton: "", handler() {}'), "the description of"],
  ])("that are broken, like %j, get one warning", async (source, words) => {
    const { use, warnings } = await load({ "tools/a.mjs": source, "tools/b.mjs": GOOD });
    expect([(await use("good")).text, warnings]).toEqual(["fine", [expect.stringContaining(words)]]);
  });
});

describe("declared tools", () => {
  const declare = (more) => ({ name: "mine", description: "Mine", parameters: { type: "object" }, ...more });

  test("use a plugin's handler, which is not a tool without a declaration", async () => {
    const files = { "tools/a.mjs": plugin('name: "mine", handler: ({ n }) => n * 2') };
    const { use } = await load(files, [declare({ parameters: NUMBER })]);
    expect([(await use("mine", { n: 2 })).text, (await use("mine")).status]).toEqual(["4", "failed"]);
    const { toolbox, warnings } = await load(files);
    expect([toolbox.toolsFor().has("mine"), warnings]).toEqual([false, []]);
  });

  test.each([
    [["cat"], "ok", '{"a":"$(echo 好)"}'],
    [["sh", "-c", 'echo noise >&2; [ "$REINS_WORKSPACE" = "$(pwd -P)" ] && echo here'], "ok", "here"],
    [["sh", "-c", "echo no >&2; exit 2"], "failed", "exit code 2\nno"],
    [["./absent-program"], "failed", expect.stringContaining("could not start")],
  ])("run %j with the arguments on stdin", async (command, status, text) => {
    const { use } = await load({}, [declare({ command })]);
    expect(await use("mine", { a: "$(echo 好)" })).toEqual({ status, text });
  });

  test("survive a program that does not read a large input", async () => {
    const { use } = await load({}, [declare({ command: ["true"] })]);
    expect((await use("mine", { a: "x".repeat(1_000_000) })).status).toBe("ok");
  });

  test("end their program when interrupted", async () => {
    const { use, text } = await load({}, [declare({ command: ["sh", "-c", "echo $$ > pid; sleep 100"] })]);
    const user = new AbortController();
    const result = use("mine", {}, { signal: user.signal });
    await eventually(() => expect(text("pid")).toMatch(/\d\n/));
    user.abort();
    await result;
    await eventually(() => expect(isAlive(text("pid"))).toBe(false));
  });

  test.each([
    [[declare({ command: "cat" })], "needs a plugin's handler"],
    [[declare({ command: ["cat"] }), declare({ command: ["true"] })], "is taken"],
  ])("that cannot work get a notice: %#", async (tools, words) => {
    expect((await load({}, tools)).warnings).toEqual([expect.stringContaining(words)]);
  });

  test("in a file of the wrong shape are a wrong setting", async () => {
    await expect(load({}, "none")).rejects.toMatchObject({
      exitCode: 2,
      message: expect.stringContaining("tools.json"),
    });
  });
});
