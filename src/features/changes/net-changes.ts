import { type Event, startsTurn } from "../../core/events.ts";
import { listEventsInEffect } from "../../core/undone.ts";
import { listUnclearFiles, readAuthorship, type UnclearBecause } from "../../session/authorship.ts";
import type { Folder, Folders } from "../../session/folders.ts";
import { byFolder, standingSteps } from "../../session/recorded-steps.ts";
import { changedFiles, groupOf } from "../../snapshots/describe.ts";
import { computeNetChanges, type Net } from "../../snapshots/net.ts";
import { Disk } from "../../snapshots/restore/view.ts";
import { toRaw } from "../../system/files/ignores.ts";
import type { Scope } from "../../views/review.ts";

export interface NetChanges {
  parts: (Net & { folder: Folder })[];
  /** The changed folders whose files are not compared: git's own folders, generated folders and build output. */
  folders: string[];
  /** The files that were changed by steps whose snapshots no longer exist. */
  gone: string[];
  /** The files with changes that are left out, because they are probably the user's work. */
  users: string[];
  /** The files with changes that are included, although a background command or another conversation ran meanwhile. */
  shared: string[];
  /** A step ran without a snapshot. */
  uncovered: boolean;
}

const USERS_WORK: UnclearBecause[] = ["afterKill", "chosen"];

/** A range of steps: a whole conversation, its last turn, or all steps from a given position in its log. */
export type Span = Scope | { fromSeq: number };

/** What the steps of a span have changed. */
export function netChanges(log: Event[], folders: Folders, scope: Span, upTo: "lastStep" | "now"): NetChanges {
  const events = listEventsInEffect(log);
  const start = scope === "turn" ? (events.findLast(startsTurn)?.seq ?? 0) : 0;
  // A hunk that the user reverted after the turn may come from an earlier turn, so reverts are not counted as this
  // turn's changes.
  const reverts = new Set(events.flatMap(({ type, seq }) => (type === "review" ? seq : [])));
  const fromSeq = typeof scope === "object" ? scope.fromSeq : 0;
  const standing = standingSteps(events).filter(
    ({ of, seq }) => of > start && seq >= fromSeq && !(scope === "turn" && reverts.has(of)),
  );
  const result: NetChanges = {
    parts: [],
    folders: [],
    gone: [],
    users: [],
    shared: [],
    uncovered: standing.some((step) => step.uncovered),
  };
  for (const { folder, steps } of byFolder(standing, folders)) {
    const authorship = readAuthorship(steps, folder, log);
    const changes = authorship.steps.flatMap(({ step, changes: found }) => {
      if (!found) result.gone.push(...step.files.map(({ path }) => path));
      return (found ?? []).filter((change) => !USERS_WORK.some((why) => authorship.unclear.get(change) === why));
    });
    result.users.push(...listUnclearFiles(authorship, folder, ...USERS_WORK));
    result.shared.push(...listUnclearFiles(authorship, folder, "background", "otherWriter"));
    const grouped = changes.filter((change) => groupOf(change) !== undefined || change.output);
    result.folders.push(...changedFiles(grouped, folder.prefix).map(({ path }) => path));
    result.parts.push({ folder, ...computeNetChanges(changes, new Disk(toRaw(folder.workspace), folder.store), upTo) });
  }
  return { ...result, gone: [...new Set(result.gone)] };
}
