import { isObject } from "../util/text.ts";
import type { Client } from "./client.ts";
import { type Endpoint, isNearby } from "./endpoint.ts";
import { lookUpEntry } from "./facts.ts";

/** Below this many parameters, a model does better with a short prompt and few tools. */
const SMALL_MODEL_PARAMETERS = 3e9;
/**
 * At the usual temperature of local servers (0.8 to 1), a small model often picks the wrong tool or miscopies a name.
 */
export const SMALL_MODEL_TEMPERATURE = 0.1;
/** The first request waits for the list of models, which a local server sends in a few milliseconds. */
const LIST_TIMEOUT_MS = 1000;

/**
 * Matches `1.7b` and `350m`. It does not match `a3b`, which counts active parameters, or `1m`, which is a context
 * window size.
 */
const SIZE_IN_NAME = /(?<![a-z\d.])(?:(\d+(?:\.\d+)?)b|(\d{3})m)(?![a-z\d])/gi;

/**
 * Whether the model is small enough to get the short prompt. The user's setting decides. Without it, only a model on a
 * local server can count as small.
 */
export async function isSmallModel({ small, baseUrl, model }: Endpoint, client: Client): Promise<boolean> {
  if (small !== undefined) return small;
  if (!isNearby(new URL(baseUrl))) return false;
  const count = parametersInName(model) ?? (await lookUpParameters(client, model));
  return count !== undefined && count < SMALL_MODEL_PARAMETERS;
}

function parametersInName(name: string): number | undefined {
  const sizes = [...name.matchAll(SIZE_IN_NAME)].map(([, billions, millions]) =>
    billions ? Number(billions) * 1e9 : Number(millions) * 1e6,
  );
  return sizes.length > 0 ? Math.max(...sizes) : undefined;
}

/** Reads the model's number of parameters from the model list. llama.cpp reports it there. */
async function lookUpParameters(client: Client, model: string): Promise<number | undefined> {
  await client.loadSdk();
  const signal = AbortSignal.timeout(LIST_TIMEOUT_MS);
  const entry = await lookUpEntry(client, model, signal).catch((error) => {
    if (!signal.aborted) throw error;
  });
  const count = isObject(entry?.meta) ? entry.meta.n_params : undefined;
  return typeof count === "number" && count > 0 ? count : undefined;
}
