import { setTimeout as sleep } from "node:timers/promises";
import type { Failure, FailureKind, Reply } from "../core/events/reply.ts";
import { type Listener, type Message, type Model, ModelError, type Prompt } from "../core/model.ts";
import { untilAborted } from "../core/tool.ts";
import type { JsonObject } from "../util/text.ts";
import { Client } from "./client.ts";
import { ContextLimit } from "./context-limit.ts";
import { type Endpoint, timeoutsFor } from "./endpoint.ts";
import { EndpointError, suspectedWindow } from "./errors.ts";
import { Exclusions } from "./exclusions.ts";
import { lookUpFacts, type ModelFacts } from "./facts.ts";
import { Learner } from "./learner.ts";
import {
  describeLesson,
  inferLessons,
  inferOmissions,
  isLasting,
  type LessonStore,
  type Quirks,
  raiseOutputLimit,
} from "./lessons.ts";
import { seemsToIgnoreTools, tokensInPrompt, windowIfTruncated } from "./lost-input.ts";
import { conclude } from "./reply/conclude.ts";
import { ReplyDraft } from "./reply/draft.ts";
import { withRetries } from "./retries.ts";
import { otherRoutes, type Route, routeFor } from "./routes.ts";
import { isSmallModel, SMALL_MODEL_TEMPERATURE } from "./size.ts";
import { writeBody } from "./wires/wire.ts";

/** After these failures, untested adjustments to the request are discarded, because nothing suggests that they help. */
const DISPROOFS: FailureKind[] = ["path", "forbidden", "refused"];
/** How long the first reply waits for the model's details to be looked up. Later replies do not wait. */
const WAIT_FOR_FACTS_MS = 300;

/** A model behind an endpoint. It adapts its requests by learning from the endpoint's refusals. */
export class RemoteModel implements Model {
  readonly name: string;
  readonly host: string;
  facts: ModelFacts = {};
  /** Whether the model counts as small. This is valid only after `lookUpSize` has finished. */
  isSmall = false;
  fallBack?: Model["fallBack"];
  readonly #origin: string;
  readonly #learner: Learner;
  readonly #limit: ContextLimit;
  readonly #exclusions = new Exclusions();
  readonly #clients = new Map<string, Client>();
  /**
   * Set while searching for a working route: the failure at the configured URL, and the routes that remain to be tried.
   */
  #search?: { failure: Failure; routes: Quirks[] };
  /**
   * The newest message when the request format last changed. Usage from before then cannot be compared with later
   * usage.
   */
  #adjustedAt?: Message;
  #lastFailure?: Failure;
  #lookup?: Promise<void>;
  #sizeLookup?: Promise<boolean>;
  readonly #warned = new Set<string>();

  /** `window` is the user's own setting, if there is one. */
  constructor(
    readonly endpoint: Endpoint,
    store?: LessonStore,
    window?: number,
  ) {
    const url = new URL(endpoint.baseUrl);
    this.name = endpoint.model;
    this.host = url.host;
    this.#origin = `${endpoint.model} ${url.origin}${url.pathname}`;
    this.#learner = new Learner(this.#origin, endpoint, store);
    this.#limit = new ContextLimit(window);
  }

  get window(): number | undefined {
    return this.#limit.size(this.#learner.quirks);
  }

