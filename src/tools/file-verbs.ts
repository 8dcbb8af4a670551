import type { Call } from "../core/events/reply.ts";
import { quoteWord } from "../util/shell-words.ts";
import { isObject, type JsonObject, lookUp, tryJson } from "../util/text.ts";

interface Verb {
  tool: string;
  fields: string[];
  toArguments(...values: string[]): JsonObject;
}

const asCommand = (...words: string[]): JsonObject => ({ command: words.map(quoteWord).join(" ") });

/** A name that starts with a hyphen would be taken for an option. */
const asPath = (path: string): string => (path.startsWith("-") ? `./${path}` : path);

/**
 * The simple file tools for small models. Each becomes a call of a built-in tool, so the same rules, hooks and
 * snapshots apply to it.
 */
const VERBS: Record<string, Verb> = {
  append_file: {
    tool: "write_file",
    fields: ["path", "content"],
    toArguments: (path, content) => ({ path, content, append: true }),
  },
  move_file: {
    tool: "run_command",
    fields: ["source", "destination"],
    // `mv -i` asks before it overwrites, and nobody answers, so an existing file is never replaced.
    toArguments: (source, destination) => asCommand("mv", "-iv", asPath(source), asPath(destination)),
  },
  delete_file: { tool: "run_command", fields: ["path"], toArguments: (path) => asCommand("rm", "-v", asPath(path)) },
};

/** Translates the single-purpose tools that a small model is offered. Any other call is returned as it is. */
export function translateFileVerb(call: Call): Call {
  const verb = lookUp(VERBS, call.name);
  const given = verb && tryJson(call.arguments);
  if (!verb || !isObject(given)) return call;
  const values = verb.fields.map((field) => given[field]);
  const renamed = { ...call, name: verb.tool, original: { name: call.name, arguments: call.arguments } };
  if (Object.keys(given).length !== values.length || !values.every((value) => typeof value === "string"))
    return { ...renamed, flaw: call.flaw ?? `${call.name} takes exactly these arguments: ${verb.fields.join(", ")}.` };
  return { ...renamed, arguments: JSON.stringify(verb.toArguments(...values)) };
}
