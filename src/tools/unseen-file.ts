import type { Seen } from "../core/events/result.ts";
import { Refusal } from "../core/tool.ts";
import { countLines } from "../util/text.ts";
import type { ToolContext } from "./context.ts";
import { pageOf } from "./page.ts";
import type { Target } from "./rewrite.ts";

/** The part of the result size limit that is reserved for the refusal's explanation. */
const EXPLANATION = { characters: 400, tokens: 120 };

/** The first line of the file's current version that the model has not seen. Undefined if it has seen all of them. */
export function firstUnseenLine(text: string, { existing }: Target, context: ToolContext): number | undefined {
  const seen = existing?.seen;
  if (text.trim() === "" || (seen && !seen.parts)) return undefined;
  let line = 1;
  for (const [first, last] of (seen?.parts ?? []).toSorted(([a], [b]) => a - b))
    if (first <= line) line = Math.max(line, last + 1);
  return line > countLines(text) || context.wasShown(text) ? undefined : line;
}

/**
 * Which lines the model knows after an edit. An edit does not show it unread lines, or changes that someone else made.
 */
export function knownAfterEdit(
  before: string,
  after: string,
  target: Target,
  context: ToolContext,
): Pick<Seen, "parts"> | undefined {
  if (firstUnseenLine(before, target, context) === undefined) return {};
  const parts = target.existing?.seen?.parts;
  if (!parts) return undefined;
  // If the line count changed, the recorded line ranges are no longer valid.
  return { parts: countLines(before) === countLines(after) ? parts : [] };
}

/** Refuses to replace a file, and shows it from line `first`, so that the model needs no further call to read it. */
export function refuseUnseen(text: string, first: number, target: Target, context: ToolContext): Error {
  const { name, place, existing } = target;
  const problem = `${describeProblem(target)}, so nothing was written.`;
  if (!existing || !context.mayShow(place)) return new Error(`${problem} Read it with read_file first.`);

  const { characters, tokens } = context.resultLimit();
  const page = pageOf(text, first, Number.POSITIVE_INFINITY, {
    characters: characters - EXPLANATION.characters - name.length,
    tokens: tokens - EXPLANATION.tokens,
  });
  const last = page.next - 1;
  const advice = page.full
    ? `Lines ${first}-${last} of ${countLines(text)} follow. Use edit_file, or read on from offset ${page.next} first. To discard the unread lines on purpose, add "literal": true.`
    : `${first === 1 ? "Its content follows" : "The rest follows"}. Keep what should stay, and call again.`;
  const isWhole = first === 1 && !page.full;
  return new Refusal(`${problem} ${advice}\n${page.lines.join("\n")}`, {
    path: place.path,
    stamp: existing.stamp,
    parts: isWhole ? undefined : [[first, last]],
  });
}

function describeProblem({ name, existing }: Target): string {
  if (existing?.seen) return `you have read only a part of ${name}`;
  if (existing?.changedSinceRead) return `${name} has changed since you read it`;
  return `${name} exists, and you have not seen its current content`;
}
