import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, describe, expect, test } from "vitest";
import { cleanUp } from "../scripts/support/stage.mjs";
import { TASKS } from "../scripts/tasks/catalog.mjs";
import { passes, writeCheckModule } from "../scripts/tasks/check.mjs";
import { call, DONE, KEY, serve } from "./support/endpoint.ts";
import { tempFolder } from "./support/folder.ts";
import { place } from "./support/program.ts";

const starts = spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"]).status === 0;
if (!starts) process.stderr.write("Skipping the task tests: bubblewrap does not start on this machine.\n");

const SCRIPT = join(import.meta.dirname, "../scripts/tasks.mjs");
const TIME = expect.stringMatching(/^\d+\.\d s$/);

afterEach(cleanUp);

function folderWith(task, files = {}) {
  const remaining = Object.entries({ ...task.files, ...files }).filter(([, text]) => text !== null);
  return tempFolder(Object.fromEntries(remaining)).root;
}

const passesWith = (task, { files = {}, answer = "" }) => passes(task, folderWith(task, files), answer);

/** The project's own files need no sandbox, and starting one for each of them would take a minute. */
function passesUnsandboxed(task, { files = {}, answer = "" }) {
  const args = ["--input-type=module", "-e", writeCheckModule(task.check, answer)];
  return spawnSync(process.execPath, args, { cwd: folderWith(task, files) }).status === 0;
}

function rowsIn(stdout) {
  const lines = stdout.split("\n").filter((line) => line.startsWith("|"));
  return lines.slice(2).map((line) => line.split(/ *\| */).slice(1, -1));
}

test.each(Object.entries(TASKS))("the check of %s fails at first and passes with the reference solution", (_, task) => {
  const outcomes = { atFirst: passesUnsandboxed(task, {}), solved: passesUnsandboxed(task, task.solution) };
  expect(outcomes).toEqual({ atFirst: false, solved: true });
});

describe.runIf(starts)("a check", () => {
  test("is not passed by emptying the test or by exiting early", async () => {
    const files = { "test.mjs": "", "duration.mjs": "export const toSeconds = () => process.exit(0);" };
    expect(await passesWith(TASKS["failing-test"], { files })).toBe(false);
  });

  test("writes nothing outside its workspace", async () => {
    const outside = tempFolder();
    const check = `import { writeFile } from "node:fs/promises";
      await assert.rejects(writeFile(${JSON.stringify(outside.path("file"))}, ""));`;
    expect(await passesWith({ check }, {})).toBe(true);
    expect(outside.has("file")).toBe(false);
  });
});

describe.runIf(starts)("the script", () => {
  test("prints a table for the user's endpoint, and leaves nothing behind", async () => {
    const usage = { prompt_tokens: 100, completion_tokens: 7 };
    const write = call("write_file", { path: ".gitignore", content: "node_modules/\n*.log\n" });
    const endpoint = await serve([
      { ...write, usage },
      { ...DONE, usage },
      call("read_file", { path: "missing.mjs" }),
      { text: "8080" },
    ]);
    const { home, run } = place();
    const temp = tempFolder();
    home.write(".reins/.env", `REINS_BASE_URL=${endpoint.url}\nREINS_API_KEY=${KEY}\n`);
    home.write(".reins/workspaces/mine/input.json", "[]");
    const args = ["create-file", "-m", "test-small", "question"];
    const { code, stdout, stderr } = await run(args, { program: SCRIPT, env: { TMPDIR: temp.root } });
    expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
    expect(rowsIn(stdout)).toEqual([
      ["create-file", "yes", "2", "0", "200/14", TIME, ""],
      ["question", "no", "2", "1", "?/?", TIME, ""],
      ["Total", "1/2", "4", "1", "200/14", TIME, ""],
    ]);
    expect(stdout).toContain(`Model: test-small at ${new URL(endpoint.url).host}\n`);
    expect(readdirSync(temp.root)).toEqual([]);
    expect(readdirSync(home.path(".reins/workspaces"))).toEqual(["mine"]);
  });

  test("sends each seed, and counts the held-out tasks apart", async () => {
    const endpoint = await serve([{ text: "4.17.2" }, { text: "4.17.2" }, { text: "264" }, { text: "910" }]);
    const { stdout } = await place(endpoint).run(["--seeds", "2", "read-version", "look-up-row"], { program: SCRIPT });
    expect(rowsIn(stdout).map(([name, solved]) => `${name}: ${solved}`)).toEqual([
      "read-version #1: yes",
      "read-version #2: yes",
      "look-up-row #1: yes",
      "look-up-row #2: no",
      "Tuned tasks: 2/2",
      "Held-out tasks: 1/2",
      "Total: 3/4",
    ]);
    expect(endpoint.requests.map(({ body }) => body.seed)).toEqual([1, 2, 1, 2]);
  });

  test("stops after the first task if the key is refused", async () => {
    const { home, run } = place(await serve([], { key: "another" }));
    const { code, stdout, stderr } = await run([], { program: SCRIPT });
    expect(code).toBe(1);
    expect(rowsIn(stdout)).toEqual([
      ["create-note", "no", "1", "0", "?/?", TIME, "error: key"],
      ["Total", "0/1", "1", "0", "?/?", TIME, ""],
    ]);
    expect(stderr).toContain("Stopped after 1 of 40 runs");
    expect(readdirSync(home.path(".reins"))).toEqual(["compiled"]);
  });

  test("says once that no endpoint is set", async () => {
    const { code, stdout, stderr } = await place().run([], { program: SCRIPT });
    expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
    expect(stderr.match(/No endpoint is set/g)).toHaveLength(1);
  });

  test("asks the model nothing where no sandbox starts", async () => {
    const endpoint = await serve([]);
    const bin = tempFolder();
    bin.write("bwrap", "#!/bin/sh\necho no namespaces >&2; exit 1", 0o755);
    const { code, stderr } = await place(endpoint).run([], { program: SCRIPT, env: { PATH: bin.root } });
    expect(code).toBe(2);
    expect(stderr).toMatch(/need a sandbox.*no namespaces/s);
    expect(endpoint.requests).toEqual([]);
  });
});
