import type { Event } from "../core/events.ts";
import { MISTAKES } from "../i18n/failures.ts";
import { hooks } from "../i18n/hooks.ts";
import { droppedUnsummarized, explainNotice, summaryCut } from "../i18n/notices.ts";
import type { Phrase } from "../i18n/phrase.ts";
import { explainWalls } from "../i18n/sandbox.ts";

/** What an event has to tell the user, whichever front end they use. */
export function warningIn(event: Event): Phrase | undefined {
  if (event.type === "child") return warningIn(event.event);
  if (event.type === "hookResult") return event.problem && hooks.broke(event.problem);
  if (event.type === "notice") return explainNotice(event);
  if (event.type === "result") return event.walls && explainWalls(event.walls);
  if (event.type === "note") return event.about && MISTAKES[event.about];
  if (event.type !== "compaction") return undefined;
  return event.failure ? droppedUnsummarized(event.failure) : event.summaryCut && summaryCut;
}
