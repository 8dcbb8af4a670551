import type OpenAI from "openai";
import type { JsonObject } from "../../core/events.ts";
import type { Prompt } from "../../core/model.ts";
import type { ReplyDraft } from "../reply/draft.ts";
import type { Endpoint } from "../endpoint.ts";
import type { Quirks } from "../lessons.ts";
import { tidy } from "./tidy.ts";

/** One API: how a prompt is written, where it goes, and how the answer is read. */
export interface Wire {
  path: string;
  /** The names that the output limit goes by, the usual one first. */
  limitFields: string[];
  write(prompt: Prompt, endpoint: Endpoint, quirks: Quirks): JsonObject;
  send(client: OpenAI, body: JsonObject, signal: AbortSignal): Promise<Response>;
  read(payload: JsonObject, draft: ReplyDraft): void;
}

/** The user's own body fields override the wire's, and what the endpoint has taught overrides both. */
export function writeBody(wire: Wire, prompt: Prompt, endpoint: Endpoint, origin: string, quirks: Quirks): JsonObject {
  const { omit = [], outputLimit, outputRoom } = quirks;
  const messages = tidy(prompt.messages, origin, quirks);
  const body = { ...wire.write({ ...prompt, messages }, endpoint, quirks), ...endpoint.body };
  if (quirks.reasoningOff && body.messages) body.reasoning_effort = "none";

  const given = wire.limitFields.filter((name) => typeof body[name] === "number");
  const asked = given[0] ? Number(body[given[0]]) : endpoint.maxOutputTokens;
  const limit = Math.min(asked ?? Infinity, outputLimit ?? Infinity, outputRoom ?? Infinity);
  const limitField = [...given, ...wire.limitFields].find((name) => !omit.includes(name));
  for (const field of [...given, ...omit]) delete body[field];
  if (limitField && limit < Infinity) body[limitField] = limit;
  return body;
}
