import { anyOf } from "../util/patterns.ts";
import { isObject, tryJson } from "../util/text.ts";
import type { Reply, ToolSpec } from "./events/reply.ts";

/** The markup that model families use for tool calls. A server that parses the call correctly removes it. */
const CALL_MARKUP = anyOf([
  /<(?:[\w-]+:)?tool_calls?>|<function(?:=| name=")[\w.-]+|<(?:\w+:)?invoke name="|\[TOOL_CALLS\]/,
  /<｜DSML｜|<｜tool▁call/, // DeepSeek
  /<\|tool_calls?(?:_section)?_begin\|>|\bfunctions\.[\w-]+:\d+\s*(?:<\||\{)/, // Kimi
  /\bto=functions\.[\w-]+|<\|channel\|>\w+ to=/, // harmony
  /<arg_key>[^<]*<\/arg_key>/, // GLM
  /<\|python_tag\|>|<\|tool_call\|?>|<start_function_call>/, // Llama, Granite, Gemma
]);
const CALL_FENCE = /^(tool|function)[_-]?(calls?|code|use)?$/i;
const QUOTING = /example|e\.g\.|for instance|looks? like|format|would|such as|示例|例如|比如|例子|格式|形如/i;
const ARGUMENT_KEYS = ["arguments", "parameters", "args", "input", "tool_input", "action_input"];

/** Whether a reply with no tool calls contains one written as text. This happens when the server's parser fails. */
export function containsTextToolCall({ text, reasoning = "" }: Reply, tools: ToolSpec[]): boolean {
  const names = tools.map(({ name }) => name);
  const pieces = (text.trim() || reasoning).split("```");
  const prose = pieces.filter((_, i) => i % 2 === 0).join("\n");
  if (CALL_MARKUP.test(prose.replace(/`[^`\n]*`/g, "")) || isCall(text, names)) return true;
  // A code block counts as a call only if it ends the reply and is not introduced as an example.
  const [block, after = ""] = pieces.slice(pieces.length % 2 === 0 ? -1 : -2);
  if (pieces.length === 1 || block === undefined || after.trim() || QUOTING.test(prose)) return false;
  const [, label = "", body = ""] = /^([\w-]*)(.*)/s.exec(block) ?? [];
  const namesTool = names.some((name) => body.includes(name));
  return isCall(body, names) || (namesTool && (CALL_FENCE.test(label) || CALL_MARKUP.test(body)));
}

/** Whether an answer holds a patch in the `apply_patch` format, other than as an example. */
export function containsTextPatch(text: string): boolean {
  const begin = text.search(/\*{3} Begin Patch[ \t]*\r?\n\*{3} (Add|Update|Delete) File:/);
  return begin >= 0 && !QUOTING.test(text.slice(0, begin));
}

/** Whether the text is a call written as JSON, or a tool's name followed by JSON arguments. */
function isCall(text: string, names: string[]): boolean {
  const [, name = "", json = ""] = /^([\w-]+)\s*\(?\s*(\{.*\})\s*\)?$/s.exec(text.trim()) ?? [];
  return names.includes(name) ? isObject(tryJson(json)) : holdsCall(tryJson(text), names);
}

function holdsCall(value: unknown, names: string[]): boolean {
  if (Array.isArray(value)) return value.some((item) => holdsCall(item, names));
  if (!isObject(value)) return false;
  const name = value.name ?? value.tool ?? value.tool_name ?? value.action;
  // A tool definition also has a name and parameters, but unlike a call it has a description.
  if (typeof name === "string" && !("description" in value))
    return names.includes(name) && ARGUMENT_KEYS.some((key) => key in value);
  return holdsCall(value.tool_calls ?? value.tool_call ?? value.function, names);
}
