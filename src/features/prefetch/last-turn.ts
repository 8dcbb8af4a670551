import type { HistoryEntry } from "../../core/history.ts";
import { isObject, tryJson } from "../../util/text.ts";
import type { Recent } from "./mentions.ts";

const MAX_SYMBOLS = 3;

/** What the last answer was about. A follow-up such as "add tests" is about the same. */
export function recallLastTurn(entries: HistoryEntry[]): Recent {
  const messages = entries.map(({ message }) => message);
  const answers = messages.flatMap((each, index) =>
    each.role === "assistant" && each.calls.length === 0 ? index : [],
  );
  const earlierAnswer = answers.at(-2) ?? -1;
  const turn = messages.slice(earlierAnswer + 1);
  const asked = turn.find((each) => each.role === "user" && !each.text.startsWith("<reins"));
  const calls = turn.flatMap((each) => (each.role === "assistant" ? each.calls : []));
  const symbols = calls.flatMap((call) => {
    const args = call.name === "read_file" ? tryJson(call.arguments) : undefined;
    return isObject(args) && typeof args.symbol === "string" ? args.symbol.split(/, */) : [];
  });
  const names = [...new Set(symbols.filter((name) => /^\w+(\.\w+)*$/.test(name)))];
  return { typed: asked?.text.split("\n<attached ")[0] ?? "", symbols: names.length <= MAX_SYMBOLS ? names : [] };
}
