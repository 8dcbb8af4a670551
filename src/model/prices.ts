import type { Usage } from "../core/events/reply.ts";
import { lookUp } from "../util/text.ts";
import { isNearby } from "./endpoint.ts";

/** The user's price for a million tokens. */
export interface Price {
  input: number;
  output: number;
  cached?: number;
  currency?: string;
}

export interface Cost {
  amount: number;
  currency: string;
  /** Where the price came from. A cost based on the price catalogue is only an estimate. */
  source: "user" | "endpoint" | "catalogue";
}

/** A `request` event has these fields. Some prices depend on the date or the hour, so `at` says when. */
export interface PricedRequest {
  model: string;
  host: string;
  at?: number;
}

/**
 * Matches models that only providers host. A local server that offers such a model is really a gateway to a provider.
 */
const HOSTED_MODEL = /claude|gpt-\d|(^|\/)o\d|gemini|grok|deepseek|kimi|glm-|minimax/i;
/** Matches a tag, a size or a file format in a model's name. These show that the user runs the model locally. */
const LOCAL_MODEL = /:|gguf|mlx|awq|\db\b/i;

/** What one request's usage cost: by the user's price, the endpoint's figure or the catalogue. Undefined if no price is known. */
export async function priceUsage(
  usage: Usage,
  request: PricedRequest,
  prices: Record<string, Price> = {},
): Promise<Cost | undefined> {
  const { input = 0, output = 0, cost } = usage;
  const cached = Math.min(usage.cached ?? 0, input);
  const hasCounts = input + output > 0;
  const price = lookUp(prices, request.model);
  if (price && hasCounts) {
    const millionths = (input - cached) * price.input + cached * (price.cached ?? price.input) + output * price.output;
    return { amount: millionths / 1e6, currency: price.currency ?? "$", source: "user" };
  }
  if (cost !== undefined) return { amount: cost, currency: "$", source: "endpoint" };
  const amount = hasCounts ? await estimate({ ...usage, cached }, request) : undefined;
  return amount === undefined ? undefined : { amount, currency: "$", source: "catalogue" };
}

async function estimate(usage: Usage, { model, host, at }: PricedRequest): Promise<number | undefined> {
  const url = `https://${host}`;
  if (!URL.canParse(url)) return undefined;
  if (isNearby(new URL(url)) && (!HOSTED_MODEL.test(model) || LOCAL_MODEL.test(model))) return undefined;
  // The catalogue takes about 1 MB, so it is loaded only once there is something to price.
  const { calcPrice } = await import("@pydantic/genai-prices");
  const { input = 0, output = 0, cached = 0, cacheWritten = 0 } = usage;
  const counts = {
    input_tokens: input,
    output_tokens: output,
    cache_read_tokens: cached,
    cache_write_tokens: Math.min(cacheWritten, input - cached),
  };
  const timestamp = at === undefined ? undefined : new Date(at);
  try {
    // If the catalogue does not know the gateway, assume that it charges the same price as the model's maker.
    const found =
      calcPrice(counts, model, { providerApiUrl: url, timestamp }) ??
      calcPrice(counts, model.slice(model.lastIndexOf("/") + 1), { timestamp });
    return found?.total_price;
  } catch {
    // The price library throws on invalid token counts, such as negative ones. The price is then unknown.
    return undefined;
  }
}
