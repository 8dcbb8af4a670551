import { hash } from "node:crypto";
import type { Call, Reply, Result, ToolSpec } from "./events.ts";
import { isObject, tryJson } from "./text.ts";

export const LEAK_NOTE =
  "Your last reply wrote a tool call as text, so nothing ran. Make the call through the tool-calling interface. If you were only quoting, give your answer.";
export const REPEAT_NOTE =
  "You keep making the same call and getting the same result. Do something different, or tell the user what blocks you.";

export const NUDGE_AT = 3;
export const STOP_AT = 5;
const MOST_REMEMBERED = 500;

const CALL_MARKUP = /<(?:[\w-]+:)?tool_calls?>|<function=[\w-]+>|<｜DSML｜|<｜tool▁call|<invoke name="|\[TOOL_CALLS\]/;

/** Whether a reply without calls holds one as text, which happens when a server's own parser fails. */
export function leaksCall({ text, reasoning = "" }: Reply, tools: ToolSpec[]): boolean {
  const prose = (text.trim() || reasoning).replace(/```[\s\S]*?```|`[^`\n]*`/g, "");
  if (CALL_MARKUP.test(prose)) return true;
  const bare = tryJson(text);
  return isObject(bare) && "arguments" in bare && tools.some(({ name }) => name === bare.name);
}

/** Counts how often a call has given the same result with nothing new in between, which also catches short cycles. */
export class Repeats {
  readonly #seen = new Set<string>();
  readonly #counts = new Map<string, number>();

  count(calls: Call[], results: Result[]): number {
    const step = hash("sha1", JSON.stringify(calls.map((call, i) => [call.name, call.arguments, results[i]?.text])));
    if (!this.#seen.has(step)) {
      if (this.#seen.size >= MOST_REMEMBERED) this.#seen.clear();
      this.#seen.add(step);
      this.#counts.clear();
    }
    const count = (this.#counts.get(step) ?? 0) + 1;
    this.#counts.set(step, count);
    return count;
  }
}
