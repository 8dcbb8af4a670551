import type OpenAI from "openai";
import type { JsonObject } from "../core/events.ts";
import type { Prompt } from "../core/model.ts";
import type { ReplyDraft } from "./draft.ts";
import type { Endpoint } from "./endpoint.ts";
import type { Quirks } from "./quirks.ts";

/** One API: how a prompt is written, where it goes, and how the answer is read. */
export interface Wire {
  path: string;
  write(prompt: Prompt, endpoint: Endpoint, quirks: Quirks): JsonObject;
  send(client: OpenAI, body: JsonObject, signal: AbortSignal): Promise<Response>;
  read(payload: JsonObject, draft: ReplyDraft): void;
}
