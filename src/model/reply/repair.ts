import { isDeepStrictEqual } from "node:util";
import type { Call } from "../../core/events/reply.ts";
import { clip, isObject, messageOf, tryJson } from "../../util/text.ts";

const CUT_OFF =
  "the arguments are incomplete JSON, probably cut off by the output limit, so nothing ran. Send the call again in smaller pieces: write the start of a long file, then extend it with edits.";

/**
 * Repairs the damage that gateways do to arguments. It never completes or guesses them, because an incomplete call must
 * not run.
 */
export function repairArguments(fragments: string[], cutOff: boolean): Pick<Call, "arguments" | "flaw"> {
  const joined = fragments.join("").trim();
  const blank = joined === "" || joined === "null";
  const repaired = blank ? "{}" : (asObject(joined) ?? lastIfCumulative(fragments) ?? oneOfRepeated(joined));
  // GPT models are trained to send a patch as free text.
  const patch = repaired ? undefined : asPatch(joined);
  if (patch) return { arguments: JSON.stringify({ input: patch }) };
  // At the output limit, `{}` is more likely the placeholder for arguments that never came.
  if (repaired && !(cutOff && repaired === "{}")) return { arguments: repaired };
  return { arguments: "{}", flaw: cutOff || endsEarly(joined) ? CUT_OFF : explain(joined) };
}

/** Returns the text as a JSON object if it is one. An object that was encoded twice is unwrapped. */
function asObject(text: string): string | undefined {
  const value = tryJson(text);
  if (typeof value === "string") return isObject(tryJson(value)) ? value : undefined;
  return isObject(value) ? text : undefined;
}

function asPatch(text: string): string | undefined {
  const value = tryJson(text);
  const patch = typeof value === "string" ? value.trim() : text;
  return patch.startsWith("*** Begin Patch") && patch.endsWith("*** End Patch") ? patch : undefined;
}

function lastIfCumulative(fragments: string[]): string | undefined {
  const grows = fragments.every((fragment, i) => fragment.startsWith(fragments[i - 1] ?? ""));
  return grows ? asObject(fragments.at(-1) ?? "") : undefined;
}

/** Handles `{}` before the real arguments, and arguments that were sent twice. */
function oneOfRepeated(text: string): string | undefined {
  const texts = splitTopLevel(text).filter((part) => !/^\s*\{\s*\}$/.test(part));
  const [first = {}, ...others] = texts.map((part) => tryJson(part) ?? null);
  return isObject(first) && others.every((other) => isDeepStrictEqual(other, first)) ? (texts[0] ?? "{}") : undefined;
}

function splitTopLevel(text: string): string[] {
  const parts: string[] = [];
  let start = 0;
  let depth = 0;
  let quoted = false;
  for (let i = 0; i < text.length; i++) {
    const char = text[i];
    if (char === "\\") i++;
    else if (char === '"') quoted = !quoted;
    else if (!quoted && char === "{") depth++;
    else if (!quoted && char === "}" && --depth === 0) {
      parts.push(text.slice(start, i + 1));
      start = i + 1;
    }
  }
  return start < text.length ? [...parts, text.slice(start)] : parts;
}

/** Whether the text is valid JSON that was truncated. Some endpoints report such a reply as "stop". */
function endsEarly(text: string): boolean {
  const last = splitTopLevel(text).at(-1) ?? "";
  const error = parseError(last) ?? "";
  return error.includes("end of JSON") || Number(/position (\d+)/.exec(error)?.[1]) >= last.length;
}

const explain = (text: string): string =>
  `the arguments are not valid JSON (${parseError(text) ?? "they are not an object"}): ${clip(text, 300)}\nSend one JSON object. In strings, write a backslash as \\\\ and a line break as \\n.`;

function parseError(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
