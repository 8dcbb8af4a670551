import type { Readable } from "node:stream";
import type OpenAI from "openai";
import type { Failure, JsonObject, Reply } from "../core/events.ts";
import { tokensIn } from "../core/history.ts";
import type { Delta } from "../core/log.ts";
import { leaksCall } from "../core/missteps.ts";
import { type Model, ModelError, type Prompt } from "../core/model.ts";
import { messageOf } from "../core/text.ts";
import { chatWire } from "./chat.ts";
import { ReplyDraft } from "./draft.ts";
import { type Endpoint, siblingUrl } from "./endpoint.ts";
import { classify, patienceFor, Refusal, windowIn } from "./errors.ts";
import { readPayloads } from "./framing.ts";
import { describeLesson, learn, type Memory, type Quirks } from "./quirks.ts";
import { responsesWire } from "./responses.ts";
import { tidy } from "./tidy.ts";
import { createClient, proxyFor } from "./transport.ts";
import type { Wire } from "./wire.ts";

const LISTING_TIMEOUT_MS = 20_000;
const SMALLEST_GUESSED_WINDOW = 4000;

/** A model behind an OpenAI-compatible endpoint, which learns the endpoint's ways from its refusals. */
export class RemoteModel implements Model {
  readonly name: string;
  readonly host: string;
  /** Lessons are stored only once a request has succeeded with them. */
  #proven: Quirks;
  #quirks: Quirks;
  /** A window that was guessed from a refusal without a figure. It is not stored. */
  #guessedWindow?: number;
  /** The refusal at the URL as given, while its sibling is being tried. */
  #wrongPath?: Failure;
  readonly #origin: string;
  readonly #clients = new Map<string, OpenAI>();

  constructor(
    readonly endpoint: Endpoint,
    private readonly memory?: Memory,
  ) {
    const url = new URL(endpoint.baseUrl);
    this.name = endpoint.model;
    this.host = url.host;
    this.#origin = `${endpoint.model} ${url.origin}${url.pathname}`;
    this.#quirks = this.#proven = memory?.recall(this.#origin) ?? {};
  }

  get window(): number | undefined {
    return this.#guessedWindow ?? this.#quirks.window;
  }

  get baseUrl(): string {
    return this.#quirks.baseUrl ?? this.endpoint.baseUrl;
  }

  async complete(prompt: Prompt, signal: AbortSignal, onDelta: (delta: Delta) => void): Promise<Reply> {
    const wire = (this.endpoint.api ?? this.#quirks.api) === "responses" ? responsesWire : chatWire;
    const body = this.#write(wire, prompt);
    const draft = new ReplyDraft(
      prompt.tools.map(({ name }) => name),
      onDelta,
    );
    try {
      const ended = await this.#exchange(
        signal,
        this.endpoint.idleTimeoutMs,
        (client, stop) => wire.send(client, body, stop),
        (payload) => wire.read(payload, draft),
      );
      const reply = this.#conclude(draft, ended, prompt);
      this.#wrongPath = undefined;
      if (this.#quirks !== this.#proven) this.memory?.keep(this.#origin, this.#quirks);
      this.#proven = this.#quirks;
      return reply;
    } catch (error) {
      throw error instanceof Refusal ? this.#respondTo(error, wire.path, body, prompt) : error;
    }
  }

  /** The ids of the endpoint's models. */
  async list(signal = new AbortController().signal): Promise<string[]> {
    let ids: string[] | undefined;
    try {
      await this.#exchange(
        signal,
        LISTING_TIMEOUT_MS,
        (client, stop) => client.models.list({ signal: stop }).asResponse(),
        ({ data }) => {
          if (Array.isArray(data)) ids = data.map((model) => String(model?.id)).sort();
        },
      );
      if (!ids) throw new Refusal("", { status: 200, kind: "path" });
      this.#wrongPath = undefined;
      return ids;
    } catch (error) {
      const failure = error instanceof Refusal ? this.#respondTo(error, "/models", {}) : error;
      if (failure instanceof ModelError && failure.remedy.change && this.#wrongPath) return this.list(signal);
      throw failure;
    }
  }

  #write(wire: Wire, prompt: Prompt): JsonObject {
    const quirks = this.#quirks;
    const { maxOutputTokens: asked } = this.endpoint;
    const endpoint = { ...this.endpoint, maxOutputTokens: asked && Math.min(asked, quirks.outputLimit ?? asked) };
    const messages = tidy(prompt.messages, this.#origin, quirks);
    const body = { ...wire.write({ ...prompt, messages }, endpoint, quirks), ...endpoint.body };
    for (const field of quirks.omit ?? []) delete body[field];
    return body;
  }

  /** Keep-alive comments do not count as life: only payloads put off the idle timer. */
  async #exchange(
    signal: AbortSignal,
    idleMs: number,
    send: (client: OpenAI, signal: AbortSignal) => Promise<Response>,
    onPayload: (payload: JsonObject) => void,
  ): Promise<boolean> {
    signal.throwIfAborted();
    const client = this.#clients.get(this.baseUrl) ?? createClient(this.endpoint, this.baseUrl);
    this.#clients.set(this.baseUrl, client);
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const idle = setTimeout(abort, idleMs);
    signal.addEventListener("abort", abort);
    try {
      const response = await send(client, stop.signal);
      return await readPayloads(response.body as unknown as Readable, (payload) => {
        idle.refresh();
        onPayload(payload);
      });
    } catch (error) {
      signal.throwIfAborted();
      const stalled = stop.signal.aborted;
      abort();
      if (stalled) throw new Refusal(`${idleMs / 1000} s`, { kind: "stalled" });
      if (error instanceof Refusal) throw error;
      const cause = messageOf((error as Error).cause ?? error);
      throw new Refusal(cause.replace(/^request to \S+ failed, reason: /, ""), { kind: "network" });
    } finally {
      clearTimeout(idle);
      signal.removeEventListener("abort", abort);
    }
  }

