import type { Event, EventOf } from "./events.ts";

/**
 * Lists the events that have not been undone. An undo event stays in the list until it is redone, because it may carry
 * a note for the model.
 */
export function listEventsInEffect(events: readonly Event[]): Event[] {
  let kept: Event[] = [];
  const undone: { seq: number; events: Event[] }[] = [];
  for (const event of events) {
    if (event.type === "undo") {
      const since = kept.splice(kept.findLastIndex(({ seq }) => seq < event.from) + 1);
      // A step's `changes` event may be logged after the next step has begun, so its `of` field decides which step it
      // belongs to.
      const stays = (other: Event): boolean =>
        other.type === "undo" ||
        other.type === "setup" ||
        (other.type === "redo" && other.restored !== undefined) ||
        (other.type === "changes" && other.of < event.from);
      kept.push(...since.filter(stays));
      undone.push({ seq: event.seq, events: since.filter((other) => !stays(other)) });
    }
    const back = event.type === "redo" && takeUndo(undone, event);
    if (back) {
      const returning = back.events.filter(({ type }) => !event.restored || type === "changes");
      kept = [...kept.filter(({ seq }) => seq !== back.seq), ...returning].sort((a, b) => a.seq - b.seq);
    }
    kept.push(event);
  }
  return kept;
}

/** Finds the undo that a redo reverts, removes it from `undos`, and returns it. */
export function takeUndo<Undo extends { seq: number }>(undos: Undo[], redo: EventOf<"redo">): Undo | undefined {
  const index = undos.findLastIndex(({ seq }) => seq === (redo.of ?? seq));
  return index < 0 ? undefined : undos.splice(index, 1)[0];
}
