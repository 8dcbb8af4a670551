import type { ToolSpec } from "../core/events.ts";
import type { Tool } from "../core/tool.ts";
import { extensions } from "../i18n/extensions.ts";
import { UserError } from "../i18n/phrase.ts";
import type { ToolContext } from "./context.ts";
import { editFile } from "./edit-file.ts";
import { job } from "./job.ts";
import { listFiles } from "./list-files.ts";
import { readFile } from "./read-file.ts";
import { runCommand } from "./run-command.ts";
import { plainSchema } from "./schema.ts";
import { search } from "./search.ts";
import { updatePlan } from "./update-plan.ts";
import { writeFile } from "./write-file.ts";

const BUILT_IN = [readFile, writeFile, editFile, listFiles, search, runCommand, job, updatePlan];
/** The most that every endpoint takes. */
const MOST_TOOLS = 128;

export interface Listed {
  spec: ToolSpec;
  /** The file or server that it came from. Absent for a built-in tool. */
  source?: string;
}

/** Every tool that the model may call, wherever it came from. */
export class Toolbox {
  readonly tools = new Map<string, Tool>();
  readonly #listed = new Map<string, Listed>();

  constructor(context: ToolContext) {
    for (const make of BUILT_IN) this.add(make(context));
  }

  /** Built-in tools first, then the rest by name, so that the order in which servers start cannot break the cache. */
  list(): Listed[] {
    const rank = ({ source, spec }: Listed): string => (source ? spec.name : "");
    return [...this.#listed.values()].sort((a, b) => (rank(a) < rank(b) ? -1 : rank(a) > rank(b) ? 1 : 0));
  }

  add(tool: Tool, source?: string): void {
    const { name, description, parameters } = tool;
    const taken = this.#listed.get(name);
    if (taken) throw new UserError(extensions.nameTaken(name, taken.source ?? "Reins"));
    if (this.tools.size >= MOST_TOOLS) throw new UserError(extensions.tooManyTools(name, MOST_TOOLS));
    this.#listed.set(name, { spec: { name, description, parameters: plainSchema(parameters) }, source });
    this.tools.set(name, tool);
  }

  removeFrom(source: string): void {
    for (const [name, listed] of this.#listed)
      if (listed.source === source && this.#listed.delete(name)) this.tools.delete(name);
  }
}
