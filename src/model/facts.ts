import type { JsonObject } from "../util/text.ts";
import { isObject } from "../util/text.ts";
import type { Client } from "./client.ts";
import { isNearby } from "./endpoint.ts";
import { EndpointError } from "./errors.ts";

/** What an endpoint reports about a model. */
export interface ModelFacts {
  window?: number;
  /** The most tokens that the model can write in one reply. */
  outputLimit?: number;
  /** The server accepts tool definitions, but never passes them to the model. */
  ignoresTools?: boolean;
}

/**
 * The field names for a context window. The training length is not used, because a server may run the model with less.
 */
const WINDOW_FIELDS =
  /^(max_model_len|n_ctx|(loaded_|max_)?context_(length|window|size)|max_(input|prompt)_tokens|max_seq_len|inputTokenLimit)$/;
const OUTPUT_FIELDS = /^(max_(output_|completion_)?tokens|outputTokenLimit)$/;
const MIN_TOKENS = 500;

/** A local server may list `name` as `name:latest`, and Gemini as `models/name`. */
export const isSameModel = (listed: unknown, model: string): boolean =>
  [model, `${model}:latest`, `models/${model}`].includes(String(listed));

/** The model's entry in the endpoint's list of models. */
export async function lookUpEntry(client: Client, model: string, signal: AbortSignal): Promise<JsonObject | undefined> {
  const entries = (await unlessRefused(client.listModels(signal))) ?? [];
  // A server with only one model accepts any model name.
  return entries.find(({ id }) => isSameModel(id, model)) ?? (entries.length === 1 ? entries[0] : undefined);
}

/** Reads the model list, and for a local server also its status pages. Any of them may be missing. */
export async function lookUpFacts(client: Client, model: string, signal: AbortSignal): Promise<ModelFacts> {
  const entry = await lookUpEntry(client, model, signal);
  const window = windowOf(entry);
  const url = new URL(client.route.baseUrl);
  const statedOutput = findTokenLimit(entry, OUTPUT_FIELDS);
  // Ignore an output limit above half of the context window, because some model lists put the window in that field.
  const outputLimit = statedOutput && statedOutput <= (window ?? 0) / 2 ? statedOutput : undefined;
  if (!entry || !isNearby(url)) return { window, outputLimit };
  const page = async (path: string, query?: JsonObject): Promise<JsonObject> =>
    (await unlessRefused(client.get(url.origin + path, query, signal))) ?? {};
  // Only llama.cpp's entries have `meta`, and only its `/props` says what the chat template can do.
  if (isObject(entry.meta)) {
    const { chat_template_caps: can } = await page("/props", { model });
    return { window, ignoresTools: isObject(can) && can.supports_tools === false && can.supports_tool_calls === false };
  }
  // Ollama's ids have a tag, and it states a window only for the models that it has loaded.
  if (window || !String(entry.id).includes(":")) return { window, outputLimit };
  const { models } = await page("/api/ps");
  const loaded: JsonObject[] = Array.isArray(models) ? models.filter(isObject) : [];
  // Ollama loads models that share weights only once, under the first name requested. So a single loaded model may have
  // another name.
  const only = loaded.length === 1 ? loaded[0] : undefined;
  return { window: windowOf(loaded.find(({ name }) => isSameModel(name, model)) ?? only) };
}

const windowOf = (entry: unknown): number | undefined => findTokenLimit(entry, WINDOW_FIELDS);

/** Finds the smallest limit at any depth, because a router lists both the model's own window and its provider's. */
function findTokenLimit(entry: unknown, names: RegExp): number | undefined {
  if (!isObject(entry)) return undefined;
  const stated = Object.entries(entry)
    .map(([name, value]) => (names.test(name) ? Number(value) : (findTokenLimit(value, names) ?? 0)))
    .filter((size) => size >= MIN_TOKENS);
  return stated.length > 0 ? Math.min(...stated) : undefined;
}

async function unlessRefused<Value>(answer: Promise<Value>): Promise<Value | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (error instanceof EndpointError) return undefined;
    throw error;
  }
}
