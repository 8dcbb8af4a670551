import { readFileSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { dropCheckNoise } from "../../src/session/passing-check.ts";
import { listProjectChecks } from "../../src/session/project-checks.ts";
import { foldLibraryFrames } from "../../src/session/stack-frames.ts";
import { bench, read, together, write } from "../support/bench.ts";
import { call, DONE } from "../support/endpoint.ts";
import { tempFolder } from "../support/folder.ts";

const shell = (command) => call("run_command", { command });

test("after a failed edit, the commands of that reply are skipped, and its other calls and later replies run", async () => {
  const miss = call("edit_file", { path: "a", old_text: "absent", new_text: "x" });
  const script = [together(shell("true"), miss, shell("touch ran"), write("b", "x"), read("a")), shell("true"), DONE];
  const it = await bench(script, { files: { a: "one\n" }, mode: "full" });
  await it.say();
  expect(it.statuses()).toEqual(["ok", "failed", "cancelled", "ok", "ok", "ok"]);
});

test("a real trace loses the runtime's frames, and the whole of it is kept in a file", async () => {
  const files = { "fail.cjs": "throw new Error('boom');\n" };
  const it = await bench([shell("node fail.cjs"), DONE], { files, mode: "full" });
  await it.say();
  const [{ text }] = it.all("result");
  expect(text).toMatch(/fail\.cjs:1:7\)\n {4}\[\d+ library frames\]/);
  expect(readFileSync(/Read (\S+) for the rest/.exec(text)[1], "utf8")).toContain("node:internal");
});

/** A line that starts with `-` is folded, and one that starts with `+` takes its place. */
test.each([
  `Error: boom
    at parse (/p/node_modules/yaml/parse.js:3:9)
-    at load (/p/node_modules/yaml/load.js:1:1)
-    at Array.map (<anonymous>)
+    [2 library frames]
    at main (/p/src/main.js:5:3)
    at run (node:internal/main:1:1)`,
  `Traceback (most recent call last):
-  File "<frozen runpy>", line 198, in _run_module_as_main
-  File "/usr/lib/python3.12/unittest/case.py", line 58, in run
-    yield
+  [2 library frames]
  File "/p/shop.py", line 2, in total
    return get(url)
  File "/p/.venv/lib/python3.12/site-packages/requests/api.py", line 7, in get
    raise Timeout()
Timeout`,
  `java.lang.AssertionError
-\tat org.junit.Assert.fail(Assert.java:89)
-\tat org.junit.Assert.assertEquals(Assert.java:647)
+\t[2 library frames]
\tat org.shop.CartTest.adds(CartTest.java:12)
-\tat java.base/java.lang.reflect.Method.invoke(Method.java:568)
-\tat java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
+\t[2 library frames]`,
  `goroutine 6 [running]:
shop.Total(...)
\t/p/cart.go:9 +0x1d
-testing.tRunner(0xc000, 0x5)
-\t/usr/local/go/src/testing/testing.go:1595 +0xff
-created by testing.(*T).Run in goroutine 1
-\t/usr/local/go/src/testing/testing.go:1648 +0x3ad
+[2 library frames]`,
  `stack backtrace:
-   0: rust_begin_unwind
-             at /rustc/abc/library/std/src/panicking.rs:645:5
-   1: core::panicking::panic_fmt
+   [2 library frames]
   2: shop::total
             at ./src/lib.rs:4:5`,
])("library frames are folded in trace %#", (marked) => {
  const without = (sign) => marked.replace(new RegExp(`\\n\\${sign}.*`, "g"), "").replace(/^[-+]/gm, "");
  expect(foldLibraryFrames(without("+"))).toBe(without("-"));
});

