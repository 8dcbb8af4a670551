import type OpenAI from "openai";
import type { Usage } from "../../core/events/reply.ts";
import type { Received } from "../sdk-types.ts";

/** What gateways add to OpenAI's two forms of usage. */
interface UsageExtensions {
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
  cost?: number;
}

export type WireUsage = Received<OpenAI.CompletionUsage & OpenAI.Responses.ResponseUsage> & UsageExtensions;

/** Reads token usage under any of the names that OpenAI-style endpoints give it. */
export function readUsage(usage: WireUsage): Usage {
  const first = (...values: unknown[]): number | undefined => values.find((value) => typeof value === "number");
  const input = first(usage.prompt_tokens, usage.input_tokens);
  const details = usage.prompt_tokens_details ?? usage.input_tokens_details;
  const cached = first(
    details?.cached_tokens,
    usage.prompt_cache_hit_tokens,
    usage.cached_tokens,
    usage.cache_read_input_tokens,
  );
  const written = first(details?.cache_write_tokens, usage.cache_creation_input_tokens);
  // If more tokens are cached than were sent, this gateway excludes cached tokens from the input count.
  const inCache = (cached ?? 0) + (written ?? 0);
  const outputDetails = usage.completion_tokens_details ?? usage.output_tokens_details;
  return {
    input: input !== undefined && inCache > input ? input + inCache : input,
    output: first(usage.completion_tokens, usage.output_tokens),
    cached,
    cacheWritten: written || undefined,
    reasoning: first(outputDetails?.reasoning_tokens) || undefined,
    cost: first(usage.cost),
  };
}
