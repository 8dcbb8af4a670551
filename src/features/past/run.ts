import { existsSync } from "node:fs";
import type { CheckResult } from "../../core/events/receipt.ts";
import type { Checkout } from "../../session/checkout.ts";
import { finished } from "../../system/processes/processes.ts";
import { startTimeout } from "../../system/processes/timeouts.ts";
import { compose, type Language, type Phrase } from "../../util/phrase.ts";
import { describeResult } from "../../views/receipt.ts";
import { readSummary } from "../receipt/checks/counts.ts";
import { findChecks } from "../receipt/checks/find.ts";
import { judgeCheck } from "../receipt/checks/judge.ts";
import { resolveScript } from "../receipt/checks/package-script.ts";
import { Probe } from "../receipt/checks/probe.ts";
import { texts } from "./texts.ts";

export interface Run extends CheckResult {
  /** The last lines that the command printed, with secrets masked. */
  tail: string;
  /** The sandbox blocked something that the command tried to do. */
  wasBlocked?: boolean;
}

export const MARKS = { passed: "✓", failed: "✗", unknown: "?" };
const RUN_TIMEOUT_MS = 3_600_000;
const TAIL_LINES = 20;

/** Runs a command line and judges it as the receipt does, so that a pipe or `|| true` cannot hide a failure. */
export async function runCheckIn(
  { shell, sandbox, project }: Checkout,
  line: string,
  start: { sandboxed: boolean; folder: string },
  signal: AbortSignal,
): Promise<Run> {
  if (!existsSync(start.folder)) return { state: "unknown", why: "notRun", tail: "" };
  const probe = new Probe(findChecks(line, [line]), start.sandboxed ? sandbox : undefined);
  try {
    const command = await shell.start(line, { ...start, script: probe.rewrite(line), onOutput: probe.addOutput });
    const cancelTimeout = startTimeout(RUN_TIMEOUT_MS, () => void command.stop());
    const { code } = await finished(command, signal).finally(cancelTimeout);
    signal.throwIfAborted();
    const results = probe
      .collect()
      .map((each) => judgeCheck({ kind: each.site.kind, ...resolveScript(each.site, start.folder) }, each));
    const output = command.output.take().trimEnd();
    const tail = project.secrets.mask(output).split("\n").slice(-TAIL_LINES).join("\n");
    return { ...combine(results, code, output), tail, wasBlocked: command.walls(output).length > 0 };
  } finally {
    probe.discard();
  }
}

function combine(results: CheckResult[], code: number | undefined, output: string): CheckResult {
  const worst = results.find(({ state }) => state === "failed") ?? results.find(({ state }) => state === "unknown");
  if (!worst) return code === 0 ? (results[0] ?? { state: "passed" }) : { state: "failed" };
  const { ranTests, hasFailure } = readSummary(output);
  // If no test ran, the result is unknown and not a failure, although some runners then exit with an error.
  return ranTests === false && !hasFailure ? { state: "unknown", why: "noTests" } : worst;
}

export const resultOf = (run: Run, language: Language): string => describeResult({ ...run, command: "" }, language);

export const describeRun = (name: Phrase, run: Run): Phrase =>
  compose((language) => `${MARKS[run.state]} ${texts.labelled(name, resultOf(run, language))[language]}`);
