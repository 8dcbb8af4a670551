import { hash } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { ResultLimit } from "../core/tool.ts";
import type { Settings } from "../settings/settings.ts";
import { codeOf, tolerate, UNWRITABLE } from "../system/errors.ts";
import { writePrivateFile } from "../system/files/files.ts";
import { namesIn, realPath } from "../system/files/paths.ts";
import { countOf, cutMiddle, estimateTokens, messageOf } from "../util/text.ts";
import { condenseTestLog } from "./test-log.ts";

const MAX_KEPT_LENGTH = 10_000_000;
const NOTE_CHARACTERS = 400;
/**
 * Noise is removed from a result only if that saves at least this much, because the note about the removal also takes
 * space.
 */
const MIN_SAVED_CHARACTERS = { withFile: 200, withoutFile: 50 };
/** The log of a passing check up to this size has lost only banners, progress and passing lines, so it is not worth a file. */
const MAX_UNSAVED_CHARACTERS = { plain: 1500, withPassingLines: 4000 };
const KEPT_DAYS = 30;

interface Noise {
  /** Removes what the model does not need. */
  denoise?(log: string): string;
  hasPassed?: boolean;
}

/** Saves results that are too long to send into files that the model can read page by page. */
export class LargeResults {
  /** The longest result that is sent whole. */
  readonly characters: number;
  readonly #home: string;
  readonly #inWorkspace?: string;

  constructor({ config, store, workspace }: Settings) {
    const { max_inline_chars = 30_000, overflow_action, workspace_dir = workspace } = config.context?.tool_result ?? {};
    this.characters = max_inline_chars;
    this.#home = join(store, "outputs");
    if (overflow_action === "write_to_workspace") this.#inWorkspace = join(realPath(workspace_dir), "reins-output");
  }

  folderOf(conversation: string): string {
    return join(this.#inWorkspace ?? this.#home, conversation);
  }

  fit(text: string, room: ResultLimit, conversation: string): string {
    const limit = charactersIn(room, text);
    if (text.length <= limit) return text;
    return cut(text, limit, this.#save(text, conversation));
  }

  /**
   * Shortens a command's output. From a test log, passing lines are removed first, and then the lines far from any
   * failure.
   */
  fitOutput(text: string, room: ResultLimit, conversation: string, { denoise, hasPassed }: Noise = {}): string {
    const limit = charactersIn(room, text);
    const quiet = denoise?.(text) ?? text;
    const log = condenseTestLog(quiet, limit - NOTE_CHARACTERS);
    const isRoutine =
      hasPassed && text.length <= Math.min(limit, MAX_UNSAVED_CHARACTERS[log ? "withPassingLines" : "plain"]);
    const minSaved = MIN_SAVED_CHARACTERS[isRoutine ? "withoutFile" : "withFile"];
    if (!log && text.length - quiet.length < minSaved) return this.fit(text, room, conversation);
    const dropped = countOf("\n", text) - countOf("\n", quiet);
    // A model cannot tell from shortened output that every command succeeded.
    const status = hasPassed ? " Exit code 0." : "";
    if (isRoutine && !log) return `${quiet}\n[Shortened.${status}]`;
    const hint = isRoutine ? status : status + this.#save(text, conversation);
    const count = log ? `${log.passes} passing lines` : `${dropped} lines`;
    return `${cut(log?.text ?? quiet, limit - hint.length, "")}\n[${count} left out.${hint}]`;
  }

  /**
   * Saves the text and returns the note for the model. The file name depends on the content, so that a repeated result
   * can still be detected.
   */
  #save(text: string, conversation: string): string {
    const path = join(this.folderOf(conversation), `${hash("sha1", text).slice(0, 10)}.txt`);
    try {
      writePrivateFile(path, cutMiddle(text, MAX_KEPT_LENGTH));
      return ` Read ${path} for the rest.`;
    } catch (error) {
      return ` They could not be saved (${codeOf(error) ?? messageOf(error)}).`;
    }
  }

  prune(now = Date.now()): void {
    for (const folder of namesIn(this.#home).map((name) => join(this.#home, name))) {
      const changedAt = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? now;
      if (now - changedAt > KEPT_DAYS * 86_400_000) tolerate(UNWRITABLE, () => rmSync(folder, { recursive: true }));
    }
  }
}

function charactersIn({ characters, tokens }: ResultLimit, text: string): number {
  const start = text.slice(0, characters);
  return Math.min(characters, Math.floor((start.length * tokens) / (estimateTokens(start) || 1)));
}

const cut = (text: string, limit: number, hint: string): string =>
  cutMiddle(text, Math.max(limit - hint.length - 40, limit / 2), hint);
