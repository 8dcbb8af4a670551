import { printError } from "../../session/commands/output.ts";
import type { Conversation } from "../../session/conversation.ts";
import { formatDuration, formatTokens } from "../../util/format.ts";
import type { Language } from "../../util/phrase.ts";
import { common } from "../../views/texts/common.ts";

const EVERY_MS = 30_000;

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
    // Ignore these events. They can be logged at any time, and do not mean that the model has replied.
    if (event.type === "changes" || event.type === "mode") return;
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