  #conclude(draft: ReplyDraft, ended: boolean, { tools }: Prompt): Reply {
    draft.close();
    const { text, reasoning, usage, echo, finish } = draft;
    const calls = draft.calls.finish(finish === "length");
    const reply: Reply = { text, calls, usage, origin: this.#origin };
    if (reasoning) reply.reasoning = reasoning;
    if (Object.keys(echo).length > 0) reply.echo = echo;
    if (finish === "length") reply.cut = "length";

    const empty = !text.trim() && calls.length === 0 && !leaksCall(reply, tools);
    // Some endpoints report a full window only as "length" with nothing written.
    const overflowed = finish === "model_context_window_exceeded" || (finish === "length" && empty && !reasoning);
    const filtered = finish === "content_filter" || finish === "sensitive";
    const unfinished = !finish && (!(ended || this.endpoint.acceptUnfinished) || calls.some(({ flaw }) => flaw));
    const kind = overflowed
      ? "overflow"
      : filtered
        ? "moderation"
        : empty
          ? "empty"
          : unfinished || finish === "error"
            ? "dropped"
            : undefined;
    if (kind) throw new Refusal(finish ? `finish_reason: ${finish}` : "", { kind });
    return reply;
  }

  #respondTo(refusal: Refusal, path: string, body: JsonObject, prompt?: Prompt): ModelError {
    const { apiKey, maxRetries } = this.endpoint;
    const url = new URL(this.baseUrl);
    const safe = new Refusal(
      apiKey && apiKey.length >= 8 ? refusal.body.replaceAll(apiKey, "…") : refusal.body,
      refusal.details,
    );
    const failure: Failure = {
      ...classify(safe),
      url: url.origin + url.pathname.replace(/\/$/, "") + path,
      proxy: proxyFor(url)?.host,
    };
    const lesson = learn(failure, body, this.#quirks, this.endpoint);
    if (lesson) return this.#adjust(failure, lesson);
    if (failure.kind === "path") {
      const first = this.#wrongPath;
      this.#wrongPath = first ? undefined : failure;
      if (!first) return this.#adjust(failure, { baseUrl: siblingUrl(this.baseUrl) });
      this.#quirks = this.#proven;
      return new ModelError(first);
    }
    if (failure.kind === "overflow" && prompt) this.#learnWindow(failure, prompt);
    return new ModelError(failure, patienceFor(failure, refusal, maxRetries));
  }

  #adjust(failure: Failure, lesson: Quirks): ModelError {
    this.#quirks = { ...this.#quirks, ...lesson };
    return new ModelError(failure, { change: describeLesson(lesson) });
  }

  #learnWindow({ raw = "" }: Failure, { messages }: Prompt): void {
    const window = windowIn(raw);
    const sent = messages.reduce((sum, message) => sum + tokensIn(message), 0);
    if (window) this.#quirks = { ...this.#quirks, window };
    else this.#guessedWindow = Math.max(SMALLEST_GUESSED_WINDOW, sent);
  }
}
