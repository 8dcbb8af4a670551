import { parse, resolve } from "node:path";
import type { ApprovalRequest, Verdict } from "../core/approval.ts";
import type { MissingBackups } from "../core/events/changes.ts";
import type { EventOf } from "../core/events.ts";
import type { AllowedCall, CheckedCall, Stage } from "../core/gate.ts";
import { type Effect, mayChangeAnything, type Outcome } from "../core/tool.ts";
import { mayRunScripts, onlyReads } from "../policy/reads-only.ts";
import type { Jobs } from "../sandbox/jobs.ts";
import type { CopyNeeds } from "../snapshots/coverage.ts";
import type { Step } from "../snapshots/step-files.ts";
import { isInside } from "../util/paths.ts";
import type { Checkout } from "./checkout.ts";
import type { ConversationLog } from "./conversation-log.ts";
import type { Folder } from "./folders.ts";

const MAX_NAMED = 50;
const MAX_FILES_NAMED = 3;
/** Matches commands that may delete git's objects. This is only a heuristic. */
const MAY_REMOVE_HISTORY = /\.git\b|\brm\b.* -\w*r|\bgit\b.* (gc|prune|repack|filter-\w+)\b/i;

/** What undo cannot cover: any command's changes, or only changes in place to the files that have no copy. */
type Gap = "commands" | "files";

/** A call or a hook that may change files. `seq` is the sequence number of the event that allowed or started it. */
interface Recorded {
  effect: Effect;
  /** All the files that a write changes. By default, that is the effect's path. */
  paths?: string[];
  seq: number;
  signal: AbortSignal;
}

/** Records what calls and hooks change, for undo. One recorder serves a conversation and all its subagents. */
export class StepRecorder implements Stage {
  /**
   * The files that a command is known to change or remove. Each path is relative to its root, with one character for
   * each byte.
   */
  readonly atRisk = new WeakMap<Effect, { root: string; path: string }[]>();
  /** Each warning about missing backups is given once, not before every command. */
  readonly #announced = new Set<string>();
  /** Commands that needed approval because undo cannot cover them. One yes applies to the whole conversation. */
  readonly #askedAbout = new WeakMap<Effect, Gap>();
  readonly #accepted = new Set<Gap>();

  constructor(
    private readonly checkout: Checkout,
    private readonly jobs: Jobs,
    private readonly conversationLog: ConversationLog,
    private readonly canAsk = false,
  ) {}

  /**
   * Never blocks a call. It only waits for earlier steps, because judging a recursive delete needs to know which
   * folders they created.
   */
  async object({ effect }: CheckedCall): Promise<undefined> {
    if (effect.kind === "command") await this.checkout.folders.mostlySettled();
  }

