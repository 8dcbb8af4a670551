import type { Event, EventOf } from "../core/events.ts";
import type { Folder, Folders } from "./folders.ts";

/** The steps among these events whose file changes have not been undone separately. */
export function standingSteps(events: Event[]): EventOf<"changes">[] {
  const undos = events
    .filter((event) => event.type === "undo")
    .filter(({ kept, uncovered }) => kept.length === 0 && !uncovered);
  const isTakenBack = ({ of }: EventOf<"changes">): boolean =>
    undos.some(({ filesFrom = Infinity, seq }) => of >= filesFrom && of < seq);
  return events.filter((event) => event.type === "changes").filter((step) => !isTakenBack(step));
}

export function byFolder(
  steps: EventOf<"changes">[],
  folders: Folders,
): { folder: Folder; steps: EventOf<"changes">[] }[] {
  return [...new Set(steps.map(({ folder }) => folder))].map((path) => ({
    folder: folders.at(path),
    steps: steps.filter(({ folder }) => folder === path),
  }));
}
