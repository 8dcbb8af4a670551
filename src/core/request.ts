import { setTimeout as sleep } from "node:timers/promises";
import type { Notice } from "./events/notice.ts";
import type { Reply } from "./events/reply.ts";
import type { EventOf } from "./events.ts";
import type { Delta, Log } from "./log.ts";
import { type Model, ModelError, type Prompt } from "./model.ts";

type Details = Pick<EventOf<"request">, "tokens" | "cacheBreak" | "summary" | "bare">;

export interface Answered extends Reply {
  firstTokenMs?: number;
}

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 30_000;
const MAX_ADJUSTMENTS = 12;

/**
 * Sends the request, and retries until a complete reply arrives or the failure is permanent. A failed attempt logs only
 * a `retry` event, so no text is duplicated and no call runs twice. If interrupted, returns the text received so far.
 */
export async function request(
  model: Model,
  prompt: Prompt,
  details: Details,
  log: Log,
  signal: AbortSignal,
): Promise<Answered> {
  let waits = 0;
  let adjustments = 0;
  for (;;) {
    log.append({ type: "request", model: model.name, host: model.host, ...details });
    const startedAt = Date.now();
    let firstTokenMs: number | undefined;
    let text = "";
    const onDelta = (delta: Delta): void => {
      firstTokenMs ??= Date.now() - startedAt;
      if (delta.type === "text") text += delta.text;
      if (delta.type === "wasReasoning") text = "";
      if (!details.summary) log.show(delta);
    };
    const onNotice = (notice: Notice): void => void log.append({ type: "notice", ...notice });
    try {
      return { ...(await model.complete(prompt, signal, { onDelta, onNotice })), firstTokenMs };
    } catch (error) {
      if (signal.aborted && text) return { text, calls: [], usage: {}, firstTokenMs, cut: "interrupted" };
      if (signal.aborted || !(error instanceof ModelError)) throw error;
      const { retries = 0, waitMs: hint, change } = error.remedy;
      if (change) adjustments++;
      else waits++;
      const isExhausted = change ? adjustments > MAX_ADJUSTMENTS : waits > retries;
      if (isExhausted) {
        const { failure } = error;
        const next = model.fallBack?.(failure);
        if (!next) throw error;
        const to = next.host === model.host ? next.name : `${next.name} @ ${next.host}`;
        log.append({ type: "retry", failure, waitMs: 0, change: `fallback: ${to}` });
        onNotice({ about: "modelSwitched", from: model.name, to, failure });
        return request(next, prompt, { ...details, cacheBreak: "model" }, log, signal);
      }
      const waitMs = change ? 0 : (hint ?? backoff(waits));
      log.append({ type: "retry", failure: error.failure, waitMs, change });
      await sleep(waitMs, undefined, { signal });
    }
  }
}

/** Exponential backoff. The random jitter keeps many clients of one gateway from retrying at the same moment. */
export const backoff = (attempt: number): number =>
  Math.round(Math.min(FIRST_BACKOFF_MS * 2 ** (attempt - 1), MAX_BACKOFF_MS) * (0.8 + Math.random() * 0.4));
