import { unwrapEvent } from "../../core/events.ts";
import { LimitReached } from "../../core/loop.ts";
import type { Agent } from "../../session/agent.ts";
import { attachTo } from "../../session/attached.ts";
import type { Project } from "../../session/project.ts";
import { Spending } from "../../session/spending.ts";

/** What one run of Reins has spent, in all its conversations and subagents. */
class Budget {
  maxCost?: number;
  maxMinutes?: number;
  /** When the first request was sent. The time limit counts from then. */
  #startedAt?: number;
  readonly #prices;
  readonly #spendings: Spending[] = [];

  constructor({ settings }: Project) {
    this.maxCost = settings.limits.maxCost;
    this.maxMinutes = settings.limits.maxMinutes;
    this.#prices = settings.config.prices;
  }

  /** Counts from now on what a conversation spends. Prices are looked up only while there is a limit. */
  follow({ conversationLog }: Agent): void {
    const spending = new Spending(this.#prices);
    let lastRequest: { model: string } | undefined;
    this.#spendings.push(spending);
    conversationLog.log.events.listen((logged) => {
      if (this.maxCost === undefined) return;
      spending.apply(logged);
      const event = unwrapEvent(logged);
      if (event.type === "request") lastRequest = event;
      if (event.type !== "reply" || event.bySkill || event.cut === "interrupted") return;
      // If the endpoint reports no usage, treat the cost as unknown rather than as zero.
      const { input, output, cost } = event.usage;
      if (!input && !output && cost === undefined) spending.unpriced.add(lastRequest?.model ?? "");
    });
  }

  /** Sets a new cost limit during a run, and counts spending from zero again. */
  resetCost(maxCost: number | undefined): void {
    this.maxCost = maxCost;
    for (const { costs, unpriced } of this.#spendings) {
      costs.clear();
      unpriced.clear();
    }
  }

  /** Sets a new time limit during a run. It counts from the next request. */
  resetTime(maxMinutes: number | undefined): void {
    this.maxMinutes = maxMinutes;
    this.#startedAt = undefined;
  }

  /** Throws if the cost limit or the time limit has been reached. Called before each request. */
  async throwIfSpent(): Promise<void> {
    this.#startedAt ??= Date.now();
    if (Date.now() - this.#startedAt >= (this.maxMinutes ?? Infinity) * 60_000) throw new LimitReached("minutes");
    if (this.maxCost === undefined) return;
    await Promise.all(this.#spendings.map(({ priced }) => priced));
    const costs = this.#spendings.flatMap(({ costs }) => [...costs]);
    const currencies = new Set(costs.map(([currency]) => currency));
    if (currencies.size > 1 || this.#spendings.some(({ unpriced }) => unpriced.size > 0))
      throw new LimitReached("noPrice");
    if (costs.reduce((sum, [, amount]) => sum + amount, 0) >= this.maxCost) throw new LimitReached("cost");
  }
}

export const budgetOf = attachTo((project: Project) => new Budget(project));
