import { expect, test, vi } from "vitest";
import { bench } from "../support/bench.ts";
import { call, DONE, shell } from "../support/endpoint.ts";
import { tempFolder } from "../support/folder.ts";
import { sandboxStarts } from "../support/sandbox.ts";

test.runIf(sandboxStarts)("the card offers what the repeated command needs, not what a later one needed", async () => {
  vi.stubEnv("TMPDIR", "/var/tmp");
  const first = tempFolder();
  const second = tempFolder();
  vi.unstubAllEnvs();
  const [needed, other] = [first, second].map((folder) => `touch ${folder.path("made")}`);
  const script = [shell(needed), shell(other), call("run_command", { command: needed, outside_sandbox: true }), DONE];
  const { say, asked } = await bench(script, { mode: "auto", approve: async () => ({ allowed: false }) });
  await say();
  expect(asked.map(({ sandbox }) => sandbox.folders)).toEqual([[first.root]]);
});
