import { basename, resolve } from "node:path";
import { isUsersFile } from "../../core/events/changes.ts";
import type { FileVersion, GitHead, Known } from "../../core/events/result.ts";
import type { Event, EventOf } from "../../core/events.ts";
import { argumentsOf } from "../../views/calls.ts";

/** The lines of a note for the model, and what the model knows once it has read them. */
export interface Report {
  news: string[];
  known?: Known;
}

interface OwnCall {
  /** The command line. Absent if the call is not a command. */
  line?: string;
  startedAt: number;
  endedAt?: number;
}

/**
 * How many files are watched for changes. Each file costs one `stat` before every request. The file that the model used
 * longest ago is dropped first.
 */
const MAX_FILES = 500;
const MAX_REMEMBERED_COMMANDS = 100;
/** The tolerance when comparing a file's time with an event's time, because file times come from a coarser clock. */
const CLOCK_SLACK_MS = 10;
const REMOVES = /\b(rm|mv)\b/;
const NOT_SOURCE = /\.(log|pid|tmp|bak|out|pyc|tsbuildinfo)$/;
/** Each of these tools either changes no file, or names in its result every file that it changed. */
const FILE_TOOLS = ["read_file", "write_file", "edit_file", "search", "list_files", "update_plan"];

/**
 * Tracks what the model believes about the files and the repository. It is built from events, so it stays correct after
 * undo and resume.
 */
export class Knowledge {
  /** The version of each file that the model knows, keyed by real path. */
  readonly files = new Map<string, FileVersion>();
  /** The files that a hook has changed, and whose new content has not been recorded yet. */
  readonly changedByHook = new Set<string>();
  head?: GitHead;
  /**
   * Files that the model's commands changed without naming them, keyed by absolute path. They stay here until the model
   * is told.
   */
  readonly sideEffects = new Map<string, { isRemoved: boolean; seq: number }>();
  /** The calls since the last request that could have changed a file, by id. */
  readonly #recentCalls = new Map<string, OwnCall>();
  /** Command lines, keyed by the sequence number of the decision that allowed them. */
  readonly #commands = new Map<number, string>();
  #reply?: EventOf<"reply">;

  constructor(private readonly workspace: string) {}

  /** Finds the model's own call that was running at `time`. Without a time, finds any call since the last request. */
  findOwnCall(time?: number): OwnCall | undefined {
    return [...this.#recentCalls.values()].findLast(
      ({ startedAt, endedAt = Infinity }) =>
        time === undefined || (time >= startedAt - CLOCK_SLACK_MS && time <= endedAt + 1),
    );
  }

  /** Whether a command since the last request has removed or moved the file by its name. */
  wasRemovedByName(path: string): boolean {
    return [...this.#recentCalls.values()].some(({ line }) => line?.includes(basename(path)) && REMOVES.test(line));
  }

  apply(event: Event): void {
    switch (event.type) {
      case "request":
        if (!event.summary) this.#recentCalls.clear();
        break;
      case "reply":
        this.#reply = event;
        break;
      case "decision":
        if (event.allowed) this.#onAllowed(event);
        break;
      case "result":
        this.#onResult(event);
        break;
      case "hookResult":
        for (const { path, stamp } of event.seen ?? []) {
          this.#set({ path, stamp });
          this.changedByHook.add(path);
        }
        break;
      case "changes":
        this.#onChanges(event);
        break;
      case "known":
        for (const version of event.files ?? []) this.#set(version);
        this.head = event.head ?? this.head;
        for (const [path, { seq }] of this.sideEffects) if (seq <= (event.changes ?? 0)) this.sideEffects.delete(path);
        break;
    }
  }

  #onAllowed({ call: id, command, seq, at }: EventOf<"decision">): void {
    const call = this.#reply?.calls.find((each) => each.id === id);
    if (!call || FILE_TOOLS.includes(call.name)) return;
    const line = call.name === "run_command" ? (command ?? String(argumentsOf(call).command)) : undefined;
    this.#recentCalls.set(id, { line, startedAt: at });
    if (line === undefined) return;
    this.#commands.set(seq, line);
    dropOldest(this.#commands, MAX_REMEMBERED_COMMANDS);
  }

  #onResult({ call, at, ms, seen, alsoSeen = [], versions = [] }: EventOf<"result">): void {
    const own = this.#recentCalls.get(call);
    if (own) own.endedAt = at;
    // Forget the command line of a call that was interrupted when Reins was killed. A later change may be the user's,
    // so it must not be attributed to that command.
    if (own && ms === undefined) own.line = undefined;
    // Some results name the files that the model saw only in `seen`: a refused edit, and results stored by older releases.
    for (const { path, stamp } of seen ? [seen, ...alsoSeen] : alsoSeen) {
      if (this.files.get(path)?.stamp !== stamp) this.#set({ path, stamp });
    }
    for (const version of versions) this.#set(version);
  }

  #onChanges({ of, files, seq, killed }: EventOf<"changes">): void {
    const line = this.#commands.get(of);
    // Recovery sends its own note about a killed command.
    if (line === undefined || killed) return;
    for (const file of files) {
      if (file.change === "added" || !isUsersFile(file) || NOT_SOURCE.test(file.path)) continue;
      const path = resolve(this.workspace, file.path);
      // Skip files that the model has seen, which are compared with the disk elsewhere, and files that its command names.
      if (this.files.has(path) || line.includes(basename(path))) continue;
      const isRemoved = file.change === "removed";
      if (!isRemoved || !REMOVES.test(line)) this.sideEffects.set(path, { isRemoved, seq });
    }
  }

  #set(version: FileVersion): void {
    this.changedByHook.delete(version.path);
    this.files.delete(version.path);
    this.files.set(version.path, version);
    dropOldest(this.files, MAX_FILES);
  }
}

function dropOldest<Key>(map: Map<Key, unknown>, limit: number): void {
  for (const key of map.keys()) {
    if (map.size <= limit) return;
    map.delete(key);
  }
}
