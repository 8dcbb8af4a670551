import { formatDuration, joined } from "../../../util/format.ts";
import type { Language } from "../../../util/phrase.ts";
import { argumentsOf } from "../../../views/calls.ts";
import { type Summary, summarize } from "../../../views/row-summary.ts";
import type { Row } from "../../../views/rows.ts";
import { traceTexts } from "../../../views/texts/trace.ts";
import { cut } from "../text/lines.ts";
import { cutPath } from "../text/paths.ts";
import width from "../text/width.ts";

const MIN_SHOWN_MS = 1000;

/** The live trace leaves out requests, approvals and plan updates that went well, because it shows their effects. */
export function isRoutine(row: Row): boolean {
  if (row.kind === "approval") return row.status === "ok" || row.status === "waiting";
  if (row.kind === "call") return row.call.name === "update_plan" && row.status === "ok";
  if (row.kind !== "model" || row.status !== "ok") return false;
  return !row.request.summary && !row.cacheMiss && !row.reply?.cut;
}

/** A row without its token counts, its breakdown of time, and other facts that only the inspector shows. */
export function summarizeBriefly(row: Row, language: Language, now: number): Summary {
  const summary = summarize(row, language, now);
  if (row.kind === "model" && !row.failure) {
    const problems = Number(Boolean(row.cacheMiss)) + Number(row.reply?.cut === "length");
    return { ...summary, target: "", facts: problems > 0 ? summary.facts.slice(-problems) : [] };
  }
  if (row.kind === "end") {
    const { steps } = row.totals;
    const verdict = row.receipt ? summary.facts.slice(0, row.undoneBy ? 2 : 1).map(withoutMark) : [];
    return { ...summary, facts: steps > 0 ? [...verdict, traceTexts.steps(steps)[language]] : verdict };
  }
  return { ...summary, facts: summary.facts.filter((fact) => fact !== traceTexts.sandboxed[language]) };
}

/** Removes the mark from a verdict's text, because the trace row already starts with that mark. */
const withoutMark = (verdict: string): string => verdict.replace(/^[✓✗!?] /, "");

/** Formats a step's duration. Returns "" if the step was too quick to be noticed. */
export const formatLongDuration = (ms: number): string => (ms < MIN_SHOWN_MS ? "" : formatDuration(ms));

/**
 * Shortens a trace row's target, such as a path, to fit beside its results. The results are cut to keep a file's name,
 * but not its folders.
 */
export function cutTarget(row: Row, target: string, facts: string[], columns: number): string {
  const wanted = facts.length > 0 ? width(joined(facts)) + 3 : 0;
  const { path, pattern, command } = row.kind === "call" ? argumentsOf(row.call) : {};
  const isPath = row.kind === "review" || (typeof path === "string" && !pattern && !command);
  if (!isPath) return cut(target, Math.max(columns - wanted, Math.floor(columns * 0.6)));
  const name = target.split(/[/\\](?=.)/).at(-1) ?? target;
  return cutPath(target, Math.min(columns, Math.max(columns - wanted, width(name))));
}
