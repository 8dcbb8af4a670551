import type { Call, ToolSpec } from "../core/events/reply.ts";
import { isObject, type JsonObject, tryJson } from "../util/text.ts";
import { type BuiltInTool, parameters, text } from "./context.ts";

// Every request carries the tool list, and changing the list breaks the provider's cache. So rare tools and arguments
// are reached through one short tool, which also works on endpoints that allow only calls that fit a listed schema.

const MORE_TOOLS = "more_tools";

/** How a built-in tool is offered: as a schema without its rare arguments, or as one line of `more_tools`. */
export type ShortForm = ToolSpec | string;

export function shortFormOf({ name, description, parameters, rare = [], summary }: BuiltInTool): ShortForm {
  if (summary) return summary;
  const common = Object.entries(parameters.properties as JsonObject).filter(([field]) => !rare.includes(field));
  return { name, description, parameters: { ...parameters, properties: Object.fromEntries(common) } };
}

/** The list for the prompt. If the user has a tool of that name, every tool keeps its whole schema instead. */
export function foldTools(tools: { spec: ToolSpec; short?: ShortForm }[]): ToolSpec[] {
  if (tools.some(({ spec }) => spec.name === MORE_TOOLS)) return tools.map(({ spec }) => spec);
  const forms = tools.map(({ spec, short }) => short ?? spec);
  const summaries = forms.filter((form) => typeof form === "string");
  const specs = forms.filter((form) => typeof form !== "string");
  if (specs.length === 0) return tools.map(({ spec }) => spec);
  const more = {
    name: MORE_TOOLS,
    description: `Call ${[...summaries, "or any tool with an unlisted argument"].join("; ")}.`,
    // The arguments are a string, because some endpoints reject an object without listed properties.
    parameters: parameters({ tool: text(), args: text("JSON") }),
  };
  return specs.toSpliced(specs.length - tools.filter(({ short }) => !short).length, 0, more);
}

/** Turns a call of `more_tools` into the call that it names, which then passes the gate like any other. */
export function unwrapCall(call: Call): Call {
  if (call.name !== MORE_TOOLS) return call;
  const given = tryJson(call.arguments);
  const { tool, args = {}, ...beside } = isObject(given) ? given : {};
  const name = typeof tool === "string" ? tool.trim() : "";
  if (!/^[\w-]{1,64}$/.test(name))
    return { ...call, flaw: call.flaw ?? `${MORE_TOOLS} needs tool, the name of a tool.` };
  const inner = typeof args === "string" ? tryJson(args.trim() || "{}") : args;
  const named = { ...call, name, original: { name: call.name, arguments: call.arguments } };
  if (!isObject(inner)) return { ...named, arguments: "{}", flaw: call.flaw ?? "args must hold one JSON object." };
  return { ...named, arguments: JSON.stringify({ ...beside, ...inner }) };
}
