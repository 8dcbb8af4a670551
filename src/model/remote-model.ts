import { hash } from "node:crypto";
import type OpenAI from "openai";
import type { Failure, FailureKind, Reply } from "../core/events.ts";
import { tokensIn } from "../core/history.ts";
import type { Delta } from "../core/log.ts";
import { type Model, ModelError, type Prompt } from "../core/model.ts";
import { chatWire } from "./wires/chat.ts";
import { conclude } from "./reply/conclude.ts";
import { ReplyDraft } from "./reply/draft.ts";
import { type Endpoint, siblingUrl } from "./endpoint.ts";
import { classify, patienceFor, EndpointError, windowIn } from "./errors.ts";
import { exchange } from "./http/exchange.ts";
import { proxyFor } from "./http/proxy.ts";
import { describeLesson, lessonsFrom, type LessonStore, type Quirks } from "./lessons.ts";
import { responsesWire } from "./wires/responses.ts";
import { type Wire, writeBody } from "./wires/wire.ts";

const LISTING_TIMEOUT_MS = 20_000;
const SMALLEST_GUESSED_WINDOW = 4000;
/** After these, nothing suggests that the lessons on trial were right. */
const DISPROOFS: FailureKind[] = ["path", "forbidden", "refused"];

/** A model behind an OpenAI-compatible endpoint, which learns the endpoint's ways from its refusals. */
export class RemoteModel implements Model {
  readonly name: string;
  readonly host: string;
  /** Lessons are stored only once a request has succeeded with them. */
  #proven: Quirks;
  #quirks: Quirks;
  /** A window that was guessed, or that is only a rate limit. It is not stored. */
  #guessedWindow?: number;
  /** The refusal at the URL as given, while its sibling is being tried. */
  #wrongPath?: Failure;
  readonly #origin: string;
  readonly #lessonKey: string;
  readonly #clients = new Map<string, OpenAI>();

  constructor(
    readonly endpoint: Endpoint,
    private readonly memory?: LessonStore,
  ) {
    const url = new URL(endpoint.baseUrl);
    this.name = endpoint.model;
    this.host = url.host;
    this.#origin = `${endpoint.model} ${url.origin}${url.pathname}`;
    // A value that was refused says nothing about the one that the user sets next.
    const set = JSON.stringify([
      endpoint.temperature,
      endpoint.reasoningEffort,
      endpoint.maxOutputTokens,
      endpoint.body,
    ]);
    this.#lessonKey = `${this.#origin} ${hash("sha1", set).slice(0, 8)}`;
    this.#quirks = this.#proven = memory?.recall(this.#lessonKey) ?? {};
  }

  get window(): number | undefined {
    return this.#guessedWindow ?? this.#quirks.window;
  }

  get baseUrl(): string {
    const { baseUrl } = this.#quirks;
    return baseUrl ? baseUrl + new URL(this.endpoint.baseUrl).search : this.endpoint.baseUrl;
  }

