import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { isInside, shortPath } from "../core/paths.ts";
import { cutMiddle } from "../core/text.ts";
import { readStrictText } from "../host/files.ts";
import { namesIn, realPath } from "../host/paths.ts";
import { foldersFromRoot } from "../host/repository.ts";
import { extensions } from "../i18n/extensions.ts";
import { type Phrase, phraseOf, UserError } from "../i18n/phrase.ts";
import { guardOn } from "../policy/paths.ts";
import type { Settings } from "../settings/settings.ts";
import type { Skill } from "./skill.ts";

const LONGEST_FILE = 40_000;
const MOST_SKILLS = 200;
/** Files that are written for a model to read, and that people share between projects by link. */
const SHARED_NAMES = /^(AGENTS|CLAUDE|SKILL)\.md$/i;

/** The project's `AGENTS.md` files and skills. Being only text, they need no trust. */
export class Instructions {
  skills: Skill[] = [];
  text = "";
  readonly #userSkillFolders: string[];
  readonly #warned = new Set<string>();

  constructor(
    private readonly settings: Pick<Settings, "workspace" | "reinsHome">,
    private readonly warn: (phrase: Phrase) => void,
  ) {
    this.#userSkillFolders = [join(homedir(), ".agents/skills"), join(settings.reinsHome, "skills")].map((path) =>
      realPath(path),
    );
  }

  /** The user's own skills, which the model may read unasked. A skill is often a link to a folder elsewhere. */
  get readableFolders(): string[] {
    const own = this.skills.filter(({ path }) => this.#userSkillFolders.some((folder) => isInside(path, folder)));
    return [...this.#userSkillFolders, ...own.map(({ path }) => realPath(dirname(path)))];
  }

  /** Reads everything again, so that an edit counts from the next turn. */
  async refresh(): Promise<void> {
    const { workspace, reinsHome } = this.settings;
    const parts: string[] = [];
    for (const folder of new Set([reinsHome, ...foldersFromRoot(workspace)])) {
      const path = fileIn(folder, "AGENTS.md");
      const text = await this.#orWarn(path, async () => this.#read(path, folder === reinsHome)?.trim());
      if (text && text.length > LONGEST_FILE) this.#warnOnce(extensions.instructionsCut(path, LONGEST_FILE));
      if (text) parts.push(`Instructions from ${shortPath(path, workspace)}:\n${cutMiddle(text, LONGEST_FILE)}`);
    }
    this.skills = await this.#findSkills();
    const lines = this.skills.map(
      ({ name, description, path }) => `- ${name}: ${description} (${shortPath(path, workspace)})`,
    );
    if (lines.length > 0) parts.push(`Skills. When one fits the task, read its file first:\n${lines.join("\n")}`);
    // The tags also keep a shortened text from passing for the end of the one before it.
    this.text = `<project>\n${parts.join("\n\n") || "There is no AGENTS.md."}\n</project>`;
  }

  /** What the model needs to follow a message of the form `/skill arguments`. */
  briefFor(message: string): string | undefined {
    const [, name, argument = ""] = /^\/(\S+)\s*(.*)/s.exec(message.trim()) ?? [];
    const skill = this.skills.find((each) => each.name === name);
    const body = skill?.body.replaceAll("$ARGUMENTS", () => argument);
    return skill && `The user calls the skill in ${skill.path}. Follow it:\n\n${body}`;
  }

  /** Of two skills with one name, the project's wins. */
  async #findSkills(): Promise<Skill[]> {
    const found = new Map<string, Skill>();
    for (const folder of [...this.#userSkillFolders, join(this.settings.workspace, ".agents/skills")]) {
      for (const name of namesIn(folder).slice(0, MOST_SKILLS)) {
        const path = fileIn(join(folder, name), "SKILL.md");
        const skill = await this.#orWarn(path, async () => {
          const text = this.#read(path, this.#userSkillFolders.includes(folder));
          return text === undefined ? undefined : (await import("./skill.ts")).parseSkill(text, name, path);
        });
        if (skill) found.set(skill.name, skill);
      }
    }
    return [...found.values()];
  }

  /** A cloned project must not get a private file into the prompt by linking to it. */
  #read(path: string, usersOwn: boolean): string | undefined {
    const text = readStrictText(path)?.replace(/\r\n?/g, "\n");
    if (text === undefined || usersOwn) return text;
    const real = realPath(path);
    const root = foldersFromRoot(this.settings.workspace)[0] ?? "";
    const strays = !isInside(real, root) && !SHARED_NAMES.test(basename(real));
    if (strays || guardOn(real, this.settings)) throw new UserError(extensions.linksAway);
    return text;
  }

  async #orWarn<Value>(path: string, work: () => Promise<Value>): Promise<Value | undefined> {
    try {
      return await work();
    } catch (error) {
      this.#warnOnce(extensions.notLoaded(path, phraseOf(error)));
      return undefined;
    }
  }

  #warnOnce(phrase: Phrase): void {
    if (!this.#warned.has(phrase.en)) this.warn(phrase);
    this.#warned.add(phrase.en);
  }
}

/** The file of this name in any letter case. */
function fileIn(folder: string, name: string): string {
  return join(folder, namesIn(folder).find((other) => other.toLowerCase() === name.toLowerCase()) ?? name);
}
