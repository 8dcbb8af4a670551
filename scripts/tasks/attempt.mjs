// Gives one task to the built program, with the user's own settings.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, realpathSync, rmdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { atCleanUp, PROGRAM, tempFolder } from "../support/stage.mjs";
import { eventsIn, summarize } from "./events.mjs";

const MAX_STEPS = 30;
const TIME_LIMIT_MS = 300_000;

export async function attempt({ prompt, files }, { model, seed }) {
  const workspace = realpathSync(tempFolder(files));
  forgetAtCleanUp(workspace);
  const args = ["-p", prompt, "--json", "--mode", "auto", "--workspace", workspace, "--max-steps", String(MAX_STEPS)];
  if (model) args.push("-m", model);
  if (seed) args.push("--config", join(tempFolder({ "seed.toml": `[model.body]\nseed = ${seed}\n` }), "seed.toml"));
  const startedAt = performance.now();
  const child = spawn(process.execPath, [PROGRAM, ...args], {
    // A Reins that is killed cannot remove its own temporary files.
    env: { ...process.env, TMPDIR: tempFolder() },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: TIME_LIMIT_MS,
  });
  atCleanUp(() => child.kill("SIGKILL"));
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  const turn = { ...summarize(eventsIn(stdout)), workspace, stderr, ms: performance.now() - startedAt };
  return child.killed ? { ...turn, ending: "limit: time" } : turn;
}

/**
 * Removes what Reins stores about `workspace` (see docs/format.md). A stand-in home would need no such care, but the
 * sandbox would then hide it in place of the real one, which holds the key.
 */
function forgetAtCleanUp(workspace) {
  const home = resolve((process.env.REINS_HOME || "~/.reins").replace(/^~(?=\/|$)/, homedir));
  const stores = join(home, "workspaces");
  const hash = createHash("sha256").update(workspace).digest("hex").slice(0, 12);
  const newFolders = [stores, home].filter((folder) => !existsSync(folder));
  atCleanUp(() => {
    rmSync(join(stores, `${basename(workspace)}-${hash}`), { recursive: true, force: true, maxRetries: 5 });
    for (const folder of newFolders) {
      if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
    }
  });
}