  async complete(prompt: Prompt, signal: AbortSignal, onDelta: (delta: Delta) => void): Promise<Reply> {
    const { endpoint } = this;
    const write = (quirks: Quirks) => writeBody(this.#wire(quirks), prompt, endpoint, this.#origin, quirks);
    const [wire, body] = [this.#wire(this.#quirks), write(this.#quirks)];
    const draft = new ReplyDraft(
      prompt.tools.map(({ name }) => name),
      onDelta,
    );
    try {
      const ended = await exchange(
        {
          idleMs: endpoint.idleTimeoutMs,
          send: async (stop) => wire.send(await this.#client(), body, stop),
          read: (payload) => wire.read(payload, draft),
          answer: draft,
        },
        signal,
      );
      const reply = conclude(draft, ended || Boolean(endpoint.acceptUnfinished), prompt.tools);
      this.#keepLessons();
      return { ...reply, origin: this.#origin };
    } catch (error) {
      if (!(error instanceof EndpointError)) throw error;
      const failure = this.#describe(error, wire.path);
      if (failure.kind === "overflow") this.#learnWindow(failure, prompt);
      // Sending the same request again would teach nothing.
      const lesson = lessonsFrom(failure, body, this.#quirks).find(
        (each) => JSON.stringify(write({ ...this.#quirks, ...each })) !== JSON.stringify(body),
      );
      throw lesson ? this.#adjust(failure, lesson) : this.#respondTo(failure, error);
    }
  }

  /** The ids of the endpoint's models. */
  async list(signal: AbortSignal = new AbortController().signal): Promise<string[]> {
    let ids: string[] | undefined;
    try {
      await exchange(
        {
          idleMs: LISTING_TIMEOUT_MS,
          send: async (stop) => (await this.#client()).models.list({ signal: stop }).asResponse(),
          read({ data }) {
            if (Array.isArray(data)) ids = data.flatMap((model) => (model?.id ? String(model.id) : [])).sort();
          },
          answer: { progress: 0, settled: false },
        },
        signal,
      );
      if (!ids) throw new EndpointError("", { status: 200, kind: "path" });
      this.#wrongPath = undefined;
      return ids;
    } catch (error) {
      if (!(error instanceof EndpointError)) throw error;
      const refused = this.#respondTo(this.#describe(error, "/models"), error);
      if (refused.remedy.change) return this.list(signal);
      throw refused;
    }
  }

  #wire(quirks: Quirks): Wire {
    return (this.endpoint.api ?? quirks.api) === "responses" ? responsesWire : chatWire;
  }

  /** The SDK is loaded at the first request, so that the first screen does not wait for it. */
  async #client(): Promise<OpenAI> {
    const { createClient } = await import("./http/transport.ts");
    const client = this.#clients.get(this.baseUrl) ?? createClient(this.endpoint, this.baseUrl);
    this.#clients.set(this.baseUrl, client);
    return client;
  }

  #describe({ body, details }: EndpointError, path: string): Failure {
    const { apiKey = "" } = this.endpoint;
    const url = new URL(this.baseUrl);
    return {
      ...classify(new EndpointError(apiKey.length >= 8 ? body.replaceAll(apiKey, "…") : body, details)),
      url: url.origin + url.pathname.replace(/\/$/, "") + path,
      proxy: proxyFor(url)?.host,
    };
  }

  #respondTo(failure: Failure, refusal: EndpointError): ModelError {
    const first = this.#wrongPath;
    if (failure.kind === "path" && !first) {
      this.#wrongPath = failure;
      return this.#adjust(failure, { baseUrl: siblingUrl(this.baseUrl) });
    }
    if (DISPROOFS.includes(failure.kind) || (first && failure.kind === "server")) {
      this.#quirks = this.#proven;
      this.#wrongPath = undefined;
    }
    if (failure.kind === "path" && first) return new ModelError(first);
    return new ModelError(failure, patienceFor(failure, refusal, this.endpoint.maxRetries));
  }

  #adjust(failure: Failure, lesson: Quirks): ModelError {
    this.#quirks = { ...this.#quirks, ...lesson };
    return new ModelError(failure, { change: describeLesson(lesson) });
  }

  #keepLessons(): void {
    const { outputRoom: _passing, ...lasting } = this.#quirks;
    if (this.#quirks !== this.#proven) this.memory?.keep(this.#lessonKey, lasting);
    this.#proven = this.#quirks;
    this.#wrongPath = undefined;
  }

  #learnWindow({ raw = "" }: Failure, { messages }: Prompt): void {
    const window = windowIn(raw);
    const sent = messages.reduce((sum, message) => sum + tokensIn(message), 0);
    const lasting = window !== undefined && !/Request too large/i.test(raw);
    this.#guessedWindow = lasting ? undefined : (window ?? Math.max(SMALLEST_GUESSED_WINDOW, sent));
    if (lasting) this.#quirks = { ...this.#quirks, window };
  }
}
