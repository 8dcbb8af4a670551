import type { Row } from "../../../views/rows.ts";
import { isRoutine } from "../draw/brief-rows.ts";
import type { ConversationView } from "./conversation-view.ts";

const LINES_FOR_A_CALL = 1;

/** Returns the newest trace rows. A call that is still streaming gets a row as soon as its name starts to arrive. */
export function listNewestRows({ trace, live }: ConversationView, count: number): Row[] {
  const drafts = live.calls.slice(-count).map(
    ({ name }): Row => ({
      kind: "call",
      call: { id: "", name, arguments: "{}" },
      target: "…",
      status: "queued",
      at: 0,
    }),
  );
  return [...listSideBySide(trace.rows, count).slice(-count), ...drafts];
}

/** While several subagents work, each keeps only its newest steps, so that all stay in view. */
function listSideBySide(rows: Row[], count: number): Row[] {
  const start = rows.findLastIndex(({ kind, within }) => kind === "model" && !within);
  const step = rows.slice(Math.max(0, start)).filter((row) => !isRoutine(row));
  const subagents = step.flatMap(({ subagent }) => subagent ?? []);
  if (subagents.length < 2) return listNotable(rows, rows.length, count);
  const share = Math.max(0, Math.floor((count - 2) / subagents.length) - LINES_FOR_A_CALL);
  const newest = subagents.flatMap((each) =>
    share > 0 ? step.filter(({ within }) => within === each).slice(-share) : [],
  );
  return [...listNotable(rows, start, count), ...step.filter((row) => !row.within || newest.includes(row))];
}

/** The last `count` rows before `end` that the live trace shows. */
function listNotable(rows: Row[], end: number, count: number): Row[] {
  const notable: Row[] = [];
  for (let index = end - 1; index >= 0 && notable.length < count; index--) {
    const row = rows[index];
    if (row && !isRoutine(row)) notable.unshift(row);
  }
  return notable;
}
