import type { Call, ToolSpec } from "../core/events/reply.ts";
import type { Tool } from "../core/tool.ts";
import { UserError } from "../util/phrase.ts";
import { plainSchema } from "../util/plain-schema.ts";
import type { JsonObject } from "../util/text.ts";
import { compareText } from "../util/text.ts";
import type { BuiltInTool, ToolContext } from "./context.ts";
import { editFile } from "./edit-file.ts";
import { translateFileVerb } from "./file-verbs.ts";
import { translate } from "./foreign-names.ts";
import { job } from "./job.ts";
import { listFiles } from "./list-files.ts";
import { type ShortForm, shortFormOf, unwrapCall } from "./more-tools.ts";
import { dropPlaceholders } from "./placeholders.ts";
import { readFile } from "./read-file.ts";
import { runCommand } from "./run-command.ts";
import { search } from "./search.ts";
import { texts } from "./texts.ts";
import { updatePlan } from "./update-plan.ts";
import { webFetch } from "./web-fetch.ts";
import { writeFile } from "./write-file.ts";

const BUILT_IN: BuiltInTool[] = [
  readFile,
  writeFile,
  editFile,
  listFiles,
  search,
  runCommand,
  job,
  updatePlan,
  webFetch,
];
/** A user's tool replaces a built-in one of its name, except these: the guards, undo and the prompt rely on them. */
const RESERVED_NAMES = [readFile, writeFile, editFile, listFiles, search, runCommand, job].map(({ name }) => name);
/** The largest number of tools that every endpoint accepts. */
const MAX_TOOLS = 128;

export interface ListedTool {
  spec: ToolSpec;
  /** The file or server that the tool came from. Absent for a built-in tool. */
  source?: string;
  /** How the main agent is offered a built-in tool. */
  short?: ShortForm;
}

/** Every tool in a workspace, wherever it came from. */
export class Toolbox {
  readonly #entries = new Map<string, ListedTool & { tool: BuiltInTool; hidden?: boolean }>();

  constructor() {
    for (const tool of BUILT_IN) this.setBuiltIn(tool);
  }

  /** Adds or replaces a built-in tool, unless a user's tool has the same name. */
  setBuiltIn(tool: BuiltInTool): void {
    const { name, description, parameters, unlisted } = tool;
    if (this.#entries.get(name)?.source) return;
    const properties = { ...(parameters.properties as JsonObject), ...unlisted };
    const whole = { ...tool, closed: true, parameters: { ...parameters, properties } };
    this.#entries.set(name, { tool: whole, spec: { name, description, parameters }, short: shortFormOf(tool) });
  }

  readonly translate = (call: Call): Call => {
    const builtIn = [...this.#entries].filter(([, { source }]) => source === undefined);
    const schemas = new Map(builtIn.map(([name, { tool }]) => [name, tool.parameters]));
    const isTaken = (name: string): boolean => this.#entries.get(name)?.source !== undefined;
    const meant = isTaken(call.name) ? call : unwrapCall(call);
    const translated = isTaken(meant.name) ? meant : translateFileVerb(translate(meant, schemas, isTaken));
    const cleaned = dropPlaceholders(translated, schemas.get(translated.name));
    return meant === call ? cleaned : { ...cleaned, original: meant.original };
  };

  /**
   * Built-in tools come first and the rest are sorted by name, so that the start order of servers cannot break the
   * prompt cache. `builtIn` is listed in place of the usual built-in tools.
   */
  list(builtIn?: ToolSpec[]): ListedTool[] {
    const listed = [...this.#entries.values()].flatMap(({ tool, hidden, ...entry }) => (hidden ? [] : entry));
    const rank = ({ source, spec }: ListedTool): string => (source ? spec.name : "");
    listed.sort((a, b) => compareText(rank(a), rank(b)));
    if (!builtIn) return listed;
    const free = builtIn.filter(({ name }) => !this.#entries.get(name)?.source);
    return [...free.map((spec) => ({ spec })), ...listed.filter(({ source }) => source)];
  }

  /** The tools, bound to one conversation's context. */
  toolsFor(context: ToolContext): Map<string, Tool> {
    const bind = (tool: BuiltInTool): Tool => ({ ...tool, prepare: (args) => tool.prepare(args, context) });
    return new Map([...this.#entries].map(([name, { tool }]) => [name, bind(tool)]));
  }

  /** How many more tools can be listed. */
  get room(): number {
    return MAX_TOOLS - this.list().length;
  }

  /** Adds a tool. A `hidden` tool can be called, but is not listed for the model. */
  add(tool: BuiltInTool, source: string, hidden = false): void {
    const { name, description } = tool;
    const parameters = tool.exact ? tool.parameters : plainSchema(tool.parameters);
    const taken = this.#entries.get(name);
    if (taken && (taken.source || RESERVED_NAMES.includes(name)))
      throw new UserError(texts.nameTaken(name, taken.source ?? "Reins"));
    if (!hidden && this.room <= 0) throw new UserError(texts.tooManyTools(name, MAX_TOOLS));
    this.#entries.set(name, { tool, spec: { name, description, parameters }, source, hidden });
  }

  removeFrom(source: string): void {
    for (const [name, entry] of this.#entries) if (entry.source === source) this.#entries.delete(name);
  }
}
