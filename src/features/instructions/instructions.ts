import { homedir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { commandIn } from "../../session/commands/names.ts";
import type { Settings } from "../../settings/settings.ts";
import { realPath, resolveLinks } from "../../system/files/paths.ts";
import { foldersFromRoot } from "../../system/git/repository.ts";
import { isInside, shortPath, withTilde } from "../../util/paths.ts";
import { onceEach, type Phrase } from "../../util/phrase.ts";
import { common } from "../../views/texts/common.ts";
import { type Gathered, gather } from "./gather.ts";
import { InstructionFiles } from "./instruction-files.ts";
import { findMemoryFiles } from "./memory-files.ts";
import { type Places, placesIn, usersPlaces } from "./places.ts";
import { type GuidanceEntry, Reader } from "./reader.ts";
import type { Skill } from "./skill.ts";
import type { Filled } from "./template.ts";
import { texts } from "./texts.ts";
import { kindOf } from "./walk.ts";

/** Folders of dependencies. The instructions in them were written for other projects. */
const SKIPPED_FOLDERS = /^(node_modules|site-packages|vendor|\.venv|\.git|\.reins|\.claude|\.agents)$/i;

/**
 * The user's and the project's instructions, skills and command files. They are only text, so they load without trust.
 */
export class Instructions {
  /** The skill folders that the model may read without approval. */
  readableFolders: string[] = [];
  /**
   * The instructions from the user's own folders, and from each folder between the repository's root and the workspace.
   */
  #top?: Gathered;
  /** The instructions of the subfolders that have been read since the last refresh. */
  readonly #subfolders = new Map<string, Promise<Gathered>>();
  /** The skills of the folders that the model has worked in. */
  readonly #visitedSkills = new Map<string, Skill[]>();
  readonly #warnOnce = onceEach((phrase) => this.warn(phrase));

  /** `folders` returns the workspace and the folders added to it. */
  constructor(
    private readonly settings: Pick<Settings, "workspace" | "reinsHome" | "env" | "secret">,
    private readonly folders: () => string[],
    private readonly warn: (phrase: Phrase) => void,
  ) {}

  /** The skills that the user can call. */
  get skills(): Skill[] {
    const all = [this.#top?.skills ?? [], ...this.#visitedSkills.values()].flat().filter(({ forUser }) => forUser);
    return all.filter((skill) => all.find(({ name }) => name === skill.name) === skill);
  }

  get entries(): GuidanceEntry[] {
    return this.#top?.entries ?? [];
  }

  /** Reads all instructions and skills again, so that an edit takes effect in the next turn. */
  async refresh(): Promise<void> {
    const users = usersPlaces(this.settings);
    const projects = foldersFromRoot(this.settings.workspace).map((folder) => without(placesIn(folder), users));
    const reader = this.#reader();
    const top = await gather([users, ...projects], reader);
    this.#top = top;
    this.#subfolders.clear();
    this.#report(reader);
    this.readableFolders = [...users.skills.map(resolveLinks), ...readableOf(top.skills, reader)];
    for (const folder of this.#visitedSkills.keys()) await this.gatherIn(folder);
  }

  /** Tells the model which files hold saved notes. */
  get memoryNote(): string {
    const { project, own } = findMemoryFiles(this.settings);
    const [shared, personal] = [project, own].map(({ path }) => withTilde(shortPath(path, this.settings.workspace)));
    return `Lasting notes go in ${shared}, or for all projects in ${personal}. Add one only if asked.`;
  }

  /** The instructions for the system prompt. */
  get text(): string {
    const blocks = this.#top?.blocks ?? [];
    // `Briefing` uses `endsWith` to tell whether the instructions have changed. Without the tags, it would miss that
    // their first part was deleted.
    return blocks.length > 0 ? `<project>\n${blocks.join("\n\n")}\n</project>` : "";
  }

  /** The extra instructions that apply to `path`: those of the subfolders above it, and the rules whose patterns match it. */
  async blocksFor(path: string): Promise<string[]> {
    const below = await Promise.all(this.#foldersDownTo(path).map((folder) => this.gatherIn(folder)));
    const rules = [this.#top, ...below].flatMap((gathered) => gathered?.files.scoped ?? []);
    return [...below, ...rules.filter(({ covers }) => covers(path))].flatMap(({ blocks }) => blocks);
  }

  /** The instructions and skills of a subfolder of the workspace. */
  gatherIn(folder: string): Promise<Gathered> {
    const gathered = this.#subfolders.get(folder) ?? this.#gatherAfresh(folder);
    this.#subfolders.set(folder, gathered);
    return gathered;
  }

  /** The skill that a message of the form `/name arguments` calls. */
  calledBy(text: string): Skill | undefined {
    const wanted = commandIn(text)?.name.toLowerCase();
    const { skills } = this;
    const aliased = skills.filter(({ alias }) => alias.toLowerCase() === wanted);
    return skills.find(({ name }) => name.toLowerCase() === wanted) ?? (aliased.length === 1 ? aliased[0] : undefined);
  }

  /** If the message calls a skill with `/name`, returns the skill's text and the shell commands to run first. */
  briefFor(text: string, conversation: string): (Pick<Filled, "lines" | "text"> & { path: string }) | undefined {
    const skill = this.calledBy(text);
    if (!skill) return undefined;
    const reader = this.#reader();
    const variables = { CLAUDE_PROJECT_DIR: reader.root, CLAUDE_SESSION_ID: conversation };
    const filled = skill.fill(commandIn(text)?.typed ?? "", variables);
    const included = new InstructionFiles(reader, this.#top?.files);
    included.include(filled.mentions, [this.settings.workspace, dirname(skill.path), reader.root], skill);
    this.#report(reader);
    const unused = skill.unused.filter((field) => field !== "allowed-tools" && field !== "paths").join(", ");
    if (unused) this.#warnOnce(texts.remark(reader.show(skill.path), texts.unusedFields(unused)));
    const intro = `The user calls the ${skill.kind} in ${skill.path}. Follow it:`;
    const files = included.blocks.map((block) => block.replace(/^Instructions from/, "The file"));
    return {
      path: skill.path,
      lines: filled.lines,
      text: (outputs) => [intro, filled.text(outputs), ...files].join("\n\n"),
    };
  }

  async #gatherAfresh(folder: string): Promise<Gathered> {
    const reader = this.#reader();
    const gathered = await gather([placesIn(folder)], reader, this.#top);
    this.#report(reader);
    if (gathered.skills.length > 0) this.#visitedSkills.set(folder, gathered.skills);
    else this.#visitedSkills.delete(folder);
    return gathered;
  }

  /**
   * Lists the folders whose instructions apply to `path`. For an added folder the list includes that folder, because
   * the system prompt lacks its instructions.
   */
  #foldersDownTo(path: string): string[] {
    const root = this.folders().find((folder) => isInside(path, folder));
    if (!root) return [];
    const names = relative(root, kindOf(path) === "folder" ? path : dirname(path)).split(sep);
    const end = names.findIndex((name) => !name || SKIPPED_FOLDERS.test(name));
    const way = names.slice(0, end < 0 ? undefined : end).map((_, i) => join(root, ...names.slice(0, i + 1)));
    const known = [...foldersFromRoot(this.settings.workspace), realPath(homedir())];
    return [root, ...way].filter((folder) => !known.includes(folder));
  }

  #reader(): Reader {
    return new Reader(this.settings, this.folders());
  }

  #report(reader: Reader): void {
    for (const { kind, path, problem } of reader.entries) {
      if (!problem) continue;
      this.#warnOnce(kind === "skipped" ? common.notLoaded(path, problem) : texts.remark(path, problem));
    }
  }
}

/**
 * Removes the user's own paths from a project's. In the home folder, `.claude` and similar folders belong to the user,
 * not to a project.
 */
function without(places: Places, users: Places): Places {
  const owned = [...users.instructions.flat(), ...users.rules, ...users.commands, ...users.skills];
  const rest = (paths: string[]): string[] => paths.filter((path) => !owned.includes(path));
  const { instructions, rules, commands, skills } = places;
  return {
    ...places,
    instructions: instructions.map(rest),
    rules: rest(rules),
    commands: rest(commands),
    skills: rest(skills),
  };
}

/**
 * Lists the skill paths that the model may read, which are usually whole folders. If a project's skill links to a
 * folder outside the repository or above the workspace, only the skill's own file becomes readable.
 */
function readableOf(skills: Skill[], { root, settings: { workspace } }: Reader): string[] {
  return skills.flatMap(({ kind, path, usersOwn }) => {
    const file = realPath(path);
    const folder = realPath(dirname(path));
    if (kind === "command" || (!usersOwn && isInside(file, workspace))) return [];
    const isWhole = usersOwn || (isInside(folder, root) && !isInside(workspace, folder));
    if (!isWhole) return [file];
    return isInside(file, folder) ? [folder] : [folder, file];
  });
}
