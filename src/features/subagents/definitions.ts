import { statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import type { Settings } from "../../settings/settings.ts";
import { readStrictText } from "../../system/files/files.ts";
import { realPath } from "../../system/files/paths.ts";
import { foldersFromRoot } from "../../system/git/repository.ts";
import { meansTool } from "../../tools/foreign-names.ts";
import { stampOf } from "../../tools/text-file.ts";
import { type Phrase, phraseOf, UserError } from "../../util/phrase.ts";
import { isObject } from "../../util/text.ts";
import { otherHomes } from "../instructions/places.ts";
import { texts as guidanceTexts } from "../instructions/texts.ts";
import { kindOf, walkFolders } from "../instructions/walk.ts";
import type { AgentListing } from "./delegate.ts";
import { texts } from "./texts.ts";

/** A kind of subagent. */
export interface AgentDefinition extends AgentListing {
  prompt: string;
  /** Tool names as the user wrote them. If absent, the subagent gets every tool that it is allowed to have. */
  tools?: string[];
  without?: string[];
  model?: string;
  maxSteps?: number;
  /** The fields in the subagent's file that Reins ignores, spelled as in the file. */
  unusedFields?: string[];
  /** The file that defines the subagent. */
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
const USED_FIELDS = /^(name|description|tools|disallowed-?tools|model|readonly)$/;
const READING_TOOLS = ["read_file", "list_files", "search", "web_fetch"];
/** Other assistants' tools that change no file. Reins does not give these tools to subagents. */
const HARMLESS = /^(websearch|todowrite|todoread|notebookread|lsp)$/i;
const MAX = { files: 2000, bytes: 200_000 };

/** The built-in subagents and the user's own. A definition is only text, so it loads even in an untrusted project. */
export class Agents {
  all: AgentDefinition[] = [EXPLORE, WORK];
  /** A file is parsed again only after it has changed. */
  readonly #parsed = new Map<string, { stamp: string; agent?: AgentDefinition }>();

  constructor(
    private readonly settings: Settings,
    private readonly isPrivate: (path: string) => boolean,
    private readonly warnOnce: (phrase: Phrase) => void,
  ) {}

  /** If names clash, the project's subagent wins over the user's, and the user's over the built-in one. */
  async refresh(): Promise<void> {
    const { workspace, reinsHome } = this.settings;
    const homes = [otherHomes(this.settings).claude, join(homedir(), ".agents"), reinsHome];
    const own = homes.flatMap((home) => this.#findFiles(join(home, "agents")));
    const brought = foldersFromRoot(workspace).flatMap((root) =>
      FOLDERS.flatMap((name) => this.#findFiles(join(root, name))),
    );
    const paths = [...new Set([...own, ...brought])];
    if (paths.length > MAX.files) this.warnOnce(texts.tooMany(MAX.files));
    const found = new Map([EXPLORE, WORK].map((agent) => [agent.name, agent]));
    for (const path of paths.slice(-MAX.files)) {
      try {
        if (!own.includes(path) && this.isPrivate(realPath(path))) throw new UserError(texts.private);
        const stamp = stampOf(statSync(path));
        const known = this.#parsed.get(path);
        const agent = known?.stamp === stamp ? known.agent : await readAgent(path);
        this.#parsed.set(path, { stamp, agent });
        if (agent) found.set(agent.name.toLowerCase(), agent);
      } catch (error) {
        this.warnOnce(texts.skipped(path, phraseOf(error)));
      }
    }
    this.all = [...found.values()];
  }

  #findFiles(folder: string): string[] {
    if (!kindOf(folder)) return [];
    const found: string[] = [];
    const collect = (_: string, files: string[]): boolean => {
      found.push(...files.filter((path) => /\.md$/i.test(path)));
      return true;
    };
    walkFolders(folder, collect, (path, why) => this.warnOnce(texts.skipped(path, why)));
    return found.sort();
  }
}

/** Parses a subagent's file. Returns undefined if the file is a README and not a definition. */
async function readAgent(path: string): Promise<AgentDefinition | undefined> {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > MAX.bytes) throw new UserError(texts.tooLarge(MAX.bytes / 1000));
  const { flagOf, readFrontMatter, textOf } = await import("../instructions/front-matter.ts");
  const text = readStrictText(path) ?? "";
  const { fields, body } = readFrontMatter(text);
  // Reject unclosed front matter, because it may contain a field that forbids something.
  if (/^---\s*\n[\w-]+:/.test(body) && Object.keys(fields).length === 0) throw new UserError(guidanceTexts.unclosed);
  const name = textOf(fields.name) || basename(path).slice(0, -".md".length);
  if (/^readme$/i.test(name)) return undefined;
  const builtIn = [EXPLORE, WORK].find((agent) => agent.name === name.toLowerCase());
  const prompt = body.trim() || builtIn?.prompt;
  if (!prompt) throw new UserError(texts.noPrompt);
  const namesIn = (value: unknown): string[] | undefined =>
    value === undefined || value === null
      ? undefined
      : (textOf(value).match(/[\w*]([\w*.-]*[\w*])?(\([^)]*\))?/g) ?? []);
  // Some assistants write the tools as switches, such as `write: false`.
  const switches = isObject(fields.tools) ? Object.entries(fields.tools) : undefined;
  const switchedOff = switches?.flatMap(([tool, value]) => (flagOf(value) === false ? tool : [])) ?? [];
  const listed = switchedOff.length > 0 ? undefined : (switches?.map(([tool]) => tool) ?? namesIn(fields.tools));
  const mode = textOf(fields.permissionmode ?? fields["permission-mode"]).toLowerCase();
  const turns = Number(fields.maxturns ?? fields["max-turns"]);
  const maxSteps = Number.isInteger(turns) && turns > 0 ? turns : undefined;
  const isUsed = (key: string): boolean =>
    USED_FIELDS.test(key) ||
    (/^permission-?mode$/.test(key) && ["plan", "default"].includes(mode)) ||
    (/^max-?turns$/.test(key) && maxSteps !== undefined);
  const keys = text.split("\n").flatMap((line) => /^["']?([\w.-]+)/.exec(line.trimStart())?.[1] ?? []);
  const asWritten = (key: string): string =>
    keys.find((each) => each.toLowerCase().replaceAll("_", "-") === key) ?? key;
  const onlyReads = mode === "plan" || flagOf(fields.readonly) === true;
  const tools = listed?.some((tool) => /^(\*|all)$/i.test(tool)) ? undefined : listed;
  const reads = (tool: string): boolean => HARMLESS.test(tool) || READING_TOOLS.some((each) => meansTool(tool, each));
  return {
    name,
    description: textOf(fields.description) || textOf(prompt),
    // A subagent named `explore` is always read-only, even if the user redefines it, because the model is told so.
    readOnly: builtIn === EXPLORE || onlyReads || (tools?.every(reads) ?? false),
    prompt,
    tools,
    without: [...switchedOff, ...(namesIn(fields.disallowedtools ?? fields["disallowed-tools"]) ?? [])],
    maxSteps,
    unusedFields: Object.keys(fields)
      .filter((key) => !isUsed(key))
      .map(asWritten),
    model: textOf(fields.model) || undefined,
    path,
  };
}
