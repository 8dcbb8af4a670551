import { basename, dirname } from "node:path";
import { findPathGuard } from "../../policy/paths.ts";
import type { Settings } from "../../settings/settings.ts";
import { readStrictText } from "../../system/files/files.ts";
import { resolveLinks } from "../../system/files/paths.ts";
import { findRepository } from "../../system/git/repository.ts";
import { isInside, shortPath, withTilde } from "../../util/paths.ts";
import { type Phrase, phraseOf, UserError } from "../../util/phrase.ts";
import { usersPlaces } from "./places.ts";
import { texts } from "./texts.ts";
import { type FolderVisitor, kindOf, walkFolders } from "./walk.ts";

/** One line in the report of the files that were found. */
export interface GuidanceEntry {
  kind: "instructions" | "skill" | "command" | "agent" | "skipped";
  path: string;
  name?: string;
  remarks: Phrase[];
  /** Set if the file probably has a mistake. The user then gets a warning without asking for the report. */
  problem?: Phrase;
}

/** Files that are written for a model to read, and that people share between projects by link. */
const SHARED_NAMES = /^(AGENTS|CLAUDE|SKILL)\.md$/i;
const SHARED_FOLDERS = /[\\/](\.claude|\.agents|\.cursor)[\\/](commands|rules)[\\/].*\.mdc?$/i;

/**
 * Reads instruction and skill files, and reports on each. A cloned project must not get a private file into the prompt.
 */
export class Reader {
  readonly entries: GuidanceEntry[] = [];
  /** The root of the repository, or the workspace if there is no repository. */
  readonly root: string;

  /** `folders` are the workspace and the folders added to it. */
  constructor(
    readonly settings: Pick<Settings, "workspace" | "reinsHome" | "env" | "secret">,
    readonly folders: string[],
  ) {
    this.root = findRepository(settings.workspace)?.root ?? settings.workspace;
  }

  /** Returns undefined if the file cannot be read, and adds the reason to the report. */
  read(path: string, usersOwn: boolean): string | undefined {
    try {
      if (!usersOwn && !this.#mayFollow(path)) throw new UserError(texts.linksAway);
      const text = readStrictText(path)?.replace(/\r\n?/g, "\n").trim();
      if (text === undefined && !kindOf(path)) throw new UserError(texts.brokenLink);
      return text;
    } catch (error) {
      this.refuse(path, phraseOf(error));
      return undefined;
    }
  }

  /**
   * Whether the instruction file `from` may include `path`. Any file may include what the model can read without
   * approval. A file above the workspace may also include the rest of the repository, and the user's own file may
   * include Markdown files in its folder. The model cannot write those two kinds of file without approval.
   */
  mayInclude(path: string, from: string, usersOwn: boolean): boolean {
    const real = resolveLinks(path);
    const guard = findPathGuard(real, this.settings) ?? findPathGuard(path, this.settings);
    const isWorkedOn = (file: string): boolean => this.folders.some((folder) => isInside(file, folder));
    if (guard === "secret") return false;
    // Reins would read this file anyway, if the user had none of their own.
    if (usersOwn && usersPlaces(this.settings).instructions.flat().includes(path)) return true;
    if (usersOwn && isInside(path, dirname(from)) && /\.md$/i.test(real)) return true;
    return !guard && (isWorkedOn(real) || (!isWorkedOn(from) && isInside(real, this.root)));
  }

  /** Like `walkFolders`, and adds its problems to the report. */
  walk(start: string, visit: FolderVisitor): void {
    walkFolders(start, visit, (path, why) => this.refuse(path, why));
  }

  /** The Markdown files in a folder, at any depth. */
  markdownIn(start: string): string[] {
    const found: string[] = [];
    this.walk(start, (_, files) => {
      for (const path of files) {
        if (/\.(mdc?|markdown)$/i.test(path)) found.push(path);
        else this.skip(path, texts.notMarkdown);
      }
      return true;
    });
    return found;
  }

  skip(path: string, why: Phrase): void {
    this.entries.push({ kind: "skipped", path, remarks: [why] });
  }

  /** Reports that a file was not loaded, as `skip` does, and also warns the user. */
  refuse(path: string, why: Phrase): void {
    this.entries.push({ kind: "skipped", path, remarks: [], problem: why });
  }

  /** Shortens a path for display. */
  show(path: string): string {
    const { workspace } = this.settings;
    return isInside(path, workspace) ? shortPath(path, workspace) : withTilde(path);
  }

  #mayFollow(path: string): boolean {
    const real = resolveLinks(path);
    const isNear = [this.root, ...this.folders].some((folder) => isInside(real, folder));
    const isShared = SHARED_NAMES.test(basename(real)) || SHARED_FOLDERS.test(real);
    return (isNear || isShared) && !findPathGuard(real, this.settings);
  }
}
