import type { Conversation } from "../../agent/conversation.ts";
import { formatDuration, formatTokens } from "../../i18n/format.ts";
import type { Language } from "../../i18n/phrase.ts";
import { screen } from "../../i18n/screen.ts";
import { printError } from "../../session/output.ts";

const EVERY_MS = 30_000;

/** A row is printed when it ends, so minutes of a slow model's work would look like a hang. */
export function reportSlowRequests({ events, deltas }: Conversation, language: Language): void {
  let timer: NodeJS.Timeout | undefined;
  let answering = false;
  deltas.listen(() => {
    answering = true;
  });
  events.listen((event) => {
    // These may be logged at any moment, and end nothing.
    if (event.type === "changes" || event.type === "mode") return;
    clearInterval(timer);
    if (event.type !== "request") return;
    answering = false;
    const waiting = (event.summary ? screen.summarizing : screen.silent)(formatTokens(event.tokens));
    timer = setInterval(() => {
      const doing = answering ? screen.answering : waiting;
      printError(`[TRACE] ●    ${doing[language]} · ${formatDuration(Date.now() - event.at)}`);
    }, EVERY_MS).unref();
  });
}
