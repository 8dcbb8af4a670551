import { type Event, type EventOf, startsTurn } from "../../core/events.ts";
import { takeUndo } from "../../core/undone.ts";
import type { Folder, Folders } from "../../session/folders.ts";
import type { RecordedStep } from "../../snapshots/change.ts";
import { type Change, readable } from "../../snapshots/change.ts";
import { OpenFiles } from "../../snapshots/restore/open-files.ts";
import type { Plan } from "../../snapshots/restore/plan.ts";
import { findEarlierVersion } from "../../snapshots/restore/versions.ts";
import { Disk } from "../../snapshots/restore/view.ts";
import { toRaw } from "../../system/files/ignores.ts";

// Undo cannot restore a file while a program has it open. This module tracks such files, so that the next undo restores
// them.

export interface Waiting {
  /** The latest undo that skipped open files, which is the one that went back furthest. */
  undo: EventOf<"undo">;
  parts: { folder: Folder; steps: RecordedStep[] }[];
  /** The files that a program still has open, named as in the undo report. */
  stillOpen: string[];
}

export const listWaiting = ({ steps, plan }: { steps: RecordedStep[]; plan: Plan }): Change[] =>
  plan.left.flatMap(({ path, why }) => (why === "stillOpen" ? findEarlierVersion(path, steps) : []));

/**
 * Records the earlier versions of the files that undo skipped because they are open, and returns the value for the
 * undo's event.
 */
export function recordWaiting(
  planned: { folder: Folder; steps: RecordedStep[]; plan: Plan }[],
): EventOf<"undo">["waiting"] {
  const records = planned.flatMap(({ folder, steps, plan }) => {
    const changes = listWaiting({ steps, plan });
    return changes.length > 0 ? { folder: folder.id, record: folder.store.saveRecord(changes) } : [];
  });
  return records.length > 0 ? records : undefined;
}

/** The undos that have not been redone, oldest first. */
export function listStandingUndos(events: Event[]): EventOf<"undo">[] {
  const undos: EventOf<"undo">[] = [];
  for (const event of events) {
    if (event.type === "undo") undos.push(event);
    else if (event.type === "redo") takeUndo(undos, event);
  }
  return undos;
}

/** Finds the files that undos since the last message skipped because a program had them open. */
export function findWaiting(events: Event[], folders: Folders): Waiting | undefined {
  const standing = listStandingUndos(events);
  const since = Math.max(
    events.findLast(startsTurn)?.seq ?? 0,
    standing.findLast(({ finishes }) => finishes)?.seq ?? 0,
  );
  const undos = standing.filter(({ seq, waiting }) => waiting && seq > since);
  const undo = undos.at(-1);
  if (!undo) return undefined;
  const records = undos.flatMap(({ waiting = [] }) => waiting);
  const openFiles = new OpenFiles();
  const stillOpen: string[] = [];
  const parts = [...new Set(records.map(({ folder }) => folder))].map((id) => {
    const folder = folders.at(id);
    const recorded = records.flatMap((each) => (each.folder === id && folder.store.findRecord(each.record)) || []);
    const disk = new Disk(toRaw(folder.workspace), folder.store).expect(recorded);
    const versions = new Map(recorded.map(({ path, before }) => [path, before]));
    // The program has written more since the first undo. Those writes are replaced too, and redo brings them back.
    const changes = [...versions].map(([path, before]): Change => ({ path, before, after: disk.at(path).state }));
    for (const { path } of changes)
      if (openFiles.isBeingWritten(path, (each) => disk.placeOf(each)) && disk.at(path).state)
        stillOpen.push((folder.prefix ?? "") + readable(path));
    return { folder, steps: [{ changes, byCommand: true }] };
  });
  return parts.some(({ steps }) => steps[0]?.changes.length) ? { undo, parts, stillOpen } : undefined;
}
