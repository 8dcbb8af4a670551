import { hash } from "node:crypto";
import type { Prompt } from "../../core/model.ts";
import type { JsonObject } from "../../util/text.ts";
import { type Endpoint, hintsFor } from "../endpoint.ts";
import type { Quirks } from "../lessons.ts";
import type { ReplyDraft } from "../reply/draft.ts";
import { tidy, tidyTools } from "./tidy.ts";

/** The input from which a `Wire` builds its request. */
export interface WireRequest extends Prompt {
  endpoint: Endpoint;
  quirks: Quirks;
  /** The output limit, which `writeBody` adds to the body. */
  limit?: number;
  /** The prompt cache key, which is constant within a conversation. Set only if the endpoint is known to accept one. */
  cacheKey?: string;
}

/** Describes one model API: its path, how a request is written, and how the response is read. */
export interface Wire {
  path: string;
  headers?: Record<string, string>;
  /** The header that carries the key, beside `Authorization`. */
  keyHeader?: string;
  /** Query parameters that request all models at once, for an API whose model list has pages. */
  listQuery?: JsonObject;
  /** The field names for the output limit, the most common one first. */
  limitFields: string[];
  /** The output limit to send by default, for an API that requires one. */
  defaultLimit?: number;
  write(request: WireRequest): object;
  /** Returns the function that takes each payload of one response. */
  reader(draft: ReplyDraft): (payload: JsonObject) => void;
}

/**
 * Builds the request body. The user's body fields override the defaults, and the adjustments learned from the endpoint
 * override both.
 */
export function writeBody(wire: Wire, prompt: Prompt, endpoint: Endpoint, origin: string, quirks: Quirks): JsonObject {
  const { omit = [], outputLimit = Infinity, outputBudget = Infinity } = quirks;
  const given = wire.limitFields.filter((name) => typeof endpoint.body?.[name] === "number");
  const asked = given[0] ? Number(endpoint.body?.[given[0]]) : endpoint.maxOutputTokens;
  const usual = quirks.raisedLimit ?? wire.defaultLimit ?? quirks.defaultLimit;
  const lowest = Math.min(asked ?? usual ?? Infinity, outputLimit, outputBudget);
  const limit = lowest < Infinity ? lowest : undefined;
  const messages = tidy(prompt.messages, origin, quirks);
  const tools = tidyTools(prompt.tools, quirks);
  const cacheKey = hintsFor(endpoint).cacheKey && cacheKeyOf(prompt);
  const body: JsonObject = {
    ...wire.write({ ...prompt, tools, messages, endpoint, quirks, limit, cacheKey }),
    ...endpoint.body,
  };
  if (quirks.reasoningOff && body.messages) body.reasoning_effort = "none";

  const limitField = [...given, ...wire.limitFields].find((name) => wire.defaultLimit || !omit.includes(name));
  for (const field of [...given, ...omit]) delete body[field];
  if (limitField && limit) body[limitField] = limit;
  return body;
}

const cacheKeyOf = ({ system, messages }: Prompt): string =>
  hash("sha256", system + (messages[0]?.text ?? "")).slice(0, 32);
