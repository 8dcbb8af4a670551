import type { Event } from "../core/events.ts";
import { MISSTEPS } from "../words/failures.ts";
import { droppedUnsummarized, explainNotice } from "../words/notices.ts";
import type { Phrase } from "../words/phrase.ts";

/** What an event has to tell the user, whichever front end they use. */
export function warningIn(event: Event): Phrase | undefined {
  if (event.type === "notice") return explainNotice(event);
  if (event.type === "note") return event.about && MISSTEPS[event.about];
  return event.type === "compaction" && event.failure ? droppedUnsummarized(event.failure) : undefined;
}
