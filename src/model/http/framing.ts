import type { Readable } from "node:stream";
import { createParser } from "eventsource-parser";
import type { JsonObject } from "../../util/text.ts";
import { isObject, messageOf, tryJson } from "../../util/text.ts";
import { EndpointError } from "../errors.ts";

const MAX_BYTES = 256 * 2 ** 20;
/**
 * How long a connection may stay open after `[DONE]`. If the response ends in that time, the connection can be reused.
 */
const LINGER_MS = 1000;
const EVENT_START = /^(data|event|id|retry)?:/;
const MAX_EVENT_START_LENGTH = "event:".length;

/**
 * Calls `onPayload` for each JSON payload of a response, and returns whether the response had an end marker. `onBytes`
 * is called whenever any data arrives, even a heartbeat. The format is detected from the first bytes, because gateways
 * mislabel streams, ignore `stream`, or return an HTML page.
 */
export function readPayloads(
  body: Readable,
  onPayload: (payload: JsonObject) => void,
  onBytes?: () => void,
): Promise<boolean> {
  return new Promise((resolve, reject) => {
    let whole = "";
    let size = 0;
    let done = false;
    let form: "events" | "whole" | undefined;
    const take = (data: string, name?: string): void => {
      if (done || name === "ping") return;
      const isDone = data.trim() === "[DONE]";
      const payload = isDone ? undefined : tryJson(data);
      if (name === "error" || isError(payload)) throw new EndpointError(data, { status: 200 });
      if (isObject(payload)) onPayload(payload);
      else if (Array.isArray(payload)) onPayload({ data: payload });
      else if (isDone) onDone();
      // Split the data into lines, because events with no blank line between them arrive joined together.
      else if (data.includes("\n")) for (const line of data.split("\n")) take(line);
      // Fail on a garbled chunk. Skipping it could drop text from the middle of a file that the model is writing.
      else if (data.startsWith("{")) throw new EndpointError("A chunk of the reply is not JSON.", { kind: "dropped" });
    };
    const onDone = (): void => {
      done = true;
      const linger = setTimeout(() => body.destroy(), LINGER_MS).unref();
      // Clear the timer, because a pending timer keeps the whole request in memory.
      body.once("close", () => clearTimeout(linger));
      // Wait one turn of the event loop, so that a pending close event can free the connection for the next request.
      setImmediate(resolve, true);
    };
    const parser = createParser({ onEvent: ({ event, data }) => take(data, event) });
    const guarded = (work: () => void): void => {
      try {
        work();
      } catch (error) {
        reject(error);
        body.destroy();
      }
    };
    const onText = (text: string): void => {
      onBytes?.();
      size += text.length;
      if (size > MAX_BYTES) throw new EndpointError("", { kind: "endless" });
      if (form !== "events") whole = form ? whole + text : (whole + text).trimStart();
      const unread = form ? text : whole;
      form ??= formOf(whole);
      if (form === "events") parser.feed(unread);
    };
    const onEnd = (): void => {
      if (form === "events") parser.feed("\n\n");
      else if (tryJson(whole) !== undefined) take(whole);
      else if (whole) throw new EndpointError(whole, { status: 200, kind: whole.startsWith("{") ? "dropped" : "path" });
      resolve(done || form === "whole");
    };
    const onDrop = (error: unknown = "closed"): void => {
      if (!done) reject(new EndpointError(messageOf(error), { kind: "dropped" }));
    };
    body.setEncoding("utf8");
    body.on("data", (text: string) => guarded(() => onText(text)));
    body.on("end", () => guarded(onEnd));
    body.on("error", onDrop).on("close", onDrop);
  });
}

function formOf(start: string): "events" | "whole" | undefined {
  if (EVENT_START.test(start)) return "events";
  return start.length >= MAX_EVENT_START_LENGTH ? "whole" : undefined;
}

function isError(payload: unknown): boolean {
  if (Array.isArray(payload)) return isError(payload[0]);
  if (!isObject(payload)) return false;
  const holdsAnswer = ["choices", "type", "usage", "output", "data"].some((name) => payload[name]);
  const flat = !holdsAnswer && (payload.message || payload.msg || payload.detail);
  const nested = isObject(payload.error) ? Object.values(payload.error).some(Boolean) : payload.error;
  const coded = isObject(payload.base_resp) && payload.base_resp.status_code;
  return Boolean(nested || flat || coded) || payload.object === "error" || payload.type === "error";
}
