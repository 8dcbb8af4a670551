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
  /** In tokens. */
  size: number;
  threshold: number;
  keepRecent: number;
  preserveCalls: boolean;
  /** Absent if older messages should be dropped without a summary. */
  summarizer?: Model;
  /** Gives undefined if the model's prices are not known. */
  lookUpPrices?(): Promise<PriceRatios | undefined>;
  /** Whether a long history may be compacted below the threshold, to save money. */
  compactsByCost?: boolean;
}

export interface Compactable {
  log: Log;
  history: History;
  model: Model;
  window: ContextWindow;
  /** What must outlive a compaction that happens now. */
  listKept?(): Kept[];
}