test.each([
  [
    {
      "package.json": JSON.stringify({
        scripts: {
          test: `vitest ${"x".repeat(80)}`,
          "test:e2e": "a",
          "test:watch": "a",
          "test-ci": "a",
          "test:e2e:firefox": "a",
          lint: "eslint .",
          "lint:fix": "a",
        },
      }),
      "tsconfig.json": "",
      "eslint.config.js": "",
    },
    ["npm test", "npm run lint", "npx tsc --noEmit", "npm run test:e2e"],
  ],
  [
    { "pyproject.toml": "[tool.pytest.ini_options]\n[tool.ruff]\n", "mypy.ini": "", ".venv/bin/ruff": "" },
    ["pytest", ".venv/bin/ruff check", "mypy ."],
  ],
  [{ "go.mod": "", Makefile: "test := 1\nlint:\nclean:\n" }, ["go test ./...", "go vet ./...", "make lint"]],
])("the checks of project %# are named whole, with linters and type checkers", (files, expected) => {
  expect(listProjectChecks(tempFolder(files).root)).toEqual(expected);
});

test.each([
  ["npm test", false],
  ["cd . && npm test 2>&1 | tail -99", false],
  ["npm test -- --coverage", true],
  ["npm test && cat README.md", true],
])("after %j passes, is its table sent? %j", async (command, hasTable) => {
  const table = Array.from({ length: 40 }, (_, i) => ` module${i}.js | 100 | 90 |\n`).join("");
  const files = {
    "package.json": JSON.stringify({ name: "shop", scripts: { test: "node check.cjs" } }),
    "check.cjs": `console.log(${JSON.stringify(`${".".repeat(300)}\ndebug: 42\nAll files | 97 | 90 |\n${table}8 passing`)})`,
    "README.md": "Shop\n",
  };
  const it = await bench([shell(command), DONE], { files, mode: "full" });
  await it.say();
  const [result] = it.all("result");
  expect(result.text).toMatch(/debug: 42\nAll files \| 97.*8 passing/s);
  expect(result.text).toContain("> node check.cjs");
  expect(result.text.includes("Exit code 0.")).toBe(!command.includes("README"));
  expect(result.text.includes("module7.js")).toBe(hasTable);
  expect(result).not.toHaveProperty("passingCheck");
});

test("a frame that recursion repeats is shown once", () => {
  const frame = "    at walk (/srv/shop/tree.js:4:9)";
  const trace = ["RangeError: too deep", ...Array(40).fill(frame)].join("\n");
  expect(foldLibraryFrames(trace)).toBe(`RangeError: too deep\n${frame}\n    [the same frame 39 more times]`);
});

test("each warning of a passing pytest run takes one line", () => {
  const warning = "  /p/src/utils.py:5: DeprecationWarning: old\n    warnings.warn(\n";
  const log = `==== warnings summary ====\nt.py::a\nt.py::b\n${warning}\n-- Docs: https://docs.pytest.org\n2 passed`;
  expect(dropCheckNoise(log, { keepsTables: false })).toBe("utils.py:5: DeprecationWarning: old\n2 passed");
});

test("a short log of passing tests names no file", async () => {
  const log = `${"  ✔ adds one more item to the cart, and then takes it out again\n".repeat(20)}20 passing\n`;
  const files = { "package.json": '{"scripts":{"test":"cat log"}}', log };
  const it = await bench([shell("npm test"), DONE], { files, mode: "full" });
  await it.say();
  expect(it.all("result")[0].text).toMatch(/20 passing\n\[20 passing lines left out\. Exit code 0\.\]$/);
});

test("a project without instructions has no block for them, and their removal is told", async () => {
  const bare = await bench([DONE, DONE]);
  for (const _ of [1, 2]) await bare.say();
  expect(bare.endpoint.last.raw).not.toMatch(/<project>|instructions and skills/);
  const it = await bench([DONE, DONE, DONE], { files: { "AGENTS.md": "Use tabs.\n" } });
  await it.say();
  rmSync(it.work.path("AGENTS.md"));
  for (const _ of [1, 2]) await it.say();
  expect(it.endpoint.last.raw.match(/skills have been removed/g)).toHaveLength(1);
});

test("the start of a TAP block is not taken for a separator, so the whole block can be dropped later", () => {
  const block = "    ok 1 - adds\n      ---\n      duration_ms: 1.5\n      ...";
  expect(dropCheckNoise(`${block}\n--------`, { keepsTables: false })).toBe(block);
});
