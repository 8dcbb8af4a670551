import { isDeepStrictEqual } from "node:util";
import {
  type CallToolResult,
  Client,
  InsufficientScopeError,
  type Tool as McpTool,
  type Progress,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  specTypeSchemas,
  type Transport,
} from "@modelcontextprotocol/client";
import manifest from "../../../package.json" with { type: "json" };
import type { JsonObject } from "../../util/text.ts";
import { isObject } from "../../util/text.ts";
import type { ServerConfig } from "./config.ts";
import type { McpContext } from "./entries.ts";
import type { OAuth } from "./oauth.ts";
import { ServerProcess } from "./process.ts";
import { texts } from "./texts.ts";

const MAX_PAGES = 200;
const MIN_REQUEST_TIMEOUT_S = 120;
const NO_TIMEOUT_MS = 2 ** 31 - 1;
const LISTS = {
  tools: "tools/list",
  prompts: "prompts/list",
  resources: "resources/list",
  resourceTemplates: "resources/templates/list",
};

interface Listener {
  changed(): void;
  lost(error: unknown): void;
}

/** One session with a server, in whichever transport and revision of the protocol it speaks. */
export class Connection {
  /** The MCP client. It is assigned at the start of `open`. */
  client!: Client;
  #process?: ServerProcess;
  #closed = false;
  #subscribed = false;

  constructor(
    private readonly name: string,
    private readonly config: ServerConfig,
    private readonly context: McpContext,
    private readonly listener: Listener,
    private readonly oauth?: OAuth,
  ) {}

  /**
   * The timeout in milliseconds for startup and for requests other than tool calls. The SDK's 60 s is too short for a
   * first `npx` run.
   */
  get timeout(): number {
    return Math.max(MIN_REQUEST_TIMEOUT_S, this.config.timeout_s ?? 0) * 1000;
  }

  get lastWords(): string {
    return this.#process?.lastWords ?? "";
  }

  async open(): Promise<void> {
    await (this.config.url ? this.#openRemote(new URL(this.config.url)) : this.#openLocal());
    this.client.onclose = () => this.listener.lost(new Error("connection closed"));
    if (this.config.url) this.#watch();
    await this.#subscribe();
  }

  /** Settles once the server's process, if there is one, has ended. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled([this.client?.close(), this.#process?.stop()]);
  }

  /** Reads every page without strict validation, so that one malformed item does not lose the others. */
  async list<Item>(kind: keyof typeof LISTS): Promise<Item[]> {
    if (!this.client.getServerCapabilities()?.[kind === "resourceTemplates" ? "resources" : kind]) return [];
    const items: unknown[] = [];
    const asked = new Set<string | undefined>();
    for (let cursor: string | undefined; !asked.has(cursor); ) {
      if (asked.size === MAX_PAGES) {
        this.context.warn(texts.endlessList(this.name, MAX_PAGES));
        break;
      }
      asked.add(cursor);
      const request = { method: LISTS[kind], params: { cursor } };
      const page = await this.client
        .request(request, specTypeSchemas.PaginatedResult, { timeout: this.timeout })
        .catch((error) => {
          if (cursor === "" && error instanceof ProtocolError) return undefined;
          throw error;
        });
      // An empty cursor is valid, so it is tried. A server that meant "no more pages" rejects it, or repeats the first
      // page.
      const listed = (page as JsonObject | undefined)?.[kind];
      if (!page || (cursor === "" && isDeepStrictEqual(listed, items[0]))) break;
      items.push(listed);
      cursor = page.nextCursor ?? undefined;
    }
    return items.flat().filter(isObject) as Item[];
  }

  async call(
    { name, inputSchema }: McpTool,
    args: JsonObject,
    signal: AbortSignal,
    onProgress?: (text: string) => void,
  ): Promise<CallToolResult> {
    if (await this.#subscribe()) this.listener.changed();
    // Omit the output schema, so that the SDK neither rejects a result nor runs the server's regular expressions on it.
    const toolDefinition = { name, inputSchema };
    // With this callback, the SDK sends a `progressToken`.
    const onprogress = ({ progress, total, message }: Progress): void =>
      onProgress?.([total ? `${progress}/${total}` : progress, message].join(" ").trim());
    const options = { signal, timeout: NO_TIMEOUT_MS, toolDefinition, onprogress };
    return this.client.callTool({ name, arguments: args }, options);
  }

  /** Whether the error means that the session has expired, in which case the server did not carry out the request. */
  hasExpired(error: unknown): boolean {
    if (!(error instanceof SdkHttpError) || !this.client.transport?.sessionId) return false;
    // The specification uses status 404 for an expired session, but many servers use 400.
    return error.status === 404 || (error.status === 400 && /session|not initialized/i.test(error.message));
  }

  /** Whether an error affects only one request, so that the connection is still usable. */
  survives(error: unknown): boolean {
    const aboutRequest = [SdkErrorCode.RequestTimeout, SdkErrorCode.InvalidResult, SdkErrorCode.UnsupportedResultType];
    return error instanceof ProtocolError || (error instanceof SdkError && aboutRequest.includes(error.code));
  }

  /** Turns an authorization error into one that tells the user to sign in. */
  explain(error: unknown): unknown {
    if (!this.oauth) return error;
    if (error instanceof InsufficientScopeError) return this.oauth.needsLogin(error.message, error.requiredScope);
    return error instanceof SdkHttpError && error.status === 401 ? this.oauth.needsLogin("") : error;
  }

  /**
   * Connects to a local server, and tries the `initialize` handshake first. Many older servers exit or hang on any
   * other request, which looks like a slow start. A server whose protocol revision has no handshake rejects it at once.
   */
  async #openLocal(): Promise<void> {
    const start = async (mode: "legacy" | "auto"): Promise<void> => {
      await this.#process?.stop();
      this.#process = new ServerProcess(this.config, this.context);
      await this.#connect(this.#process, mode);
    };
    await start("legacy").catch((error) => (error instanceof ProtocolError ? start("auto") : Promise.reject(error)));
  }

  /** Tries the newest protocol revision, then the older handshake, then the old SSE transport. */
  async #openRemote(url: URL): Promise<void> {
    const options = {
      requestInit: { headers: this.config.headers },
      authProvider: this.oauth,
      fetch: this.oauth?.fetch ?? this.context.fetch,
    };
    const stream = (mode: "legacy" | "auto"): Promise<void> =>
      this.#connect(new StreamableHTTPClientTransport(url, options), mode);
    const events = (): Promise<void> => this.#connect(new SSEClientTransport(url, options), "legacy");
    const streamable = (): Promise<void> =>
      stream("auto").catch((error) => {
        if (error instanceof SdkHttpError && typeof error.data.text === "string" && [401, 403].includes(error.status))
          error.message += `: ${error.data.text}`;
        if (error instanceof SdkError && error.code === SdkErrorCode.EraNegotiationFailed) return stream("legacy");
        throw error;
      });
    // An entry's "sse" is often wrong or missing, so it only decides which transport is tried first.
    const first = this.config.sse ? events : streamable;
    const second = this.config.sse ? streamable : events;
    await first().catch((error) => {
      if (![400, 404, 405].includes(statusOf(error) ?? 0)) throw error;
      return second().catch((other) => Promise.reject(other instanceof SseError ? error : other));
    });
  }

