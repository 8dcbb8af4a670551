import type { Event } from "../core/events.ts";
import { MISTAKES } from "../i18n/failures.ts";
import { droppedUnsummarized, explainNotice } from "../i18n/notices.ts";
import type { Phrase } from "../i18n/phrase.ts";

/** What an event has to tell the user, whichever front end they use. */
export function warningIn(event: Event): Phrase | undefined {
  if (event.type === "notice") return explainNotice(event);
  if (event.type === "note") return event.about && MISTAKES[event.about];
  return event.type === "compaction" && event.failure ? droppedUnsummarized(event.failure) : undefined;
}
