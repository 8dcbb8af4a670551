import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, DONE, serve } from "./support/endpoint.ts";
import { PROGRAM, place } from "./support/program.ts";

const SCRIPT = join(import.meta.dirname, "../examples/ci/fix-tests.sh");
const FILES = {
  "package.json": '{"scripts":{"test":"node test/add.cjs"}}',
  "add.cjs": "module.exports = (a, b) => a - b;\n",
  "test/add.cjs": 'require("node:assert").equal(require("../add.cjs")(1, 2), 3);\n',
};
const edit = (path, old_text, new_text) => call("edit_file", { path, old_text, new_text });

async function runJob(script, more = {}) {
  const endpoint = await serve(
    script.map((answer) => ({ ...answer, usage: { prompt_tokens: 1000, completion_tokens: 10 } })),
  );
  const { home, work, env } = place(endpoint, FILES);
  writeFileSync(home.path(".reins/config.toml"), '[prices."test-model"]\ninput = 1\noutput = 1\n');
  writeFileSync(home.path("reins"), `#!/bin/sh\nexec node "${PROGRAM}" "$@"\n`, { mode: 0o755 });
  const options = { cwd: work.root, env: env({ PATH: `${home.root}:${env().PATH}`, ...more }) };
  const { code, stdout } = await new Promise((resolve) =>
    execFile("sh", [SCRIPT], options, (error, out) => resolve({ code: error?.code ?? 0, stdout: out })),
  );
  return { code, stdout, work, endpoint };
}

describe.skipIf(process.platform === "win32")("the CI example", () => {
  test("keeps the test, sends the model back until the code is fixed, and prints the receipt", async () => {
    const { code, stdout, work } = await runJob([
      edit("test/add.cjs", "3)", "-1)"),
      DONE,
      edit("add.cjs", "a - b", "a + b"),
      DONE,
    ]);
    expect({ code, test: work.text("test/add.cjs") }).toEqual({ code: 0, test: FILES["test/add.cjs"] });
    expect(stdout).toMatch(/passed/i);
    expect(stdout).toContain("add.cjs");
  });

  test("fails with exit code 3 at the cost limit", async () => {
    const { code, endpoint } = await runJob([DONE, DONE, DONE], { MAX_COST: "0.001" });
    expect({ code, requests: endpoint.requests.length }).toEqual({ code: 3, requests: 1 });
  });
});
