import type OpenAI from "openai";
import type { Failure } from "../core/events/reply.ts";
import type { JsonObject } from "../util/text.ts";
import { type Endpoint, hintsFor, type Timeouts } from "./endpoint.ts";
import { classify, EndpointError } from "./errors.ts";
import { exchange } from "./http/exchange.ts";
import { proxyFor } from "./http/proxy.ts";
import type { ReplyDraft } from "./reply/draft.ts";
import type { Route } from "./routes.ts";

const LOOKUP_TIMEOUT_MS = 20_000;

/** Sends requests to an endpoint using one route, which is an API and a base URL. */
export class Client {
  #sdk?: Promise<OpenAI>;

  constructor(
    private readonly endpoint: Endpoint,
    readonly route: Route,
  ) {}

  /** Streams the response into `draft`. Returns whether the response had an end marker. */
  post(body: JsonObject, draft: ReplyDraft, timeouts: Timeouts, signal: AbortSignal): Promise<boolean> {
    const { api, wire } = this.route;
    draft.worksUnseen = api === "chat" && Boolean(hintsFor(this.endpoint).thinksUnseen);
    // Read the raw response, because the SDK's stream reader hides or rejects some data that gateways send.
    const send = async (stop: AbortSignal): Promise<Response> =>
      (await this.loadSdk()).post(wire.path, { body, signal: stop }).asResponse();
    return exchange({ ...timeouts, send, read: wire.reader(draft), answer: draft }, signal);
  }

  /** Sends a GET request. `path` is relative to the base URL, or is a full URL. */
  async get(path: string, query: JsonObject | undefined, signal: AbortSignal): Promise<JsonObject> {
    let answer: JsonObject = {};
    await exchange(
      {
        firstMs: LOOKUP_TIMEOUT_MS,
        idleMs: LOOKUP_TIMEOUT_MS,
        send: async (stop) => (await this.loadSdk()).get(path, { query, signal: stop }).asResponse(),
        read(payload) {
          answer = payload;
        },
        answer: { progress: 0, settled: false },
      },
      signal,
    );
    return answer;
  }

  /** The entries of the model list. */
  async listModels(signal: AbortSignal): Promise<JsonObject[]> {
    const { data } = await this.get("/models", this.route.wire.listQuery, signal);
    // Null is how some servers write an empty list.
    if (data === null) return [];
    if (!Array.isArray(data)) throw new EndpointError("", { status: 200, kind: "path" });
    return data.filter((entry) => entry?.id);
  }

  describe({ body, details }: EndpointError, path = this.route.wire.path): Failure {
    const { apiKey = "", model } = this.endpoint;
    const url = new URL(this.route.baseUrl);
    const proxy = proxyFor(url);
    const failure = classify(
      new EndpointError(apiKey.length >= 8 ? body.replaceAll(apiKey, "…") : body, details),
      model,
    );
    const refusedByProxy = proxy && failure.kind === "network" && PROXY_REFUSAL.test(failure.message);
    return {
      ...failure,
      kind: refusedByProxy ? "proxy" : failure.kind,
      url: url.origin + url.pathname.replace(/\/$/, "") + path,
      proxy: proxy?.host,
    };
  }

  /** Loads the SDK only when a request needs it, so that the first screen does not wait for it. */
  loadSdk(): Promise<OpenAI> {
    const { baseUrl, wire } = this.route;
    this.#sdk ??= import("./http/transport.ts").then(({ createSdk }) => createSdk(this.endpoint, baseUrl, wire));
    return this.#sdk;
  }
}

/**
 * Matches errors caused by the proxy itself. A refused connection counts, because Reins connects only to the proxy. A
 * 5xx from the proxy does not, because it describes the endpoint.
 */
const PROXY_REFUSAL = /^Proxy answered [34]|ECONNREFUSED|Socks5 Authentication|no accepted authentication|NotAllowed/i;
