import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../settings/settings.ts";
import { readState, writeState } from "../../system/files/files.ts";
import { isHomeOrAbove, storeOf } from "../../system/files/paths.ts";
import { findRepository } from "../../system/git/repository.ts";
import { findMainFolder } from "../../system/git/worktrees.ts";
import { toOrigin } from "../../util/copy-paths.ts";
import type { Phrase } from "../../util/phrase.ts";
import { messageOf } from "../../util/text.ts";
import { texts } from "../texts.ts";

/** The rules that the user saved with "always". They belong to the repository, and hold in its subfolders and worktrees. */
export class SavedRules {
  all: readonly string[];
  /** The repository's file, then the workspace's own. Format 1 stored rules for each workspace. */
  readonly #files: string[];

  constructor(
    settings: Pick<Settings, "workspace" | "reinsHome" | "copy">,
    private readonly warn: (phrase: Phrase) => void,
  ) {
    const { reinsHome } = settings;
    const workspace = toOrigin(settings.workspace, settings.copy);
    const root = findRepository(workspace)?.root;
    const owner = root && !isHomeOrAbove(root) ? findMainFolder(root) : workspace;
    this.#files = [...new Set([owner, workspace])].map((folder) => join(storeOf(reinsHome, folder), "rules.json"));
    this.all = this.#readAll();
  }

  add(rules: string[]): void {
    this.#change(this.#files.slice(0, 1), (saved) => [...new Set([...saved, ...rules])]);
  }

  remove(rule: string): void {
    this.#change(this.#files.filter(existsSync), (saved) => saved.filter((other) => other !== rule));
  }

  /** Reads the files again first, because another Reins process may have changed them. */
  #change(files: string[], change: (saved: readonly string[]) => string[]): void {
    this.all = change(this.all);
    try {
      for (const file of files) writeState(file, { allow: change(readRules(file)) });
      this.all = this.#readAll();
    } catch (error) {
      this.warn(texts.rulesNotSaved(messageOf(error)));
    }
  }

  #readAll(): string[] {
    return [...new Set(this.#files.flatMap(readRules))];
  }
}

function readRules(file: string): string[] {
  const { allow } = readState<{ allow: unknown }>(file);
  return Array.isArray(allow) ? allow.filter((rule) => typeof rule === "string") : [];
}
