import type { Call } from "../core/events/reply.ts";
import { oneLine } from "../util/format.ts";
import type { JsonObject } from "../util/text.ts";
import { isObject, tryJson } from "../util/text.ts";

export function argumentsOf(call: Call): JsonObject {
  const args = tryJson(call.arguments);
  return isObject(args) ? args : {};
}

/** Typed keys as text, with `⏎` for Enter and `^C` for a control key. */
export const showKeys = (keys: string): string =>
  keys
    .replace(/\r\n?|\n/g, "⏎\n")
    .replace(/[\x00-\x09\x0b-\x1f\x7f]/g, (key) => `^${String.fromCharCode(key.charCodeAt(0) ^ 0x40)}`)
    .replace(/\n$/, "");

/** What a call is about, on one line: its command, its pattern or its path. */
export function targetOf(call: Call): string {
  const args = argumentsOf(call);
  if (call.name === "update_plan" && Array.isArray(args.steps)) {
    const done = args.steps.filter((step) => step?.status === "done").length;
    const doing = args.steps.find((step) => step?.status === "doing")?.title ?? "";
    return oneLine(`${done}/${args.steps.length} ${doing}`);
  }
  if (call.name === "job" && typeof args.text === "string") return oneLine(`${args.id} ← ${showKeys(args.text)}`);
  if (call.name === "ask_user" && typeof args.question === "string") return oneLine(args.question);
  if (call.name === "delegate" && typeof args.task === "string") return oneLine(args.task);
  if (typeof args.path === "string" && typeof args.symbol === "string" && args.symbol)
    return oneLine(`${args.path}#${args.symbol}`);
  const telling = [args.command, args.pattern, args.path, args.glob, args.url].filter(
    (value) => typeof value === "string",
  );
  const values =
    telling.length > 0
      ? telling
      : Object.values(args).map((value) => (typeof value === "string" ? value : JSON.stringify(value)));
  return oneLine(values.join(" "));
}