  async cannotUndo({ effect }: CheckedCall, verdict: Verdict, signal: AbortSignal): Promise<boolean> {
    const { mode, reason, sandboxed = false } = verdict;
    // Do not ask about a check command, because the user chose that command themselves.
    if (reason === "check") return false;
    if (effect.kind !== "command" || mode === "full" || onlyReads(effect.line)) return false;
    const { folders, settings } = this.checkout;
    const recorders = folders.recorded.map(({ recorder }) => recorder);
    const covered = await Promise.all(recorders.map((recorder) => recorder.canUndoCommand(sandboxed, signal)));
    if (covered.includes(false) && this.#mustAsk(effect, "commands")) return true;
    if (sandboxed) return false;
    // Outside the sandbox, a file without a backup can be overwritten in place and lost.
    const named = pathsNamedBy(effect, settings.workspace).filter((path) => !folders.roots.includes(path));
    const skipped = recorders.flatMap((recorder) => recorder.filesNeverCopied());
    if (skipped.some((file) => named.some((path) => isInside(file, path)))) return true;
    // A script can do that without naming the file. With nobody to ask, the user's rule holds, and a notice names it.
    return this.canAsk && skipped.length > 0 && this.#mustAsk(effect, "files");
  }

  #mustAsk(effect: Effect, gap: Gap): boolean {
    if (this.#accepted.has(gap)) return false;
    this.#askedAbout.set(effect, gap);
    return true;
  }

  async describe({ effect }: CheckedCall): Promise<Partial<ApprovalRequest>> {
    if (!mayChangeAnything(effect)) return {};
    const all = await Promise.all(this.checkout.folders.recorded.map(({ recorder }) => recorder.gaps()));
    return {
      gaps: all.filter((gaps) => gaps !== undefined).reduce<MissingBackups | undefined>(joinMissingBackups, undefined),
    };
  }

  around({ effect, parts, decision, signal }: AllowedCall, run: () => Promise<Outcome>): Promise<Outcome> {
    const gap = this.#askedAbout.get(effect);
    // A yes to commands that are not covered at all includes the files without a copy.
    if (gap) this.#accepted.add(gap).add("files");
    const paths = parts.flatMap((part) => (part.effect.kind === "write" ? part.effect.path : []));
    return this.record({ effect, paths, seq: decision, signal }, run);
  }

  async record({ effect, paths, seq, signal }: Recorded, run: () => Promise<Outcome>): Promise<Outcome> {
    const { folders } = this.checkout;
    const { id, log } = this.conversationLog;
    const stepIn = (folder: Folder): Step => ({
      conversation: id,
      seq,
      report: (changes) => void log.append({ type: "changes", of: seq, folder: folder.id, ...changes }),
    });
    if (effect.kind === "write") {
      const byFolder = new Map<Folder, string[]>();
      for (const path of paths ?? [effect.path]) {
        // All files outside the workspace and the added folders are recorded under the top folder of their disk.
        const folder =
          folders.recorded.find(({ workspace }) => isInside(path, workspace)) ?? folders.at(parse(path).root);
        byFolder.set(folder, [...(byFolder.get(folder) ?? []), path]);
      }
      // After a kill, recovery finds a folder that the log has not named yet through the workspace's own step.
      const otherFolders = [...byFolder.keys()].flatMap((folder) => folder.id ?? []);
      if (!byFolder.has(folders.at())) byFolder.set(folders.at(), []);
      let write = run;
      for (const [folder, own] of byFolder) {
        const inner = write;
        write = () => folder.recorder.aroundWrite({ ...stepIn(folder), otherFolders }, own, inner);
      }
      return write();
    }
    if (!mayChangeAnything(effect)) return run();

    let warning = "";
    const onMissingBackups = (gaps: MissingBackups): void => {
      const kind = JSON.stringify(gaps);
      if (this.#announced.has(kind)) return;
      this.#announced.add(kind);
      log.append({ type: "notice", about: "notCovered", ...gaps });
      warning += `\n[${describeMissingBackups(gaps)}]`;
    };
    // What was typed into a job may take effect after the call has returned.
    const typedInto = effect.kind === "input" ? effect.job : undefined;
    const jobOf = ({ job = typedInto }: Outcome): { exit?: unknown } | undefined =>
      job ? this.jobs.byId.get(job) : undefined;
    const needs = copiesNeededBy(effect);
    const line = effect.kind === "command" && needs !== "nothing" ? effect.line : undefined;
    const record = (inner: () => Promise<Outcome>, folder: Folder) => (): Promise<Outcome> => {
      const atRisk = this.atRisk.get(effect)?.flatMap(({ root, path }) => (root === folder.workspace ? path : []));
      return folder.recorder.aroundCommand(
        { ...stepIn(folder), signal, needs, line, atRisk, onMissingBackups, jobOf },
        inner,
      );
    };
    const outcome = await folders.recorded.reduce(record, run)();
    return { ...outcome, text: outcome.text + warning };
  }

  /** Runs `work`, and returns the changes made by the steps that it started. */
  async changesDuring(first: number, work: () => Promise<unknown>): Promise<EventOf<"changes">[]> {
    const changes: EventOf<"changes">[] = [];
    const stop = this.conversationLog.log.events.listen((event) => {
      if (event.type === "changes" && event.of >= first) changes.push(event);
    });
    try {
      await work();
      await this.checkout.folders.settled();
      return changes;
    } finally {
      stop();
    }
  }
}

/**
 * Describes the missing backups for the model. The user's notice is worded separately, so that rewording it does not
 * change a prompt.
 */
function describeMissingBackups({ off, skipped, skippedCount }: MissingBackups): string {
  if (off) return "Undo does not cover commands here.";
  const names = skipped.slice(0, MAX_FILES_NAMED).join(", ");
  const more = skippedCount > MAX_FILES_NAMED ? ` +${skippedCount - MAX_FILES_NAMED}` : "";
  return `Undo has no copy of ${names}${more}.`;
}

function copiesNeededBy(effect: Effect): CopyNeeds {
  if (effect.kind === "input")
    return MAY_REMOVE_HISTORY.test(effect.unsent + effect.text) ? "gitObjects" : "unheldObjects";
  if (effect.kind !== "command") return "unheldObjects";
  if (onlyReads(effect.line)) return "nothing";
  if (MAY_REMOVE_HISTORY.test(effect.line)) return "gitObjects";
  return mayRunScripts(effect.line) ? "unheldObjects" : "ownFiles";
}

const joinMissingBackups = (a: MissingBackups | undefined, b: MissingBackups): MissingBackups => ({
  off: a?.off ?? b.off,
  skipped: [...(a?.skipped ?? []), ...b.skipped],
  causes: [...(a?.causes ?? []), ...(b.causes ?? [])],
  skippedCount: (a?.skippedCount ?? 0) + b.skippedCount,
  waiting: (a?.waiting ?? 0) + b.waiting,
});

/** Guesses which paths a command refers to. */
export function pathsNamedBy(effect: Effect, workspace: string): string[] {
  if (effect.kind !== "command") return [];
  const words = effect.line.match(/[^\s"'`;&|<>()=]+/g) ?? [];
  return words.slice(0, MAX_NAMED).map((word) => resolve(effect.folder ?? workspace, word.replace(/[^/]*[*?[].*/, "")));
}
