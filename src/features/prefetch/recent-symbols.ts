import type { HistoryEntry } from "../../core/history.ts";
import { isObject, tryJson } from "../../util/text.ts";

const MAX_SYMBOLS = 3;

/** The definitions that the model read by name for its last answer. A follow-up such as "add tests" is about them. */
export function listRecentSymbols(entries: HistoryEntry[]): string[] {
  const messages = entries.map(({ message }) => message);
  const answers = messages.flatMap((each, index) =>
    each.role === "assistant" && each.calls.length === 0 ? index : [],
  );
  const earlierAnswer = answers.at(-2) ?? -1;
  const calls = messages.slice(earlierAnswer + 1).flatMap((each) => (each.role === "assistant" ? each.calls : []));
  const symbols = calls.flatMap((call) => {
    const args = call.name === "read_file" ? tryJson(call.arguments) : undefined;
    return isObject(args) && typeof args.symbol === "string" ? args.symbol.split(/, */) : [];
  });
  const names = [...new Set(symbols.filter((name) => /^\w+(\.\w+)*$/.test(name)))];
  return names.length <= MAX_SYMBOLS ? names : [];
}
