import { type Event, type Usage, unwrapEvent } from "../core/events.ts";
import { lookUp } from "../util/text.ts";

/** For a million tokens. */
export interface Price {
  input: number;
  output: number;
  cached?: number;
  currency?: string;
}

/** What a conversation has used. Undone turns count: they were paid for. */
export class Spending {
  input = 0;
  output = 0;
  /** Absent until the endpoint reports it. */
  cached?: number;
  readonly #costs = new Map<string, number>();
  /** The model that was last asked, by the call of the subagent that asked. */
  readonly #models = new Map<string | undefined, string>();

  constructor(private readonly prices: Record<string, Price> = {}) {}

  /** Empty unless the endpoint reports a cost or the user has set a price. */
  get money(): string {
    return [...this.#costs].map(([currency, cost]) => currency + cost.toFixed(cost < 0.1 ? 4 : 2)).join(" + ");
  }

  apply(logged: Event): void {
    const event = unwrapEvent(logged);
    const asker = logged.type === "child" ? logged.call : undefined;
    if (event.type === "request") this.#models.set(asker, event.model);
    if ((event.type === "reply" || event.type === "compaction") && event.usage)
      this.#add(event.usage, this.#models.get(asker) ?? "");
  }

  #add({ input = 0, output = 0, cached, cost }: Usage, model: string): void {
    if (input + output === 0 && cost === undefined) return;
    this.input += input;
    this.output += output;
    if (cached !== undefined) this.cached = (this.cached ?? 0) + cached;
    const price = lookUp(this.prices, model);
    const priced =
      price &&
      ((input - (cached ?? 0)) * price.input + (cached ?? 0) * (price.cached ?? price.input) + output * price.output) /
        1e6;
    const currency = price?.currency ?? "$";
    const amount = priced ?? cost;
    if (amount !== undefined) this.#costs.set(currency, (this.#costs.get(currency) ?? 0) + amount);
  }
}
