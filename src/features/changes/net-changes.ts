import { type Event, startsTurn } from "../../core/events.ts";
import { listEventsInEffect } from "../../core/undone.ts";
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
  /** A step ran without a snapshot. */
  uncovered: boolean;
}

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
  const result: NetChanges = { parts: [], folders: [], gone: [], uncovered: standing.some((step) => step.uncovered) };
  for (const { folder, steps } of byFolder(standing, folders)) {
    const changes = steps.flatMap(({ record, files }) => {
      const found = record ? folder.store.findRecord(record) : [];
      if (!found) result.gone.push(...files.map(({ path }) => path));
      return found ?? [];
    });
    const grouped = changes.filter((change) => groupOf(change) !== undefined || change.output);
    result.folders.push(...changedFiles(grouped, folder.prefix).map(({ path }) => path));
    result.parts.push({ folder, ...computeNetChanges(changes, new Disk(toRaw(folder.workspace), folder.store), upTo) });
  }
  return { ...result, gone: [...new Set(result.gone)] };
}
