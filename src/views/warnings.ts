import type { Event } from "../core/events.ts";
import { explainSandboxDenials } from "../sandbox/texts.ts";
import type { Phrase } from "../util/phrase.ts";
import { MISTAKES } from "./texts/failures.ts";
import { hooksTexts } from "./texts/hooks.ts";
import { droppedUnsummarized, explainNotice, summaryCut } from "./texts/notices.ts";

/** The warning that every front end shows for an event, if there is one. */
export function warningIn(event: Event): Phrase | undefined {
  if (event.type === "child") return warningIn(event.event);
  if (event.type === "hookResult") return event.problem && hooksTexts.broke(event.problem);
  if (event.type === "notice") return explainNotice(event);
  if (event.type === "result") return event.walls && explainSandboxDenials(event.walls);
  if (event.type === "note") return event.about && MISTAKES[event.about];
  if (event.type !== "compaction") return undefined;
  return event.failure ? droppedUnsummarized(event.failure) : event.summaryCut && summaryCut;
}
