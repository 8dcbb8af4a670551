import { existsSync, readFileSync, type Stats, statSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { distance } from "fastest-levenshtein";
import type { Seen } from "../core/events.ts";
import { isInside, shortPath, withSlashes } from "../core/paths.ts";
import { asTyped } from "../core/text.ts";
import type { Action, Place } from "../core/tool.ts";
import { unifiedDiff } from "../host/diff.ts";
import { hasCode, MISSING, tolerate } from "../host/errors.ts";
import { holdsExactly } from "../host/files.ts";
import { namesIn, realPath } from "../host/paths.ts";
import { create, overwrite } from "../host/write-bytes.ts";
import { placeOf, type ToolContext } from "./context.ts";

const LARGEST_CHANGED_BYTES = 50 * 2 ** 20;

export const stampOf = ({ size, mtimeMs }: Stats): string => `${size} ${mtimeMs}`;

export const statIfThere = (path: string): Stats | undefined => tolerate(MISSING, () => statSync(path));

/** Undefined if nothing is there. Anything but a regular file is an error: opening a pipe would wait for ever. */
export function statFile(path: string, name: string): Stats | undefined {
  const stats = statIfThere(path);
  if (stats?.isDirectory()) throw new Error(`${name} is a folder. Use list_files to see what is in it.`);
  if (stats && !stats.isFile()) throw new Error(`${name} is a pipe, socket or device, not a regular file.`);
  return stats;
}

/** On Windows, a program that has a file open can keep all others out. */
function unlessLocked<Value>(name: string, work: () => Value): Value {
  try {
    return work();
  } catch (error) {
    if (!hasCode(error, ["EBUSY"])) throw error;
    throw new Error(`${name} is locked by another program, so nothing was written. Ask the user to close it there.`);
  }
}

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

function checkRoomFor(path: string, given: string, workspace: string): void {
  if (withSlashes(given).endsWith("/"))
    throw new Error(`${given} names a folder. Give a file in it; its folders are made with it.`);
  const above = nearestExisting(path);
  if (!statSync(above).isDirectory())
    throw new Error(`${shortPath(above, workspace)} is a file, so nothing can be inside it. Use another path.`);
}

/** Names the entries nearest to the first component of the path that does not exist. */
export function missing({ path }: Place, { workspace }: ToolContext): Error {
  if (!existsSync(workspace)) return new Error(`the workspace ${workspace} no longer exists. Tell the user.`);
  const folder = nearestExisting(path);
  const loosely = (name: string): string => asTyped(name).toLowerCase();
  const wanted = loosely(relative(folder, path).split(sep)[0] ?? "");
  const stem = (name: string): string => name.replace(/(?<=.)\.[^.]*$/, "");
  const near = (isInside(folder, workspace) ? namesIn(folder) : [])
    .map((name) => ({
      name,
      gap: stem(loosely(name)) === stem(wanted) ? 0 : distance(loosely(name), wanted),
    }))
    .filter(({ gap }) => gap <= Math.max(2, wanted.length / 3))
    .sort((a, b) => a.gap - b.gap)
    .slice(0, 3)
    .map(({ name }) => shortPath(join(folder, name), workspace));
  const next =
    near.length > 0
      ? `Did you mean ${near.join(" or ")}?`
      : `Find it with list_files and the glob "${basename(path)}".`;
  return new Error(`${shortPath(path, workspace)} does not exist. ${next}`);
}

export interface Existing {
  bytes: Buffer;
  /** The model has read an earlier version than this. */
  changedSinceRead: boolean;
  partsRead: Seen["parts"];
}

export interface Rewrite {
  before: string;
  after: string;
  bytes: Buffer;
  report: string;
  /** The model knows no more of the file afterwards than it did before. */
  partial?: true;
}

/** The action of both writing tools: the change is worked out once, and lands only on the bytes it was made from. */
export function rewriting(
  context: ToolContext,
  given: string,
  plan: (existing: Existing | undefined, name: string, place: Place) => Promise<Rewrite>,
): Action {
  const place = placeOf(context, given);
  const { path } = place;
  const name = shortPath(path, context.workspace);
  const read = (): Existing | undefined => {
    const stats = statFile(path, name);
    if (stats && stats.size > LARGEST_CHANGED_BYTES)
      throw new Error(`${name} is over 50 MB, too large for this tool. Use run_command.`);
    return (
      stats && {
        bytes: unlessLocked(name, () => readFileSync(path)),
        changedSinceRead: (context.seen.get(path)?.stamp ?? stampOf(stats)) !== stampOf(stats),
        partsRead: context.seen.get(path)?.parts,
      }
    );
  };
  const work = async (): Promise<Omit<Rewrite, "before" | "after"> & { existing?: Existing; diff: string }> => {
    const existing = read();
    if (!existing) checkRoomFor(path, given, context.workspace);
    const { before, after, ...rewrite } = await plan(existing, name, place);
    return { ...rewrite, existing, diff: unifiedDiff(name, before, after) };
  };
  let planned: ReturnType<typeof work> | undefined;
  const once = (): ReturnType<typeof work> => {
    planned ??= work();
    return planned;
  };
  return {
    effect: { kind: "write", ...place },
    preview: async () => (await once()).diff,
    async run() {
      const { existing, bytes, diff, report, partial } = await once();
      if (!existsSync(context.workspace)) throw missing(place, context);
      const isThere = statFile(path, name) !== undefined;
      const isAsRead = existing ? isThere && holdsExactly(path, existing.bytes) : !isThere;
      if (realPath(place.named) !== path || !isAsRead) {
        throw new Error(
          `${name} changed while this call waited, so nothing was written. Read it again and redo the change.`,
        );
      }
      if (existing) unlessLocked(name, () => overwrite(path, bytes));
      else create(path, bytes);
      // An edit on top of someone else's change does not make the model aware of that change.
      const parts = partial && existing?.partsRead;
      const seen = existing?.changedSinceRead ? undefined : { path, stamp: stampOf(statSync(path)), parts };
      return { text: report, diff, seen };
    },
  };
}
