import { join } from "node:path";
import type { ContextWindow } from "../core/compaction.ts";
import { ModelError } from "../core/model.ts";
import { attempt, readState, writeState } from "../host/files.ts";
import { explainFailure } from "../i18n/failures.ts";
import { UserError } from "../i18n/phrase.ts";
import type { LessonStore, Quirks } from "../model/lessons.ts";
import { RemoteModel } from "../model/remote-model.ts";
import type { Connection } from "../settings/connection.ts";
import type { Settings } from "../settings/settings.ts";

type Lessons = { lessons: Record<string, { at: number; quirks: Quirks }> };

/** Endpoints get upgraded, so what one refused is tried again after a while. */
const REMEMBERED_MS = 7 * 86_400_000;
const SUMMARY_RETRIES = 2;
const USUAL_WINDOW = 120_000;

export function lessonStoreIn(reinsHome: string): LessonStore {
  const path = join(reinsHome, "endpoints.json");
  const fresh = (): Lessons["lessons"] =>
    attempt(() =>
      Object.fromEntries(
        Object.entries(readState<Lessons>(path).lessons ?? {}).filter(([, { at }]) => Date.now() - at < REMEMBERED_MS),
      ),
    ) ?? {};
  return {
    recall: (key) => fresh()[key]?.quirks ?? {},
    keep: (key, quirks) =>
      attempt(() => writeState<Lessons>(path, { lessons: { ...fresh(), [key]: { at: Date.now(), quirks } } })),
  };
}

/** The model that a conversation talks to, and the one that summarises for it. */
export class Models {
  readonly main: RemoteModel;
  readonly #summarizer?: RemoteModel;

  constructor(
    readonly connection: Connection,
    private readonly settings: Pick<Settings, "config" | "reinsHome">,
  ) {
    const { endpoint } = connection;
    const memory = lessonStoreIn(settings.reinsHome);
    const { strategy, summary_model: model = endpoint.model } = settings.config.context?.compact ?? {};
    this.main = new RemoteModel(endpoint, memory, settings.config.context?.max_tokens);
    if (strategy === "truncate") return;
    const maxRetries = Math.min(endpoint.maxRetries, SUMMARY_RETRIES);
    this.#summarizer =
      model === endpoint.model ? this.main : new RemoteModel({ ...endpoint, model, maxRetries }, memory);
  }

  get window(): ContextWindow {
    const { compact_threshold = 0.75, keep_recent_messages = 8, compact } = this.settings.config.context ?? {};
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
