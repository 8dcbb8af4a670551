import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { bench, read, textOf, together, write, YES } from "./support/bench.ts";
import { call, DONE, refuse, serve } from "./support/endpoint.ts";
import { place } from "./support/program.ts";

test("a write that is interrupted between its consent and its run changes nothing", async () => {
  const { conversation, say, on, statuses, work } = await bench([write("a.txt", "new\n"), DONE], {
    mode: "review",
    approve: YES,
  });
  on("decision", () => conversation.interrupt());
  await say();
  expect(work.has("a.txt")).toBe(false);
  expect(statuses()).toEqual(["cancelled"]);
});

test("a Reins home inside the workspace is protected, whatever its name", async () => {
  const config = '[permissions]\nmode = "ask"\n';
  const endpoint = await serve([together(read("state/config.toml"), write("state/mcp.json", "{}")), DONE]);
  const { run, work } = place(endpoint, { "state/config.toml": config });
  await run(["-p", "go"], { env: { REINS_HOME: work.path("state") } });
  expect(work.has("state/mcp.json")).toBe(false);
  expect(endpoint.results).toEqual(Array(2).fill(expect.stringMatching(/^denied: .*the path is protected/)));
});

test("escape codes in a file's name or an endpoint's error do not reach stderr", async () => {
  const endpoint = await serve([refuse(401, "Wrong\x1b[2J key")]);
  const { run } = place(endpoint, { ".reins/tools/a\x1b]0;title\x07b.mjs": "" });
  const { stderr } = await run(["-p", "go"]);
  expect(stderr).not.toMatch(/[\x1b\x07]/);
  expect(stderr).toContain(".reins/tools/ab.mjs");
  expect(stderr).toContain("Wrong key");
});

test("a search in a conversation sends the model nothing from a secret or protected file", async () => {
  const { say, endpoint } = await bench([call("search", { pattern: "needle" }), DONE], {
    files: { "a.txt": "needle", ".env": "A=needle", "keys/server.pem": "needle", ".reins/notes.txt": "needle" },
  });
  await say();
  expect(endpoint.results).toEqual(["==> a.txt\n1:needle"]);
});

test.each([
  ["work", "docs/notes.md", true],
  ["home", "diary.md", false],
  ["work", ".ssh/notes.md", false],
])("a project's skill behind a link to %s/%s is read: %s", async (folder, name, allowed) => {
  const it = await bench([DONE], { files: { ".agents/skills/notes/other.txt": "" } });
  const target = it[folder].write(name, "---\nname: notes\ndescription: LINKED\n---\nBody\n");
  symlinkSync(target, it.work.path(".agents/skills/notes/SKILL.md"));
  await it.say();
  expect(textOf(it.endpoint.last).includes("LINKED")).toBe(allowed);
  expect(it.warnings).toHaveLength(allowed ? 0 : 1);
});