  async #connect(transport: Transport, mode: "legacy" | "auto"): Promise<void> {
    if (this.#closed) throw new Error("connection closed");
    const client = new Client(
      { name: manifest.name, version: manifest.version },
      { versionNegotiation: { mode }, logger: {} },
    );
    this.client = client;
    client.setNotificationHandler("notifications/tools/list_changed", this.listener.changed);
    client.setNotificationHandler("notifications/prompts/list_changed", this.listener.changed);
    try {
      await client.connect(transport, { timeout: this.timeout });
      if (this.#closed) throw new Error("connection closed");
    } catch (error) {
      // Close the failed transport, because an SSE transport would otherwise keep reconnecting.
      await transport.close();
      throw error;
    }
  }

  /**
   * Opens the stream on which newer protocol revisions report list changes. Returns true if this call opened the
   * stream.
   */
  async #subscribe(): Promise<boolean> {
    const { tools, prompts } = this.client.getServerCapabilities() ?? {};
    const wanted = this.client.getProtocolEra() === "modern" && (tools?.listChanged || prompts?.listChanged);
    if (!wanted || this.#subscribed) return false;
    this.#subscribed = true;
    const filter = { toolsListChanged: tools?.listChanged, promptsListChanged: prompts?.listChanged };
    // Tools work without the subscription. If the server is down, the next request detects that.
    const subscription = await this.client.listen(filter).catch(() => undefined);
    void subscription?.closed.then(() => {
      this.#subscribed = false;
    });
    return subscription !== undefined;
  }

  /**
   * HTTP has no close event, so a call to a dead server would wait for its timeout. After any error, a test request
   * checks the server.
   */
  #watch(): void {
    const { client } = this;
    let asking = false;
    client.onerror = async (trouble) => {
      // With the older SSE transport, the session ends when the stream ends.
      if (trouble instanceof SseError) return this.listener.lost(trouble);
      if (asking) return;
      asking = true;
      const answered = client.getProtocolEra() === "modern" ? client.discover() : client.ping();
      await answered.catch((error) => this.survives(error) || this.listener.lost(error));
      asking = false;
    };
  }
}

function statusOf(error: unknown): number | undefined {
  if (error instanceof SseError) return error.code;
  return error instanceof SdkHttpError ? error.status : undefined;
}
