import type { EventOf } from "../core/events.ts";
import { CACHE_LIFETIME_MS } from "../core/model.ts";
import type { RowOf } from "./rows.ts";

/** Providers cache a prompt only if it has about this many tokens or more. */
const MIN_CACHED_TOKENS = 2048;

/** A cache miss is a request that reused less than half of the previous prompt. */
export function cacheMissOf(
  request: EventOf<"request">,
  { usage }: EventOf<"reply">,
  last?: EventOf<"reply">,
): RowOf<"model">["cacheMiss"] {
  if (request.cacheBreak || !last) return request.cacheBreak;
  const reusable = last.usage.input ?? 0;
  if (usage.cached === undefined || reusable < MIN_CACHED_TOKENS || usage.cached >= reusable / 2) return undefined;
  return request.at - last.at > CACHE_LIFETIME_MS ? "expired" : "endpoint";
}
