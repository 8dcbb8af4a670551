import { listCalls } from "../../core/compaction.ts";
import type { History } from "../../core/history.ts";
import { cutToTokens } from "../../util/text.ts";

const MAX_TOKENS = { said: 2000, summary: 1500, calls: 2500, lastResult: 500 };

/** What a subagent that did not finish has found and run, so that its parent need not start again. */
export function describeWork({ entries, summary }: History): string {
  const messages = entries.map(({ message }) => message);
  const said = messages.flatMap(({ role, text }) => (role === "assistant" && text.trim() ? text.trim() : []));
  const lastResult = messages.findLast(({ role }) => role === "tool")?.text;
  return [
    summary && `Notes on its earlier work:\n${cutToTokens(summary, MAX_TOKENS.summary)}`,
    said.length > 0 && `What it said:\n${cutToTokens(said.join("\n"), MAX_TOKENS.said)}`,
    listCalls("What it ran:", entries, MAX_TOKENS.calls),
    lastResult && `Its last result:\n${cutToTokens(lastResult, MAX_TOKENS.lastResult)}`,
  ]
    .filter(Boolean)
    .join("\n");
}
