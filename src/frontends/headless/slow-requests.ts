import type { Event } from "../../core/events.ts";
import { printError } from "../../session/commands/output.ts";
import type { Conversation } from "../../session/conversation.ts";
import { formatDuration, formatTokens } from "../../util/format.ts";
import type { Language } from "../../util/phrase.ts";
import { common } from "../../views/texts/common.ts";

const EVERY_MS = 30_000;

/** These events do not mean that the model has replied. A background job, for example, can end during a request. */
function isLoggedAtAnyTime(event: Event): boolean {
  if (event.type === "notice") return event.about === "jobEnded" || event.about === "otherWriter";
  return ["changes", "mode", "check"].includes(event.type);
}

/**
 * Prints progress during a slow request. Rows are printed only when they end, so a slow model would look like a hang.
 */
export function reportSlowRequests({ events, deltas }: Conversation, language: Language): void {
  let timer: NodeJS.Timeout | undefined;
  let answering = false;
  deltas.listen(() => {
    answering = true;
  });
  events.listen((event) => {
    if (isLoggedAtAnyTime(event)) return;
    clearInterval(timer);
    if (event.type !== "request") return;
    answering = false;
    const waiting = (event.summary ? common.summarizing : common.silent)(formatTokens(event.tokens));
    timer = setInterval(() => {
      const doing = answering ? common.answering : waiting;
      printError(`[TRACE] ●    ${doing[language]} · ${formatDuration(Date.now() - event.at)}`);
    }, EVERY_MS).unref();
  });
}
