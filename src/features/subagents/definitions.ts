import { readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { Settings } from "../../settings/settings.ts";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { readStrictText } from "../../system/files/files.ts";
import { realPath } from "../../system/files/paths.ts";
import { foldersFromRoot } from "../../system/git/repository.ts";
import { meansTool } from "../../tools/foreign-names.ts";
import { type Phrase, phraseOf, UserError } from "../../util/phrase.ts";
import type { AgentListing } from "./delegate.ts";
import { texts } from "./texts.ts";

/** A kind of subagent. */
export interface AgentDefinition extends AgentListing {
  prompt: string;
  /** As the user named them. By default it has all that its parent has. */
  tools?: string[];
  without?: string[];
  model?: string;
  /** The file that defines it. */
  path?: string;
}

const EXPLORE: AgentDefinition = {
  name: "explore",
  readOnly: true,
  prompt:
    "You search a project for another agent, and change nothing. Put every call you can in one reply, and read only what you need. Give paths and line numbers, and say what you did not find.",
};
const WORK: AgentDefinition = {
  name: "work",
  readOnly: false,
  prompt:
    "You carry out one job in a project for another agent. Read before you change, keep to the job and to the code's own style, and check your work. Do not commit, push, install or delete unasked. Say what changed, how you checked it, and what is left.",
};

const FOLDERS = [".claude/agents", ".agents/agents"];
const READING_TOOLS = ["read_file", "list_files", "search", "web_fetch"];
/** Tools of other assistants that change no file. No subagent has them here. */
const HARMLESS = /^(websearch|todowrite|todoread|notebookread|lsp)$/i;
const MAX = { files: 100, bytes: 200_000 };

/** The built-in subagents and the user's own. Being only text, a project's need no trust. */
export class Agents {
  all: AgentDefinition[] = [EXPLORE, WORK];

  constructor(
    private readonly settings: Settings,
    private readonly isPrivate: (path: string) => boolean,
    private readonly warnOnce: (phrase: Phrase) => void,
  ) {}

  /** Of two with one name, the project's wins over the user's, and the user's over the built-in one. */
  async refresh(): Promise<void> {
    const { workspace, reinsHome } = this.settings;
    const own = [...FOLDERS.map((name) => join(homedir(), name)), join(reinsHome, "agents")].flatMap(markdownIn);
    const brought = foldersFromRoot(workspace).flatMap((root) =>
      FOLDERS.flatMap((name) => markdownIn(join(root, name))),
    );
    const paths = [...new Set([...own, ...brought])];
    if (paths.length > MAX.files) this.warnOnce(texts.tooMany(MAX.files));
    const found = new Map([EXPLORE, WORK].map((agent) => [agent.name, agent]));
    for (const path of paths.slice(-MAX.files)) {
      try {
        if (!own.includes(path) && this.isPrivate(realPath(path))) throw new UserError(texts.private);
        const agent = await readAgent(path);
        if (agent) found.set(agent.name.toLowerCase(), agent);
      } catch (error) {
        this.warnOnce(texts.skipped(path, phraseOf(error)));
      }
    }
    this.all = [...found.values()];
  }
}

function markdownIn(folder: string): string[] {
  const names = tolerate(UNREACHABLE, () => readdirSync(folder, { recursive: true, encoding: "utf8" })) ?? [];
  return names.flatMap((name) => (/\.md$/i.test(name) ? join(folder, name) : [])).sort();
}

/** Undefined for a README beside the definitions. */
async function readAgent(path: string): Promise<AgentDefinition | undefined> {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > MAX.bytes) throw new UserError(texts.tooLarge(MAX.bytes / 1000));
  const { readFrontMatter, textOf } = await import("../instructions/front-matter.ts");
  const { fields, body } = readFrontMatter(readStrictText(path) ?? "");
  const name = textOf(fields.name) || basename(path).slice(0, -".md".length);
  if (/^readme$/i.test(name)) return undefined;
  const builtIn = [EXPLORE, WORK].find((agent) => agent.name === name.toLowerCase());
  const prompt = body.trim() || builtIn?.prompt;
  if (!prompt) throw new UserError(texts.noPrompt);
  const namesIn = (value: unknown): string[] | undefined =>
    value === undefined || value === null ? undefined : (textOf(value).match(/[\w*-]+(\([^)]*\))?/g) ?? []);
  const listed = namesIn(fields.tools);
  const tools = listed?.some((tool) => /^(\*|all)$/i.test(tool)) ? undefined : listed;
  const reads = (tool: string): boolean => HARMLESS.test(tool) || READING_TOOLS.some((each) => meansTool(tool, each));
  return {
    name,
    description: textOf(fields.description) || textOf(prompt),
    // The model is told that `explore` only reads, whoever defines it.
    readOnly: builtIn === EXPLORE || (tools?.every(reads) ?? false),
    prompt,
    tools,
    without: namesIn(fields.disallowedtools ?? fields["disallowed-tools"]),
    model: textOf(fields.model) || undefined,
    path,
  };
}
