import type { History } from "./history.ts";
import type { Kept } from "./kept.ts";
import type { Log } from "./log.ts";
import type { Model } from "./model.ts";

/** Prices, as multiples of the price of a token of uncached input. */
export interface PriceRatios {
  cached: number;
  output: number;
}

export interface ContextWindow {
  /** The size of the context window, in tokens. */
  size: number;
  threshold: number;
  keepRecent: number;
  preserveCalls: boolean;
  /** The model that writes summaries. If absent, older messages are dropped without a summary. */
  summarizer?: Model;
  /** Returns the model's price ratios, or undefined if its prices are not known. */
  lookUpPrices?(): Promise<PriceRatios | undefined>;
  /** Whether a long history may be compacted below the threshold, to save money. */
  compactsByCost?: boolean;
}

export interface Compactable {
  log: Log;
  history: History;
  model: Model;
  window: ContextWindow;
  /** Lists the texts that a compaction must now preserve word for word. */
  listKept?(): Kept[];
}
