import { expect, test } from "vitest";
import { judge } from "../../src/policy/policy.ts";
import { parseGlob } from "../../src/util/path-globs.ts";
import { context, verdictOn, WORKSPACE } from "./context.ts";

const SANDBOX = { mode: "auto", sandboxReady: true };
const globs = (...patterns) => patterns.map((typed) => parseGlob(typed, [WORKSPACE], "/home/ada"));

test.each([
  "cat .env",
  "cd keys && head -1 site.pem",
  "cat keys/*",
  "sort < .env",
  "sh -c 'cat ./.env'",
  "git show HEAD:.env",
  "node --env-file=.env src/a.ts",
  `python3 -c "print(open('.env').read())"`,
  'for f in keys/*; do cat "$f"; done',
  "echo $(cat .env)",
])("in the sandbox, %j asks because it names a secret file, and stays in the sandbox", (line) => {
  expect(verdictOn(line, SANDBOX)).toMatchObject({ action: "ask", reason: "secret", sandboxed: true });
});

test.each([
  "grep -r password .",
  "grep -r x . --exclude=.env",
  "echo .env >> .gitignore",
  "ls -l .env",
  "git commit -m 'Ignore .env files'",
  "jq .data.key a.txt",
  "cat .env.example",
])("in the sandbox, %j runs without asking", (line) => {
  expect(verdictOn(line, SANDBOX).action).toBe("allow");
});

test.each([
  ["notes", "notes", true],
  ["./src/**", "src/deep/a.ts", true],
  ["src/", "src/a.ts", true],
  ["*.{csv,db}", "data/Users.CSV", true],
  ["app/[id]/page.ts", "app/[id]/page.ts", true],
  ["~/shop/a.txt", "a.txt", true],
  ["/home/ada/shop/tests", "tests/test_a.py", true],
  ["../shop/a.txt", "a.txt", true],
  ["./a.txt", "src/a.txt", false],
  ["src/*.js", "src/a.ts", false],
])("whether the secret glob %s denies reading and writing %s, even in full mode: %s", (pattern, name, isDenied) => {
  const path = `${WORKSPACE}/${name}`;
  const given = context({ mode: "full", secret: globs(pattern) });
  const actions = ["read", "write"].map((kind) => judge({ kind, path, named: path }, "tool", given).action);
  expect(actions).toEqual(Array(2).fill(isDenied ? "deny" : "allow"));
});

test("a command that names a forbidden file is denied in every mode", () => {
  const modes = ["ask", "auto", "full"].map((mode) => verdictOn("cat src/*.ts", { mode, secret: globs("src/b.ts") }));
  expect(modes).toMatchObject(Array(3).fill({ action: "deny", rules: ["secret:src/b.ts"] }));
});
