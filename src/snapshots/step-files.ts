import {
  appendFileSync,
  closeSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { Changes, Left } from "../core/events/changes.ts";
import type { EventBody } from "../core/events.ts";
import { MISSING, tolerate, UNWRITABLE } from "../system/errors.ts";
import { makePrivateFolder } from "../system/files/files.ts";
import { namesIn } from "../system/files/paths.ts";
import { isObject, tryJson } from "../util/text.ts";
import type { Change } from "./change.ts";

const HEARTBEAT_MS = 200;
/** A change made within this time after a step's last heartbeat is still attributed to the step. */
const GRACE_MS = 2 * HEARTBEAT_MS;

/**
 * Identifies a step. `seq` is the sequence number of the call's decision, or of the event that an undo or a redo will
 * log.
 */
export interface StepId {
  conversation: string;
  seq: number;
}

export interface WriteStepId extends StepId {
  otherFolders?: string[];
}

export interface Step extends WriteStepId {
  report(changes: Changes): void;
}

/** What is saved before a step starts, so that the next run can finish or report the step if Reins is killed. */
export type Intent =
  | { kind: "command"; listing: string; listingBytes: number }
  | {
      kind: "write";
      changes: Pick<Change, "path" | "before" | "inPlace">[];
      /** The hash of each content that the step has begun to write. */
      written?: string[];
      /** The other folders in which the step writes. Each has a step of its own. */
      otherFolders?: string[];
    }
  | {
      kind: "restore";
      record: string;
      runsDone: number;
      /** The number of folders that this undo or redo affects, if there are several. */
      parts?: number;
      left: Left[];
      event: Extract<EventBody, { type: "undo" | "redo" }>;
    };

export type OpenStep = StepId & Intent & { startedAt: number; aliveUntil: number };

/** A finished step. `exact` means that its changes are certainly its own, which is never known for a command. */
export interface EndedStep extends StepId {
  record: string;
  exact: boolean;
}

/** Tracks the running steps of all conversations and processes in a workspace, with one file for each step. */
export class StepFiles {
  readonly #folder: string;
  readonly #ended: string;
  readonly #heartbeats = new Map<string, NodeJS.Timeout>();

  constructor(folder: string) {
    this.#folder = join(folder, "steps");
    this.#ended = join(folder, "ended.jsonl");
  }

  /**
   * Saves or updates what a step is about to do, for crash recovery. If Reins is killed while writing, the previous
   * line is still valid.
   */
  begin({ conversation, seq }: StepId, intent: Intent, startedAt = Date.now()): void {
    const id = { conversation, seq };
    const path = this.#pathOf(id);
    makePrivateFolder(this.#folder);
    appendFileSync(path, `\n${JSON.stringify({ version: 1, ...id, ...intent, startedAt })}`, { mode: 0o600 });
    const beat = (): void => tolerate([...UNWRITABLE, "ENOSPC"], () => utimesSync(path, new Date(), new Date()));
    if (!this.#heartbeats.has(path)) this.#heartbeats.set(path, setInterval(beat, HEARTBEAT_MS).unref());
  }

  /** Records what an ended step changed, so that other steps that ran at the same time can read it. */
  announce(step: EndedStep): void {
    appendFileSync(this.#ended, `${JSON.stringify(step)}\n`, { mode: 0o600 });
  }

  end(id: StepId): void {
    const path = this.#pathOf(id);
    clearInterval(this.#heartbeats.get(path));
    this.#heartbeats.delete(path);
    tolerate(UNWRITABLE, () => rmSync(path));
  }

  open(): OpenStep[] {
    return namesIn(this.#folder).flatMap((name) => {
      const path = join(this.#folder, name);
      const text = tolerate(MISSING, () => readFileSync(path, "utf8")) ?? "";
      const step = text.split("\n").map(tryJson).findLast(isObject) as OpenStep | undefined;
      const beatAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
      return step && beatAt ? { ...step, aliveUntil: beatAt + GRACE_MS } : [];
    });
  }

  /** Returns the current position in the list of ended steps, for a later call to `endedSince`. */
  mark(): number {
    return tolerate(MISSING, () => statSync(this.#ended, { throwIfNoEntry: false }))?.size ?? 0;
  }

  endedSince(mark: number): EndedStep[] {
    const size = this.mark();
    const start = size < mark ? 0 : mark;
    if (size === start) return [];
    const bytes = Buffer.alloc(size - start);
    const file = openSync(this.#ended, "r");
    readSync(file, bytes, { position: start });
    closeSync(file);
    return bytes.toString().split("\n").map(tryJson).filter(isObject) as unknown as EndedStep[];
  }

  /** Clears the list of ended steps if no step is running, because only running steps read it. */
  forgetEnded(): void {
    if (this.mark() > 0 && this.open().length === 0) writeFileSync(this.#ended, "");
  }

  #pathOf({ conversation, seq }: StepId): string {
    return join(this.#folder, `${conversation}-${seq}.jsonl`);
  }
}
