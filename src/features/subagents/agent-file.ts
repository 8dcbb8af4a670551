import { statSync } from "node:fs";
import { basename } from "node:path";
import { readStrictText } from "../../system/files/files.ts";
import { meansTool } from "../../tools/foreign-names.ts";
import { UserError } from "../../util/phrase.ts";
import { isObject } from "../../util/text.ts";
import { flagOf, readClosedFrontMatter, textOf } from "../instructions/front-matter.ts";
import type { AgentDefinition } from "./kinds.ts";
import { EXPLORE, WORK } from "./kinds.ts";
import { texts } from "./texts.ts";

const MAX_FILE_BYTES = 200_000;
const USED_FIELDS = /^(name|description|tools|disallowed-?tools|model|readonly)$/;
const READING_TOOLS = ["read_file", "list_files", "search", "web_fetch"];
/** Other assistants' tools that change no file. Reins does not give these tools to subagents. */
const HARMLESS = /^(websearch|todowrite|todoread|notebookread|lsp)$/i;

/** Parses a subagent's file. Returns undefined if the file is a README and not a definition. */
export function readAgentFile(path: string): AgentDefinition | undefined {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw new UserError(texts.tooLarge(MAX_FILE_BYTES / 1000));
  const text = readStrictText(path) ?? "";
  const { fields, body } = readClosedFrontMatter(text);
  const name = textOf(fields.name) || basename(path).slice(0, -".md".length);
  if (/^readme$/i.test(name)) return undefined;
  const builtIn = [EXPLORE, WORK].find((agent) => agent.name === name.toLowerCase());
  const prompt = body.trim() || builtIn?.prompt;
  if (!prompt) throw new UserError(texts.noPrompt);

  const { tools, without } = readTools(fields);
  const mode = textOf(fields.permissionmode ?? fields["permission-mode"]).toLowerCase();
  const turns = Number(fields.maxturns ?? fields["max-turns"]);
  const maxSteps = Number.isInteger(turns) && turns > 0 ? turns : undefined;
  const onlyReads = mode === "plan" || flagOf(fields.readonly) === true || (tools?.every(isReadingTool) ?? false);
  const isUsed = (key: string): boolean =>
    USED_FIELDS.test(key) ||
    (/^permission-?mode$/.test(key) && ["plan", "default"].includes(mode)) ||
    (/^max-?turns$/.test(key) && maxSteps !== undefined);
  const unusedKeys = Object.keys(fields).filter((key) => !isUsed(key));
  return {
    name,
    description: textOf(fields.description) || textOf(prompt),
    // A subagent named `explore` is always read-only, even if the user redefines it, because the model is told so.
    readOnly: builtIn === EXPLORE || onlyReads,
    prompt,
    tools,
    without,
    maxSteps,
    unusedFields: spellAsWritten(unusedKeys, text),
    model: textOf(fields.model) || undefined,
    path,
  };
}

function readTools(fields: Record<string, unknown>): Pick<AgentDefinition, "tools" | "without"> {
  // Some assistants write the tools as switches, such as `write: false`.
  const switches = isObject(fields.tools) ? Object.entries(fields.tools) : undefined;
  const switchedOff = switches?.flatMap(([tool, value]) => (flagOf(value) === false ? tool : [])) ?? [];
  const listed = switches?.map(([tool]) => tool) ?? listToolNames(fields.tools);
  const allowsTheRest = switchedOff.length > 0 || listed?.some((tool) => /^(\*|all)$/i.test(tool));
  const disallowed = listToolNames(fields.disallowedtools ?? fields["disallowed-tools"]) ?? [];
  return { tools: allowsTheRest ? undefined : listed, without: [...switchedOff, ...disallowed] };
}

function listToolNames(value: unknown): string[] | undefined {
  if (value === undefined || value === null) return undefined;
  return textOf(value).match(/[\w*]([\w*.-]*[\w*])?(\([^)]*\))?/g) ?? [];
}

const isReadingTool = (tool: string): boolean =>
  HARMLESS.test(tool) || READING_TOOLS.some((each) => meansTool(tool, each));

/** The parser normalizes keys, but the user searches the file for its own spelling. */
function spellAsWritten(keys: string[], text: string): string[] {
  const written = text.split("\n").flatMap((line) => /^["']?([\w.-]+)/.exec(line.trimStart())?.[1] ?? []);
  return keys.map((key) => written.find((each) => each.toLowerCase().replaceAll("_", "-") === key) ?? key);
}
