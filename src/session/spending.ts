import type { Usage } from "../core/events/reply.ts";
import { type Event, unwrapEvent } from "../core/events.ts";
import { type Price, type PricedRequest, priceUsage } from "../model/prices.ts";

/** What a conversation has used. Undone turns and failed attempts count, since they were paid for. */
export class Spending {
  input = 0;
  output = 0;
  /** The number of input tokens read from the cache. Absent until the endpoint reports it. */
  cached?: number;
  /** The cost in each currency. Await `priced` first to include the newest requests. */
  readonly costs = new Map<string, number>();
  /** True if part of the cost was estimated from the price catalogue. */
  isEstimate = false;
  /** The models that were used and have no known price. */
  readonly unpriced = new Set<string>();
  /** Settles once every usage so far has been priced. */
  priced: Promise<void> = Promise.resolve();
  /** Each agent's newest request. The key is the id of the call that started the subagent, or undefined for the main agent. */
  readonly #requests = new Map<string | undefined, PricedRequest>();

  constructor(private readonly prices: Record<string, Price> = {}) {}

  /**
   * The cost as text, or "" if no price is known. `~` marks an estimate, and `+ ?` says that some usage has no price.
   */
  get money(): string {
    const amounts = [...this.costs].map(([currency, cost]) => {
      const mark = this.isEstimate && currency === "$" ? "~" : "";
      return mark + currency + cost.toFixed(cost < 0.1 ? 4 : 2);
    });
    if (amounts.length > 0 && this.unpriced.size > 0) amounts.push("?");
    return amounts.join(" + ");
  }

  apply(logged: Event): void {
    const event = unwrapEvent(logged);
    const asker = logged.type === "child" ? logged.call : undefined;
    if (event.type === "request") this.#requests.set(asker, event);
    const usage = usageIn(event);
    const request = event.type === "aside" ? event : this.#requests.get(asker);
    if (usage) this.#add(usage, request ?? { model: "", host: "" });
  }

  #add(usage: Usage, request: PricedRequest): void {
    const { input = 0, output = 0, cached } = usage;
    if (input + output === 0 && usage.cost === undefined) return;
    this.input += input;
    this.output += output;
    if (cached !== undefined) this.cached = (this.cached ?? 0) + cached;
    this.priced = this.priced.then(async () => {
      const cost = await priceUsage(usage, request, this.prices);
      if (!cost) return void this.unpriced.add(request.model);
      this.costs.set(cost.currency, (this.costs.get(cost.currency) ?? 0) + cost.amount);
      this.isEstimate ||= cost.source === "catalogue";
    });
  }
}

function usageIn(event: Event): Usage | undefined {
  if (event.type === "reply" || event.type === "aside") return event.usage;
  if (event.type === "compaction") return event.usage ?? event.failure?.usage;
  if (event.type === "notice") return event.about === "notCompacted" ? event.failure?.usage : undefined;
  const hasFailed = event.type === "retry" || (event.type === "ended" && event.reason === "error");
  return hasFailed ? event.failure.usage : undefined;
}
