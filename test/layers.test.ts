import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempFolder } from "./support/folder.ts";

const CHECK = join(import.meta.dirname, "../scripts/check-layers.mjs");

test.each([
  [{ "frontends/a.ts": 'import { Workspace } from "../agent/workspace.ts";' }, ""],
  [
    { "frontends/a.ts": 'import type { Services } from "../agent/services.ts";' },
    "frontends may not import agent/services.ts",
  ],
  [{ "cli/a.ts": 'import { Shell } from "../host/shell.ts";' }, "cli may not import host/shell.ts"],
  [{ "features/a/a.ts": 'import { b } from "../b/b.ts";' }, "features/a may not import features/b/b.ts"],
  [{ "features/a/a.ts": 'import { b } from "../../frontends/tui/ui.ts";' }, "features may not import frontends"],
  [{ "host/a.ts": 'import { spawn } from "node:child_process";' }, "start programs through host/execa.ts"],
  [{ "host/a.ts": 'const { execa } = await import("execa");' }, "start programs through host/execa.ts"],
  [{ "host/a.ts": 'import type { ChildProcess } from "node:child_process";' }, ""],
  [{ "core/a.ts": 'import { readFileSync } from "node:fs";' }, "core is pure"],
  [
    { "cli/a.ts": 'import { b } from "./b.ts";', "cli/b.ts": 'await import("./a.ts");' },
    "cli/a.ts → cli/b.ts → cli/a.ts",
  ],
])("the layer check on %j says %j", (files, words) => {
  const { status, stderr } = spawnSync(process.execPath, [CHECK, tempFolder(files).root], { encoding: "utf8" });
  expect([status, stderr]).toEqual([words ? 1 : 0, expect.stringContaining(words)]);
});
