import { joined, oneLine } from "../../util/format.ts";
import type { Language, Phrase } from "../../util/phrase.ts";
import { clip } from "../../util/text.ts";
import { summarize } from "../../views/row-summary.ts";
import { isCauseOf, type Row, seqOf } from "../../views/rows.ts";
import { PROOF_VERDICTS } from "../../views/texts/receipt.ts";
import { CHANGES } from "../../views/texts/trace.ts";
import { Trace } from "../../views/trace.ts";
import type { Finding } from "./bisect.ts";
import type { Proved, RunName } from "./prove.ts";
import { MARKS, type Run, resultOf } from "./run.ts";
import type { Step, Subject } from "./subject.ts";
import { texts } from "./texts.ts";

const EXPECTED = { now: "passed", newTestsOnOldCode: "failed", oldTestsOnNewCode: "passed" } as const;
const MAX_FILES_NAMED = 20;
const MAX_ROW_LENGTH = 120;

const quote = ({ tail }: Run): string[] => (tail ? tail.split("\n").map((line) => `  │ ${clip(line, 200)}`) : []);

/**
 * Formats the result of `/prove`. A mark says whether a run went as it should, so a new test that fails on the old code
 * gets a tick.
 */
export function describeProof({ proof, runs }: Proved, language: Language): string {
  const lines = [texts.proving(oneLine(proof.command))[language]];
  const quoted = new Set<Run>();
  for (const [name, run] of Object.entries(runs) as [RunName, Run][]) {
    const expected = name === "before" ? undefined : EXPECTED[name];
    const isExpected = run.state === expected;
    const mark = !expected || run.state === "unknown" ? "·" : MARKS[isExpected ? "passed" : "failed"];
    lines.push(`${mark} ${texts.labelled(texts.runNames[name], resultOf(run, language))[language]}`);
    if (!expected || isExpected || run.state === "passed" || run.why === "noTests" || quoted.has(run)) continue;
    quoted.add(run);
    lines.push(...quote(run));
  }
  return lines.join("\n");
}

export const concludeProof = ({ proof }: Proved): Phrase => PROOF_VERDICTS[proof.verdict];

/** The trace's row for a step. Work that Reins did by itself, such as applying a copy, has only its turn's row. */
export function findRowOf({ event }: Step, { events }: Subject): { row?: Row; rows: Row[] } {
  const { rows } = Trace.of(events);
  return { row: rows.findLast((row) => isCauseOf(row, event)) ?? rows.find((row) => seqOf(row) === event.of), rows };
}

function describeRow(row: Row, language: Language): string {
  const { name, target } = summarize(row, language, row.at);
  return oneLine(row.kind === "turn" ? joined([name, target]) : `${name} ${target}`, MAX_ROW_LENGTH);
}

/** If a step was found, the text ends with that step and its files. */
export function describeFinding(finding: Finding, subject: Subject, language: Language): string {
  const command = oneLine(subject.command);
  const { run } = finding;
  if (finding.kind !== "found") {
    const conclusion =
      finding.kind === "neverPassed" ? texts.neverPassed(command) : texts.notFailing(command, resultOf(run, language));
    return [...(run.state === "passed" ? [] : quote(run)), conclusion[language]].join("\n");
  }
  const step = subject.steps[finding.step - 1] as Step;
  const { row, rows } = findRowOf(step, subject);
  const turn = rows.findLast(
    (each) => each.kind === "turn" && !each.message.steering && each.message.seq <= step.event.of,
  );
  const request = turn && describeRow(turn, language);
  const action = row && row !== turn && describeRow(row, language);
  const { files, total } = step.event;
  const named = files.slice(0, MAX_FILES_NAMED).map(({ change, path }) => `  ${CHANGES[change]} ${oneLine(path)}`);
  return [
    ...quote(run),
    finding.previous.state === "unknown" && texts.noResultBefore(resultOf(finding.previous, language))[language],
    texts.found(command, finding.step, subject.steps.length)[language],
    request && `  ${request}`,
    action && `  ${action}`,
    ...named,
    total > named.length && `  … +${total - named.length}`,
  ]
    .filter(Boolean)
    .join("\n");
}
