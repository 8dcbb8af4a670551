// Puts the built program through long runs, kills and broken surroundings. Arguments choose scenarios by name.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { applyKills, attemptKills, copyKills } from "./stress/copy-kills.mjs";
import { endlessKeepAlives, endlessText, kills, longRun } from "./stress/endurance.mjs";
import * as environment from "./stress/environment.mjs";
import { rehearsalKills, subagentKills } from "./stress/nested-kills.mjs";
import { undoKills } from "./stress/undo-kills.mjs";
import { watching } from "./stress/watching.mjs";
import { chosenFrom, cleanUp, tempFolder } from "./support/stage.mjs";

/** Each resolves to what it measured, or throws. */
const scenarios = chosenFrom({
  "long-run": longRun,
  kills,
  "undo-kills": undoKills,
  watching,
  "subagent-kills": subagentKills,
  "rehearsal-kills": rehearsalKills,
  "copy-kills": copyKills,
  "apply-kills": applyKills,
  "attempt-kills": attemptKills,
  "full-home": withMounts(environment.fullHome),
  "full-workspace": withMounts(environment.fullWorkspace),
  "read-only-home": withMounts(environment.readOnlyHome),
  "missing-home": environment.missingHome,
  "deleted-workspace": environment.deletedWorkspace,
  "no-git": environment.noGit,
  "closed-stdout": environment.closedStdout,
  "endless-text": endlessText,
  "endless-keep-alives": endlessKeepAlives,
});

for (const [name, scenario] of scenarios) {
  const report = (verdict, text) => console.log(`${verdict.padEnd(7)} ${name.padEnd(19)} ${text}`);
  try {
    if (!scenario.needsMounts || process.env.STRESS_MOUNTS) report("ok", await scenario());
    else if (!rerunWithMounts(name)) report("skipped", "needs bubblewrap (bwrap) to mount a disk of its own");
  } catch (error) {
    report("FAILED", error.message);
    process.exitCode = 1;
  }
  cleanUp();
}

function withMounts(scenario) {
  const mount = (name) => join(process.env.STRESS_MOUNTS, name);
  return Object.assign(() => scenario({ small: mount("small"), readOnly: mount("read-only") }), { needsMounts: true });
}

/** Runs one scenario where it has a 2 MB disk and a read-only one, which nothing else sees. False if that cannot be. */
function rerunWithMounts(name) {
  const folder = tempFolder();
  const mounts = [
    ["--dev-bind", "/", "/", "--die-with-parent", "--setenv", "STRESS_MOUNTS", folder],
    ["--size", String(2 * 2 ** 20), "--tmpfs", join(folder, "small")],
    ["--tmpfs", join(folder, "read-only"), "--remount-ro", join(folder, "read-only")],
  ].flat();
  if (spawnSync("bwrap", [...mounts, "true"]).status !== 0) return false;
  const { status } = spawnSync("bwrap", [...mounts, process.execPath, import.meta.filename, name], {
    stdio: "inherit",
  });
  if (status !== 0) process.exitCode = 1;
  return true;
}
