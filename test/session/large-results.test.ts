import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { LargeResults } from "../../src/session/large-results.ts";
import { bench, read, together } from "../support/bench.ts";
import { call, DONE, shell } from "../support/endpoint.ts";

const LIMIT = "[context.tool_result]\nmax_inline_chars = 1000\n";

/** A turn with a result of 2,000 lines. Answers pushed to `queue` serve later turns. */
async function overflowed(options = {}) {
  const queue = [shell("seq 2000")];
  const it = await bench(() => queue.shift() ?? DONE, { config: LIMIT, allow: ["seq"], ...options });
  await it.say();
  const [text] = it.endpoint.results;
  return { ...it, queue, text, path: / (\/\S+\.txt)/.exec(text)?.[1] };
}

test("a long result keeps its start and end, and names a file outside the project that holds it all", async () => {
  const { text, path, home, work } = await overflowed();
  expect(text.length).toBeLessThanOrEqual(1000);
  expect(text).toMatch(/^1\n2\n.*characters left out.*\n2000$/s);
  expect(readFileSync(path, "utf8").split("\n")).toHaveLength(2000);
  expect([path.startsWith(home.path(".reins")), readdirSync(work.root)]).toEqual([true, []]);
});

test("the saved file can be read without approval in its conversation and its forks, but not in others", async () => {
  const { open, say, queue, path, statuses, endpoint } = await overflowed();
  queue.push(call("search", { pattern: "^1234$", path }));
  await say();
  expect(endpoint.results.at(-1)).toContain("1234");
  for (const fork of [true, true, false]) {
    open(fork ? { newest: true, fork } : {});
    queue.push(read(path));
    await say();
  }
  expect(statuses().slice(2)).toEqual(["ok", "ok", "denied"]);
});

test.each([
  ["", "reins-output"],
  ['workspace_dir = "./out"', "out/reins-output"],
])("write_to_workspace with %j writes to %s", async (setting, folder) => {
  const files = { "context.toml": `${LIMIT}overflow_action = "write_to_workspace"\n${setting}` };
  const { start, work, endpoint } = await bench([shell("seq 2000"), DONE], { files });
  await (await start({ config: "context.toml", allow: ["seq"] })).say();
  expect(endpoint.results[0]).toContain(work.path(folder));
});

test("a result is still cut when its file cannot be written", async () => {
  const { text, path } = await overflowed({
    config: `${LIMIT}overflow_action = "write_to_workspace"`,
    files: { "reins-output": "in the way" },
  });
  expect([text.length <= 1000, path]).toEqual([true, undefined]);
  expect(text).toContain("could not be saved (ENOTDIR)");
});

test("files are pruned after 30 days", async () => {
  const { workspace, path } = await overflowed();
  const survives = (days) =>
    new LargeResults(workspace.settings).prune(Date.now() + days * 86_400_000) ?? existsSync(path);
  expect([survives(29), survives(31)]).toEqual([true, false]);
});

test.each([
  ["one Chinese file in a small window", 32_768, 1, "这是一行很长的中文内容，用来填满窗口。\n"],
  ["one source file in a tiny window", 8000, 1, "export const value = compute(everything);\n"],
  ["twelve files at once in the usual window", 120_000, 12, "export const value = compute(everything);\n"],
])("%s reaches the model, from read_file and from a command", async (_, window, count, line) => {
  const many = (answer) => together(...Array(count).fill(answer));
  const { say, endpoint } = await bench([many(read("big")), many(shell("cat big")), DONE], {
    files: { big: line.repeat(3000) },
    config: `[context]\nmax_tokens = ${window}\ncompact.strategy = "truncate"`,
    mode: "full",
  });
  await say();
  const newest = ({ body }) => body.messages.slice(-count).map(({ content }) => content);
  expect(newest(endpoint.requests[1])).toEqual(Array(count).fill(expect.stringMatching(/^1\t.*offset \d+\.\]$/s)));
  expect(newest(endpoint.requests[2])).toEqual(Array(count).fill(expect.stringMatching(/for the rest/)));
});
