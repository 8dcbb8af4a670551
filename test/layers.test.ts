import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "./support/folder.ts";

const CHECK = join(import.meta.dirname, "../scripts/check-layers.mjs");

test.each([
  [{ "frontends/a.ts": 'import { Workspace } from "../session/workspace.ts";' }, ""],
  [
    { "frontends/a.ts": 'import type { Sandbox } from "../sandbox/sandbox.ts";' },
    "frontends may not import sandbox/sandbox.ts",
  ],
  [{ "cli/a.ts": 'import { Shell } from "../sandbox/shell.ts";' }, "cli may not import sandbox/shell.ts"],
  [{ "features/a/a.ts": 'import { b } from "../b/b.ts";' }, "features/a may not import features/b/b.ts"],
  [{ "features/a/a.ts": 'import { b } from "../../frontends/tui/ui.ts";' }, "features may not import frontends"],
  [
    { "system/a.ts": 'import { spawn } from "node:child_process";' },
    "start programs through system/processes/execa.ts",
  ],
  [{ "system/a.ts": 'const { execa } = await import("execa");' }, "start programs through system/processes/execa.ts"],
  [{ "system/a.ts": 'import type { ChildProcess } from "node:child_process";' }, ""],
  [{ "session/a.ts": 'import { b } from "../features/b/b.ts";' }, "session may not import features"],
  [{ "core/a.ts": 'import { readFileSync } from "node:fs";' }, "core is pure"],
  [
    { "cli/a.ts": 'import { b } from "./b.ts";', "cli/b.ts": 'await import("./a.ts");' },
    "cli/a.ts → cli/b.ts → cli/a.ts",
  ],
])("the layer check on %j says %j", (files, words) => {
  const { status, stderr } = spawnSync(process.execPath, [CHECK, tempFolder(files).root], { encoding: "utf8" });
  expect([status, stderr]).toEqual([words ? 1 : 0, expect.stringContaining(words)]);
});
