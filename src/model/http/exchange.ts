import type { Readable } from "node:stream";
import type { JsonObject } from "../../util/text.ts";
import { messageOf } from "../../util/text.ts";
import type { Timeouts } from "../endpoint.ts";
import { EndpointError } from "../errors.ts";
import { readPayloads } from "./framing.ts";

export const MAX_TIMER_MS = 2 ** 31 - 1;
/** How long to wait for the usage and `[DONE]` after a finish reason. */
const TRAILER_MS = 3000;
/**
 * Heartbeats without output count as progress for at most this many idle timeouts. By default that is an hour, enough
 * for the longest reply.
 */
const MAX_UNSEEN_PERIODS = 12;

interface Exchange extends Timeouts {
  send(signal: AbortSignal): Promise<Response>;
  read(payload: JsonObject): void;
  /**
   * An increase in `progress` resets the idle timer. A heartbeat resets it only if `worksUnseen`. `settled` means
   * complete.
   */
  answer: { readonly progress: number; readonly settled: boolean; readonly worksUnseen?: boolean };
}

/** Sends one request and reads the whole response. Returns whether the response had an end marker. */
export async function exchange(
  { firstMs, idleMs, send, read, answer }: Exchange,
  signal: AbortSignal,
): Promise<boolean> {
  signal.throwIfAborted();
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const abortIn = (ms: number): NodeJS.Timeout => setTimeout(abort, Math.min(ms, MAX_TIMER_MS));
  const first = abortIn(firstMs);
  let idle: NodeJS.Timeout | undefined;
  let trailer: NodeJS.Timeout | undefined;
  let progressAt = performance.now();
  const restartIdleTimer = (): void => {
    clearTimeout(first);
    idle = idle?.refresh() ?? abortIn(idleMs);
  };
  const onPayload = (payload: JsonObject): void => {
    const before = answer.progress;
    read(payload);
    if (answer.progress > before) {
      progressAt = performance.now();
      restartIdleTimer();
    }
    clearTimeout(trailer);
    if (answer.settled) trailer = setTimeout(abort, TRAILER_MS);
  };
  const onBytes = (): void => {
    if (answer.worksUnseen && performance.now() - progressAt < idleMs * MAX_UNSEEN_PERIODS) restartIdleTimer();
  };
  signal.addEventListener("abort", abort);
  try {
    const response = await send(stop.signal).catch((error: Error) => {
      throw error instanceof EndpointError ? error : new EndpointError(causeOf(error), { kind: "network" });
    });
    return await readPayloads(response.body as unknown as Readable, onPayload, onBytes);
  } catch (error) {
    signal.throwIfAborted();
    const stalled = stop.signal.aborted;
    abort();
    if (answer.settled && (stalled || (error instanceof EndpointError && error.details.kind === "dropped")))
      return false;
    if (stalled) throw new EndpointError(`${(answer.progress > 0 ? idleMs : firstMs) / 1000} s`, { kind: "stalled" });
    throw error;
  } finally {
    clearTimeout(first);
    clearTimeout(idle);
    clearTimeout(trailer);
    signal.removeEventListener("abort", abort);
  }
}

/** Describes a network error. When every address of a host fails, Node gives a code and no message. */
function causeOf(error: Error): string {
  const cause = (error.cause ?? error) as NodeJS.ErrnoException;
  return messageOf(cause) || String(cause.code);
}
