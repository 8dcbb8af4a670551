import type { Readable } from "node:stream";
import { createParser } from "eventsource-parser";
import type { JsonObject } from "../core/events.ts";
import { isObject, messageOf, tryJson } from "../core/text.ts";
import { Refusal } from "./errors.ts";

const MOST_BYTES = 256 * 2 ** 20;
/** How long a connection may stay open after `[DONE]`. One that closes in time can be used again. */
const LINGER_MS = 1000;

/**
 * Passes each JSON payload of a response on, and tells whether the response marked its own end.
 * The first bytes decide how it is read, since gateways mislabel streams, ignore `stream`, or serve their dashboard.
 */
export function readPayloads(body: Readable, onPayload: (payload: JsonObject) => void): Promise<boolean> {
  return new Promise((resolve, reject) => {
    let [whole, size, done] = ["", 0, false];
    let form: "events" | "whole" | undefined;
    const take = (data: string, name?: string): void => {
      const payload = tryJson(data);
      if (name === "error" || isError(payload)) throw new Refusal(data, { status: 200 });
      if (isObject(payload)) onPayload(payload);
    };
    const parser = createParser({
      onEvent({ event, data }) {
        if (done) return;
        done = data.trim() === "[DONE]";
        if (!done) return take(data, event);
        setTimeout(() => body.readableEnded || body.destroy(), LINGER_MS).unref();
        // The wait lets a closing that has already arrived free the connection for the next request.
        setImmediate(resolve, true);
      },
    });
    const guarded = (work: () => void): void => {
      try {
        work();
      } catch (error) {
        reject(error);
        body.destroy();
      }
    };
    const onText = (text: string): void => {
      size += text.length;
      if (size > MOST_BYTES) throw new Refusal("", { kind: "endless" });
      if (form !== "events") whole = form ? whole + text : (whole + text).trimStart();
      const unread = form ? text : whole;
      if (whole && !form) form = /^[:deir]/.test(whole) ? "events" : "whole";
      if (form === "events") parser.feed(unread);
    };
    const onEnd = (): void => {
      if (form === "events") parser.feed("\n\n");
      else if (tryJson(whole) !== undefined) take(whole);
      else if (whole) throw new Refusal(whole, { status: 200, kind: whole.startsWith("{") ? "dropped" : "path" });
      resolve(done || form === "whole");
    };
    const onDrop = (error: unknown = "closed"): void => {
      if (!done) reject(new Refusal(messageOf(error), { kind: "dropped" }));
    };
    body.setEncoding("utf8");
    body.on("data", (text: string) => guarded(() => onText(text)));
    body.on("end", () => guarded(onEnd));
    body.on("error", onDrop).on("close", onDrop);
  });
}

function isError(payload: unknown): boolean {
  if (Array.isArray(payload)) return isError(payload[0]);
  if (!isObject(payload)) return false;
  const flat =
    !("choices" in payload || "type" in payload) && (payload.message ?? payload.msg ?? payload.detail) !== undefined;
  return Boolean(payload.error) || payload.object === "error" || payload.type === "error" || flat;
}