  get route(): Route {
    return routeFor(this.endpoint, this.#learner.quirks);
  }

  /** Loads the SDK ahead of the first request. An error is ignored here, because the request will report it. */
  warmUp(): void {
    this.#client()
      .loadSdk()
      .catch(() => {});
  }

  async complete(prompt: Prompt, signal: AbortSignal, listener: Listener): Promise<Reply> {
    const client = this.#client();
    const body = this.#write(prompt, this.#learner.quirks);
    const isFirst = !this.#lookup;
    const toolNames = prompt.tools.map(({ name }) => name);
    const draft = new ReplyDraft(toolNames, (delta) => {
      // Ask for the model's details, such as its context window, only once the reply has begun. Asking earlier would
      // delay the request, and a local server knows the window only after it has loaded the model.
      void this.lookUpFacts();
      listener.onDelta(delta);
    });
    let reply: Reply;
    try {
      const ended = await client.post(body, draft, timeoutsFor(this.endpoint, tokensInPrompt(prompt)), signal);
      reply = conclude(draft, ended || Boolean(this.endpoint.acceptUnfinished), prompt.tools);
    } catch (error) {
      if (!(error instanceof EndpointError)) throw error;
      const failure = client.describe(error);
      // Report the usage of the failed attempt, because its output is billed too.
      if (draft.usage.output && failure.kind !== "overflow") failure.usage = draft.usage;
      if (failure.kind === "thoughtTooLong") await untilAborted(this.lookUpFacts(), signal);
      throw this.#diagnose(failure, error, prompt, body);
    }
    if (isFirst) await Promise.race([this.#lookup, sleep(WAIT_FOR_FACTS_MS, undefined, { ref: false })]);
    this.#confirm(prompt, listener);
    this.#checkInput(prompt, reply, listener);
    // A small model is asked for one call at a time, but not every server enforces that.
    const calls = this.isSmall ? reply.calls.slice(0, 1) : reply.calls;
    return { ...reply, calls, origin: this.#origin };
  }

  /** The ids of the endpoint's models. */
  async list(signal: AbortSignal = new AbortController().signal): Promise<string[]> {
    const client = this.#client();
    try {
      const entries = await client.listModels(signal);
      this.#search = undefined;
      return entries.map(({ id }) => String(id)).sort();
    } catch (error) {
      if (!(error instanceof EndpointError)) throw error;
      const refused = this.#respondTo(client.describe(error, "/models"), error);
      if (refused.remedy.change) return this.list(signal);
      throw refused;
    }
  }

  /** Fetches the model's details, such as its context window, from the endpoint. This is done only once. */
  lookUpFacts(): Promise<void> {
    this.#lookup ??= lookUpFacts(this.#client(), this.name, new AbortController().signal).then((facts) => {
      this.facts = facts;
      this.#limit.stated = facts.window;
    });
    return this.#lookup;
  }

  async lookUpSize(): Promise<void> {
    this.#sizeLookup ??= isSmallModel(this.endpoint, this.#client());
    this.isSmall = await this.#sizeLookup;
  }

  /** Forgets all learned request adjustments, and returns those that had been stored. */
  forgetLessons(): Quirks {
    return this.#learner.forget();
  }

  #client(): Client {
    const { route } = this;
    const key = `${route.api} ${route.baseUrl}`;
    const client = this.#clients.get(key) ?? new Client(this.endpoint, route);
    this.#clients.set(key, client);
    return client;
  }

  #write(prompt: Prompt, quirks: Quirks): JsonObject {
    const { wire } = routeFor(this.endpoint, quirks);
    // If the API requires an output limit, the model's own limit is a better default than Reins's guess.
    const raisedLimit = quirks.raisedLimit ?? (wire.defaultLimit ? this.facts.outputLimit : undefined);
    const temperature = this.endpoint.temperature ?? (this.isSmall ? SMALL_MODEL_TEMPERATURE : undefined);
    const endpoint = { ...this.endpoint, temperature, small: this.isSmall };
    return writeBody(wire, this.#exclusions.apply(prompt), endpoint, this.#origin, { ...quirks, raisedLimit });
  }

  /** Tries the possible causes of a refusal, from the most specific to the most general. */
  #diagnose(failure: Failure, error: EndpointError, prompt: Prompt, body: JsonObject): ModelError {
    const persists = failure.status === this.#lastFailure?.status;
    this.#lastFailure = failure;
    const sent = tokensInPrompt(prompt);
    const adjusted = (change: string): ModelError => {
      this.#adjustedAt = prompt.messages.at(-1);
      return new ModelError(failure, { change });
    };
    const tryOneOf = (lessons: Quirks[], refused?: JsonObject): ModelError | undefined => {
      // Rebuild the request for comparison instead of using `body`, which may lack an image that has since been
      // restored.
      const before = JSON.stringify(refused ?? this.#write(prompt, quirks));
      // Choose the first adjustment that actually changes the request, because resending the same request would not
      // help.
      const lesson = lessons.find((each) => JSON.stringify(this.#write(prompt, { ...quirks, ...each })) !== before);
      if (!lesson) return undefined;
      this.#learner.try(lesson, isLasting(lesson, failure));
      return adjusted(describeLesson(lesson));
    };
    const { quirks } = this.#learner;
    if (failure.kind === "thoughtTooLong")
      return tryOneOf(raiseOutputLimit(failure, quirks, this.facts.outputLimit), body) ?? new ModelError(failure);
    const taught = tryOneOf(inferLessons(failure, body, quirks));
    const suspected = taught ? undefined : suspectedWindow(failure, sent);
    // Try leaving out images. Status 413 is about size in bytes, and images are larger than any text.
    const excluded = !taught && !suspected && this.#exclusions.tryWithout(prompt, failure, persists);
    if (excluded) return adjusted(excluded);
    if (failure.kind === "overflow" || suspected) this.#limit.learn(failure, sent, suspected);
    if (suspected) return new ModelError({ ...failure, kind: "overflow" });
    this.#exclusions.giveUp();
    return taught ?? tryOneOf(inferOmissions(failure, body, quirks)) ?? this.#respondTo(failure, error);
  }

  /** Handles a failure that changing the request body cannot fix. */
  #respondTo(failure: Failure, error: EndpointError): ModelError {
    if (failure.kind === "path") this.#search ??= { failure, routes: otherRoutes(this.endpoint, this.#learner.quirks) };
    const search = this.#search;
    const route = failure.kind === "path" && search?.routes.shift();
    if (route) {
      this.#learner.try(route);
      return new ModelError(failure, { change: describeLesson(route) });
    }
    if (DISPROOFS.includes(failure.kind) || (search && failure.kind === "server")) {
      this.#learner.giveUp();
      this.#search = undefined;
    }
    if (failure.kind === "path" && search) return new ModelError(search.failure);
    return withRetries(failure, error, this.endpoint.maxRetries);
  }

  #confirm(prompt: Prompt, listener: Listener): void {
    const lesson = this.#limit.takeLesson();
    if (lesson) this.#learner.try(lesson);
    this.#learner.confirm();
    this.#search = undefined;
    this.#lastFailure = undefined;
    const notice = this.#exclusions.confirm(prompt);
    if (notice) listener.onNotice(notice);
  }

  /**
   * Warns if the endpoint seems to have dropped the tools or part of the conversation. In the second case it also
   * throws, unless the user has set the window size.
   */
  #checkInput(prompt: Prompt, reply: Reply, { onNotice }: Listener): void {
    const isFirstWarning = (about: string): boolean => {
      if (this.#warned.has(about)) return false;
      this.#warned.add(about);
      return true;
    };
    const ignoresTools = prompt.tools.length > 0 && (this.facts.ignoresTools || seemsToIgnoreTools(prompt, reply));
    if (ignoresTools && reply.calls.length === 0 && isFirstWarning("tools")) onNotice({ about: "toolsIgnored" });

    const sinceAdjusted = prompt.messages.indexOf(this.#adjustedAt as Message) + 1;
    const measuredFrom = Math.max(prompt.measuredFrom ?? Infinity, sinceAdjusted);
    const window = windowIfTruncated({ ...prompt, measuredFrom }, reply, this.#origin, this.#limit.stated);
    if (!window) return;
    // If a gateway's token counts are misleading, the user can turn this compaction off by setting the window size.
    const compacting = !this.#limit.chosen;
    if (isFirstWarning("window")) onNotice({ about: "truncated", window, compacting });
    if (!compacting) return;
    this.#limit.found = window;
    throw new ModelError({ kind: "truncated", message: "" });
  }
}
