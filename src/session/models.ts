import type { ContextWindow, PriceRatios } from "../core/context-window.ts";
import type { Notice } from "../core/events/notice.ts";
import type { FailureKind } from "../core/events/reply.ts";
import { ModelError } from "../core/model.ts";
import { priceUsage } from "../model/prices.ts";
import { RemoteModel } from "../model/remote-model.ts";
import { type Connection, withModel } from "../settings/connection.ts";
import { listEndpointNames, parseModelName } from "../settings/model-name.ts";
import type { Settings } from "../settings/settings.ts";
import { phraseOf, UserError } from "../util/phrase.ts";
import { explainFailure } from "../views/texts/failures.ts";
import type { Project } from "./project.ts";
import { lessonStoreIn } from "./storage/lesson-store.ts";

const UNAVAILABLE: FailureKind[] = ["busy", "server", "network", "stalled", "dropped", "planLimit", "balance", "model"];
const SUMMARY_RETRIES = 2;
const DEFAULT_THRESHOLD = 0.75;
const DEFAULT_WINDOW = 120_000;
export const EFFORTS = ["default", "none", "minimal", "low", "medium", "high", "xhigh", "max"];

/** The information about the model that a front end may use. */
export interface ModelInfo {
  name: string;
  host: string;
  connection: Connection;
  window: Pick<ContextWindow, "size" | "threshold">;
}

interface Choice {
  model: RemoteModel;
  summarizer?: RemoteModel;
}

/** The model that a conversation talks to, and the one that summarises for it. */
export class Models {
  readonly #first: Choice;
  #current: Choice;
  /** When the main model's usage limit resets, if its endpoint has said so. */
  #resetAt = 0;

  constructor(
    private readonly connection: Connection,
    private readonly project: Pick<Project, "settings" | "warn">,
  ) {
    this.#first = this.#connect(connection, project.settings.config.model?.fallback ?? []);
    this.#current = this.#first;
  }

  /** The model that gets the next request. It may be a fallback. */
  get main(): RemoteModel {
    return this.#current.model;
  }

  get info(): ModelInfo {
    return { name: this.main.name, host: this.main.host, connection: this.connection, window: this.window };
  }

  /**
   * Switches from a fallback back to the user's chosen model for a new turn, unless that model's usage limit has not
   * reset yet.
   */
  returnToFirst(): Notice | undefined {
    if (this.#current === this.#first || Date.now() < this.#resetAt) return undefined;
    const from = this.main.name;
    this.#current = this.#first;
    return { about: "modelSwitched", from, to: this.main.name };
  }

  #connect({ endpoint }: Connection, fallbacks: string[]): Choice {
    const { settings, warn } = this.project;
    const lessons = lessonStoreIn(settings.reinsHome, warn);
    const model = new RemoteModel(endpoint, lessons, settings.config.context?.max_tokens);
    let next: Choice | undefined;
    model.fallBack = ({ kind, resetAt = 0 }) => {
      if (!UNAVAILABLE.includes(kind)) return undefined;
      next ??= this.#connectFallback(fallbacks);
      if (model === this.#first.model) this.#resetAt = resetAt;
      this.#current = next ?? this.#current;
      return next?.model;
    };
    const { strategy, summary_model: summaryModel = endpoint.model } = settings.config.context?.compact ?? {};
    if (strategy === "truncate") return { model };
    // Another endpoint may not serve the summary model.
    const isElsewhere = endpoint.baseUrl !== this.connection.endpoint.baseUrl;
    if (summaryModel === endpoint.model || isElsewhere) return { model, summarizer: model };
    const maxRetries = Math.min(endpoint.maxRetries, SUMMARY_RETRIES);
    return { model, summarizer: new RemoteModel({ ...endpoint, model: summaryModel, maxRetries }, lessons) };
  }

  /** Connects to the first usable fallback in `names`, skipping the model that has already failed. */
  #connectFallback(names: string[]): Choice | undefined {
    const { baseUrl, model } = this.connection.endpoint;
    for (const [index, name] of names.entries()) {
      try {
        const connection = connectionFor(name, this.connection, this.project.settings);
        const isFirst = connection.endpoint.baseUrl === baseUrl && connection.endpoint.model === model;
        if (!isFirst) return this.#connect(connection, names.slice(index + 1));
      } catch (error) {
        this.project.warn(phraseOf(error));
      }
    }
    return undefined;
  }

  async #lookUpPriceRatios(): Promise<PriceRatios | undefined> {
    const { name: model, host } = this.main;
    const samples = [{ input: 1000 }, { input: 1000, cached: 1000 }, { output: 1000 }];
    const costs = samples.map((usage) => priceUsage(usage, { model, host }, this.project.settings.config.prices));
    const [input, cached, output] = await Promise.all(costs);
    if (!input?.amount || !cached || !output) return undefined;
    return { cached: cached.amount / input.amount, output: output.amount / input.amount };
  }

  get window(): ContextWindow {
    const { compact_threshold, keep_recent_messages = 8, compact } = this.project.settings.config.context ?? {};
    return {
      size: this.main.window ?? DEFAULT_WINDOW,
      threshold: compact_threshold ?? DEFAULT_THRESHOLD,
      // Compact early to save money only if the user has not set a compaction threshold.
      compactsByCost: compact_threshold === undefined,
      lookUpPrices: () => this.#lookUpPriceRatios(),
      keepRecent: keep_recent_messages,
      preserveCalls: compact?.preserve_tool_calls ?? true,
      summarizer: this.#current.summarizer,
    };
  }
}

export async function listModels({ endpoint, origins }: Connection, signal?: AbortSignal): Promise<string[]> {
  try {
    return await new RemoteModel(endpoint).list(signal);
  } catch (error) {
    throw error instanceof ModelError ? new UserError(explainFailure(error.failure, origins.apiKey)) : error;
  }
}

/** `name` is `ID@NAME` or `@NAME` for one of the user's endpoints, or an `ID` at the endpoint of `current`. */
export function connectionFor(name: string, current: Connection, settings: Settings): Connection {
  const { id, endpoint } = parseModelName(name.trim(), listEndpointNames(settings.config));
  const base = endpoint ? settings.named(endpoint) : current;
  return withModel(base, id || base.endpoint.model);
}
