// Runs the built program on this system, whichever it is, against a scripted model. It needs no development dependency.
import { existsSync } from "node:fs";
import { commandChecks } from "./smoke/commands.mjs";
import { fileChecks } from "./smoke/files.mjs";
import { sandboxChecks } from "./smoke/sandbox.mjs";
import { screenChecks } from "./smoke/screen.mjs";
import { toolChecks } from "./smoke/tools.mjs";
import { unattendedChecks } from "./smoke/unattended.mjs";
import { cleanUp } from "./support/stage.mjs";

const flags = process.argv.slice(2).filter((word) => word.startsWith("--"));
const words = process.argv.slice(2).filter((word) => !word.startsWith("--"));

/** What a check may need, and whether it is here. Under Wine, bash hangs on a pipe of its own, and there is no git. */
const HAS = {
  Windows: process.platform === "win32",
  "a sandbox": process.platform !== "win32",
  "jobs on a terminal": process.platform !== "win32",
  "names that ignore case": existsSync(import.meta.filename.toUpperCase()),
  "pipes in bash": !flags.includes("--wine"),
  git: !flags.includes("--wine"),
};

const CHECKS = [fileChecks, toolChecks, commandChecks, unattendedChecks, sandboxChecks, screenChecks].flat();

const counts = { passed: 0, failed: 0, "not run": 0 };
for (const { name, needs, check } of CHECKS) {
  if (!words.every((word) => name.includes(word))) continue;
  if (needs && !HAS[needs]) report("not run", `${name} (needs ${needs})`);
  else {
    await check().then(
      () => report("passed", name),
      (error) => report("failed", `${name}\n${error.stack}`),
    );
  }
  try {
    cleanUp();
  } catch (error) {
    // Windows keeps a folder while a program that is ending still stands in it.
    console.log(`        left behind: ${error.message}`);
  }
}
const totals = Object.entries(counts).map(([outcome, count]) => `${count} ${outcome}`);
console.log(`${process.platform}, Node ${process.versions.node}: ${totals.join(", ")}`);
process.exitCode = counts.failed > 0 || counts.passed === 0 ? 1 : 0;

function report(outcome, text) {
  counts[outcome]++;
  console.log(`${outcome.padEnd(8)}${text}`);
}
