import { resolve } from "node:path";
import type { Event } from "../core/events.ts";
import { listEventsInEffect } from "../core/undone.ts";
import { kindOf, readable } from "../snapshots/change.ts";
import { statsAt } from "../system/files/paths.ts";
import { isInside } from "../util/paths.ts";
import type { Folders } from "./folders.ts";
import { standingSteps } from "./recorded-steps.ts";

/** Whether a real path is in a folder that a step of this conversation created, or is that folder. */
export function isInMadeFolder(path: string, events: Event[], folders: Folders): boolean {
  return standingSteps(listEventsInEffect(events)).some(({ folder, record, at }) => {
    const { workspace, store } = folders.at(folder);
    if (!record || !isInside(path, workspace)) return false;
    return (store.findRecord(record) ?? []).some((change) => {
      if (change.before !== "" || kindOf(change.after) !== "folder") return false;
      if (change.from !== undefined || change.doubt || change.git) return false;
      const made = resolve(workspace, readable(change.path));
      // A folder with the same name that was created later was not created by this step.
      return isInside(path, made) && (statsAt(made)?.birthtimeMs ?? 0) <= at;
    });
  });
}
