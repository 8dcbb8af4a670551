import type { Seen } from "../core/events/result.ts";
import { Refusal } from "../core/tool.ts";
import { pageOf, UNLIMITED } from "./page.ts";

/**
 * A file up to this many characters is sent whole with an error, because that costs less than another request to read
 * it.
 */
const MAX_SHORT_LENGTH = 2000;

export const isShort = (text: string): boolean => text.trim() !== "" && text.length <= MAX_SHORT_LENGTH;

/** An error that also shows the whole of a short file, which the model has then seen. */
export function withWholeFile(message: string, text: string, seen: Seen): Refusal {
  const { lines } = pageOf(text, 1, Infinity, UNLIMITED);
  return new Refusal(`${message}\nThe whole file is:\n${lines.join("\n")}`, seen);
}
