import { statSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Settings } from "../../settings/settings.ts";
import { realPath } from "../../system/files/paths.ts";
import { foldersFromRoot } from "../../system/git/repository.ts";
import { stampOf } from "../../tools/text-file.ts";
import { type Phrase, phraseOf, UserError } from "../../util/phrase.ts";
import { otherHomes } from "../instructions/places.ts";
import { kindOf, walkFolders } from "../instructions/walk.ts";
import type { AgentDefinition } from "./kinds.ts";
import { EXPLORE, WORK } from "./kinds.ts";
import { texts } from "./texts.ts";

const FOLDERS = [".claude/agents", ".agents/agents"];
const MAX_FILES = 2000;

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
    if (paths.length > MAX_FILES) this.warnOnce(texts.tooMany(MAX_FILES));
    const found = new Map([EXPLORE, WORK].map((agent) => [agent.name, agent]));
    for (const path of paths.slice(-MAX_FILES)) {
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

/** The parser is loaded only for a user who has a subagent's file. */
const readAgent = async (path: string): Promise<AgentDefinition | undefined> =>
  (await import("./agent-file.ts")).readAgentFile(path);
