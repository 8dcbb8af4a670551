import { existsSync, readFileSync, type Stats, statSync } from "node:fs";
import type { Seen } from "../core/events/result.ts";
import type { Action, Outcome, ResolvedPath } from "../core/tool.ts";
import { unifiedDiff } from "../system/diff/diff.ts";
import { hasCode } from "../system/errors.ts";
import { holdsExactly } from "../system/files/files.ts";
import { realPath } from "../system/files/paths.ts";
import { create, overwrite } from "../system/files/write-bytes.ts";
import { shortPath } from "../util/paths.ts";
import { resolveToolPath, type ToolContext } from "./context.ts";
import { checkRoomFor, missing, rejectFolder, rejectInventedRoot } from "./path-errors.ts";
import { describeNewSyntaxErrors } from "./syntax/errors.ts";
import { stampOf, statFile } from "./text-file.ts";

const MAX_BYTES = 50 * 2 ** 20;
const MAX_ATTEMPTS = 5;

interface Existing {
  bytes: Buffer;
  stamp: string;
  mode: number;
  /** The parts of the file's current version that the model has read. */
  seen?: Seen;
  /** True if the file has changed since the model read it. */
  changedSinceRead: boolean;
}

export interface Target {
  /** The path as the model is shown it. */
  name: string;
  place: ResolvedPath;
  existing?: Existing;
}

export interface Rewrite {
  before: string;
  after: string;
  bytes: Buffer;
  report: string;
  /** The mode of a new file, if not the usual one. */
  mode?: number;
  /** What the model knows of the new version. Absent if the model knows only its own change. */
  known?: Pick<Seen, "parts">;
}

export type Planned = Omit<Rewrite, "before" | "after"> & Target & { diff: string };

class ChangedMeanwhile extends Error {
  constructor(name: string) {
    super(`${name} changed while this call waited, so nothing was written. Read it again and redo the change.`);
  }
}

/**
 * The action of `write_file` and `edit_file`. It writes only if the file still has the content that the change was
 * computed from.
 */
export function rewriting(context: ToolContext, given: string, plan: (target: Target) => Promise<Rewrite>): Action {
  const place = resolveToolPath(context, given);
  rejectInventedRoot(place, context);
  const planNow = (): Promise<Planned> => planRewrite(context, given, place, plan);
  let previewed: Promise<Planned> | undefined;
  return {
    effect: { kind: "write", ...place },
    async preview() {
      previewed ??= planNow();
      return (await previewed).diff;
    },
    async run() {
      // Write exactly the diff that the user approved, instead of planning the change again.
      if (previewed) return writePlanned(await previewed, context);
      for (let attempt = 1; ; attempt++) {
        try {
          return writePlanned(await planNow(), context);
        } catch (error) {
          if (!(error instanceof ChangedMeanwhile) || attempt === MAX_ATTEMPTS) throw error;
        }
      }
    },
  };
}

export async function planRewrite(
  context: ToolContext,
  given: string,
  place: ResolvedPath,
  plan: (target: Target) => Promise<Rewrite>,
): Promise<Planned> {
  const name = shortPath(place.path, context.workspace);
  rejectFolder(place, context);
  const existing = readExisting(place.path, name, context);
  if (!existing) checkRoomFor(place.path, given, context.workspace);
  const target = { name, place, existing };
  const { before, after, ...rewrite } = await plan(target);
  const saved = { before: existing?.bytes, after: rewrite.bytes };
  const warning = await describeNewSyntaxErrors({ path: place.path, before, after, saved }, context.mayShow(place));
  const report = warning ? `${rewrite.report} ${warning}` : rewrite.report;
  return { ...rewrite, ...target, report, diff: unifiedDiff(name, before, after) };
}

/** Throws if the file has changed since the plan was computed. */
export function checkUnchanged({ name, place, existing }: Planned, context: ToolContext): void {
  if (!existsSync(context.workspace)) throw missing(place, context);
  const exists = statFile(place.path, name) !== undefined;
  const isSame = existing ? exists && holdsExactly(place.path, existing.bytes) : !exists;
  if (!isSame || realPath(place.named) !== place.path) throw new ChangedMeanwhile(name);
}

function readExisting(path: string, name: string, context: ToolContext): Existing | undefined {
  const stats = statFile(path, name);
  if (!stats) return undefined;
  if (stats.size > MAX_BYTES) throw new Error(`${name} is over 50 MB, too large for this tool. Use run_command.`);
  const bytes = unlessLocked(name, () => readFileSync(path));
  // Record the file's size and time after reading, so that a save in between is not mistaken for the version that the
  // model has seen.
  const stamp = stampOf(statSync(path));
  const seen = context.seen.get(path);
  const isCurrent = seen?.stamp === stamp;
  return {
    bytes,
    stamp,
    mode: stats.mode & 0o777,
    seen: isCurrent ? seen : undefined,
    changedSinceRead: seen !== undefined && !isCurrent,
  };
}

export function writePlanned(planned: Planned, context: ToolContext): Outcome {
  const { name, place, existing, bytes, mode, diff, report, known } = planned;
  const { path } = place;
  if (!existsSync(context.workspace)) throw missing(place, context);
  if (realPath(place.named) !== path) throw new ChangedMeanwhile(name);
  const checkContent = (): void => {
    if (!existing || !holdsExactly(path, existing.bytes)) throw new ChangedMeanwhile(name);
  };
  let written: Stats;
  try {
    if (existing && !statFile(path, name)) throw new ChangedMeanwhile(name);
    written = unlessLocked(name, () => (existing ? overwrite(path, bytes, checkContent) : create(path, bytes, mode)));
  } catch (error) {
    throw hasCode(error, [existing ? "ENOENT" : "EEXIST"]) ? new ChangedMeanwhile(name) : error;
  }
  return { text: report, diff, seen: known && { path, stamp: stampOf(written), ...known } };
}

/**
 * Explains an error caused by a locked file. On Windows, a program that has a file open can block all other access to
 * it.
 */
function unlessLocked<Value>(name: string, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    if (!hasCode(error, ["EBUSY", "ELOCKED"])) throw error;
    throw new Error(`${name} is locked by another program, so nothing was written. Ask the user to close it there.`);
  }
}
