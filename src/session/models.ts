import type { ContextWindow } from "../core/compaction.ts";
import { ModelError } from "../core/model.ts";
import { RemoteModel } from "../model/remote-model.ts";
import type { Connection } from "../settings/connection.ts";
import { UserError } from "../util/phrase.ts";
import { explainFailure } from "../views/texts/failures.ts";
import type {} from "./checkout.ts";
import type { Project } from "./project.ts";
import { lessonStoreIn } from "./storage/lesson-store.ts";

const SUMMARY_RETRIES = 2;
const USUAL_WINDOW = 120_000;
export const EFFORTS = ["default", "none", "minimal", "low", "medium", "high", "xhigh", "max"];

/** What a front end may know of the model. */
export interface ModelInfo {
  name: string;
  host: string;
  connection: Connection;
  window: Pick<ContextWindow, "size" | "threshold">;
}

/** The model that a conversation talks to, and the one that summarises for it. */
export class Models {
  readonly main: RemoteModel;
  readonly #summarizer?: RemoteModel;

  constructor(
    private readonly connection: Connection,
    private readonly project: Pick<Project, "settings" | "warn">,
  ) {
    const { settings, warn } = project;
    const { endpoint } = connection;
    const lessons = lessonStoreIn(settings.reinsHome, warn);
    const { strategy, summary_model: model = endpoint.model } = settings.config.context?.compact ?? {};
    this.main = new RemoteModel(endpoint, lessons, settings.config.context?.max_tokens);
    if (strategy === "truncate") return;
    const maxRetries = Math.min(endpoint.maxRetries, SUMMARY_RETRIES);
    this.#summarizer =
      model === endpoint.model ? this.main : new RemoteModel({ ...endpoint, model, maxRetries }, lessons);
  }

  get info(): ModelInfo {
    return { name: this.main.name, host: this.main.host, connection: this.connection, window: this.window };
  }

  get window(): ContextWindow {
    const { compact_threshold = 0.75, keep_recent_messages = 8, compact } = this.project.settings.config.context ?? {};
    return {
      size: this.main.window ?? USUAL_WINDOW,
      threshold: compact_threshold,
      keepRecent: keep_recent_messages,
      preserveCalls: compact?.preserve_tool_calls ?? true,
      summarizer: this.#summarizer,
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
