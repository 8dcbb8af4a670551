import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { tempFolder } from "../support/folder.ts";
import { bench } from "./bench.ts";

const PROJECT = {
  ".gitignore": "dist/\n*.log\n",
  ".github/ci.yml": "needle\n",
  "a.log": "needle\n",
  "dist/a.ts": "needle\n",
  "src/a.ts": "one\r\nneedle\r\n",
  "src/deep/b.tsx": "needle\n",
  "src/deep/b.log": "needle\n",
};

describe.each([
  ["without", {}],
  ["with", { ".git/HEAD": "needle\n" }],
])("%s a repository", (_, git) => {
  test("both tools honour .gitignore, and include dot-files but not .git", async () => {
    const { use } = bench({ ...PROJECT, ...git });
    expect((await use("list_files")).text).toBe(".github/ci.yml\n.gitignore\nsrc/a.ts\nsrc/deep/b.tsx");
    expect(await use("search", { pattern: "ne+dle$" })).toMatchObject({
      text: "==> .github/ci.yml\n1:needle\n==> src/a.ts\n2:needle\n==> src/deep/b.tsx\n1:needle",
      count: { unit: "matches", n: 3 },
    });
  });
});

test.each([
  [{ glob: "*.ts" }, ["src/a.ts"]],
  [{ glob: "**/*.{ts,tsx}" }, ["src/a.ts", "src/deep/b.tsx"]],
  [{ glob: "./src/*" }, ["src/a.ts"]],
  [{ glob: "src/deep/" }, ["src/deep/b.tsx"]],
  [{ glob: "ROOT/src/*.ts" }, ["src/a.ts"]],
  [{ path: "src" }, ["src/a.ts", "src/deep/b.tsx"]],
  [{ path: "src", glob: "deep/*" }, ["src/deep/b.tsx"]],
  [{ path: "src", glob: "!*.tsx" }, ["src/a.ts"]],
  [{ path: "dist" }, ["dist/a.ts"]],
  [{ path: "a.log" }, ["a.log"]],
])("%j narrows both tools", async (given, files) => {
  const { use, root } = bench(PROJECT);
  const args = { ...given, glob: given.glob?.replace("ROOT", root) };
  expect((await use("list_files", args)).text.split("\n")).toEqual(files);
  expect((await use("search", { pattern: "needle", ...args })).text.match(/(?<=^==> ).+/gm)).toEqual(files);
});

test("search skips secret, binary and linked files, unless the call names that exact file", async () => {
  const { use, path } = bench({ ".env": "needle", "a/b.pem": "needle", ".ssh/a\nb": "needle", bin: "needle\0" });
  symlinkSync(".env", path("notes"));
  expect((await use("search", { pattern: "needle" })).text).toMatch(/^No matches/);
  expect((await use("search", { pattern: "needle", path: "bin" })).text).toMatch(/^No matches/);
  expect((await use("search", { pattern: "needle", path: ".env" })).text).toBe("==> .env\n1:needle");
});

test.each(["-", "--files", "中 文"])("%j is only a name or a pattern", async (name) => {
  const { use } = bench({ [name]: name });
  expect((await use("search", { pattern: name, path: name })).text).toBe(`==> ${name}\n1:${name}`);
  expect((await use("list_files", { path: name })).text).toBe(name);
});

test("files outside the workspace are named in full", async () => {
  const other = tempFolder({ a: "needle" });
  expect((await bench().use("search", { pattern: "needle", path: other.root })).text).toBe(
    `==> ${other.path("a")}\n1:needle`,
  );
});

test.each([
  ["search", { pattern: "(" }, "with a backslash"],
  ["search", { pattern: "a", path: "pipe" }, "is a pipe"],
  ["search", { pattern: "a", path: "scr" }, "Did you mean src?"],
  ["list_files", { path: "scr" }, "Did you mean src?"],
  ["list_files", { glob: "*.log" }, "No files found"],
])("%s with %j explains itself", async (tool, args, words) => {
  const { use, path } = bench(PROJECT);
  execFileSync("mkfifo", [path("pipe")]);
  expect((await use(tool, args)).text).toContain(words);
});

test("search counts very many hits, and truncates long lines", async () => {
  const { use } = bench({ a: `${"x".repeat(50_000)}\n${"x\n".repeat(50_000)}` });
  const { text } = await use("search", { pattern: "x" });
  expect(text).toContain("50001 matches");
  expect(text.length).toBeLessThan(2000);
});
