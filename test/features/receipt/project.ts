import { execFileSync } from "node:child_process";
import { bench } from "../../support/bench.ts";
import { call, DONE } from "../../support/endpoint.ts";

export const GOOD = "exports.sum = (a, b) => a + b;\n";
export const BAD = "exports.sum = (a, b) => a - b;\n";
export const TEST = `const { test } = require("node:test");
const assert = require("node:assert");
test("adds", () => {
  assert.equal(require("../sum.js").sum(1, 2), 3);
});
`;
export const CHECK = "node --test";
export const edit = (path, old_text, new_text) => call("edit_file", { path, old_text, new_text });
export const FIX = edit("sum.js", "a - b", "a + b");
export const BREAK = edit("sum.js", "a + b", "a - b");

/** A repository with one test, in full mode. `receipt` is the newest one. */
export async function project(script, { files = {}, ...options } = {}) {
  const all = { "sum.js": GOOD, "test/sum.test.js": TEST, "README.md": "Sums.\n", ".gitignore": "*.log\n", ...files };
  const it = await bench(Array.isArray(script) ? [...script, DONE] : script, { files: all, mode: "full", ...options });
  execFileSync("git", ["init", "-q"], { cwd: it.work.root });
  return { ...it, receipt: () => it.all("receipt").at(-1) };
}

export async function receiptOf(script, options = {}) {
  const it = await project(script, options);
  await it.say();
  return it.receipt();
}
