import type { CallToolResult, GetPromptResult, Tool as McpTool, Prompt, Resource } from "@modelcontextprotocol/client";
import type { Checkout } from "../../session/checkout.ts";
import { openInBrowser } from "../../system/desktop/browser.ts";
import { compose, type Phrase, phraseOf, UserError } from "../../util/phrase.ts";
import type { JsonObject } from "../../util/text.ts";
import { clip, messageOf } from "../../util/text.ts";
import type { ServerConfig } from "./config.ts";
import { Connection } from "./connection.ts";
import { type Content, resourceContentOf } from "./content.ts";
import type { McpContext, ServerEntry } from "./entries.ts";
import { LoginStore } from "./login-store.ts";
import { type LoginDialog, NeedsLogin, OAuth } from "./oauth.ts";
import { texts } from "./texts.ts";

/**
 * After a session expires, the old connection stays open this long, so that its other requests can fail and be sent
 * again.
 */
const EXPIRY_GRACE_MS = 2000;

/** The server could not be reached, so asking again at once would not help. */
export class ServerDown extends UserError {}

/** One MCP server and what it offers. It is connected again whenever it is needed. */
export class McpServer {
  readonly name: string;
  state: "starting" | "ready" | "failed" | "needsLogin" | "off" = "off";
  problem?: Phrase;
  config: ServerConfig = {};
  tools: McpTool[] = [];
  /** The tools that run only as MCP tasks, which Reins cannot call. */
  taskTools: string[] = [];
  prompts: Prompt[] = [];
  instructions = "";
  hasResources = false;
  /** The protocol revision. */
  revision?: string;
  /** The current or last connection attempt. It never rejects: a failure sets the state and shows a warning. */
  started: Promise<void> = Promise.resolve();
  #connection?: Connection;
  #ending: Promise<unknown> = Promise.resolve();
  /** List requests run one at a time, so that an old answer never replaces a newer one. */
  #listing = Promise.resolve();
  #oauth?: OAuth;
  #login?: LoginStore;
  #inCopies = new Map<Checkout, McpServer>();

  /** `changed` is called when the server's tools, prompts or resources change. */
  constructor(
    public entry: ServerEntry,
    private readonly context: McpContext,
    private readonly reinsHome: string,
    private readonly changed: () => void,
  ) {
    this.name = entry.name;
  }

  get canLogIn(): boolean {
    return this.#oauth !== undefined;
  }

  get loggedIn(): boolean {
    return this.#login?.exists === true;
  }

  /** Ends any connection, and makes a new one from the entry. */
  start(): Promise<void> {
    this.#drop();
    this.#stopInCopies();
    this.state = "starting";
    try {
      this.#configure();
      this.started = this.#connect();
    } catch (error) {
      this.#report(error, "");
    }
    return this.started;
  }

  /** Disconnects, and removes the server's tools and prompts. */
  async stop(): Promise<void> {
    this.#drop();
    this.#stopInCopies();
    this.state = "off";
    this.problem = undefined;
    this.tools = [];
    this.taskTools = [];
    this.prompts = [];
    this.instructions = "";
    this.hasResources = false;
    this.changed();
    await this.#ending;
  }

  /**
   * Returns the server that works in `workspace`. A local server runs once more for each workspace copy that calls it,
   * because it would otherwise read and write the original's files. That process ends with the copy's others.
   */
  instanceFor(workspace: string): McpServer {
    const copy = workspace === this.context.workspace ? undefined : this.context.findCopy?.(workspace);
    if (!copy || !this.config.command || this.state === "off") return this;
    const known = this.#inCopies.get(copy);
    if (known) return known;
    // A failure is reported by the call, and the server's end with its copy needs no warning.
    const context = { ...this.context, workspace, processes: copy.processes, warn() {} };
    const server = new McpServer(this.entry, context, this.reinsHome, () => {});
    this.#inCopies.set(copy, server);
    void server.start();
    return server;
  }

  async call(
    tool: McpTool,
    args: JsonObject,
    signal: AbortSignal,
    onProgress?: (text: string) => void,
  ): Promise<CallToolResult> {
    const result = await this.#use((connection) => connection.call(tool, args, signal, onProgress));
    // Wait, so that any tools that this call added are listed in the next request.
    await this.#listing;
    return result;
  }

  getPrompt(name: string, args: Record<string, string>, signal: AbortSignal): Promise<GetPromptResult> {
    return this.#use(({ client, timeout }) => client.getPrompt({ name, arguments: args }, { signal, timeout }));
  }

  async readResource(uri: string, signal?: AbortSignal): Promise<Content> {
    return resourceContentOf(
      await this.#use(({ client, timeout }) => client.readResource({ uri }, { signal, timeout })),
    );
  }

  /** A resource template is listed with its placeholders in its `uri`. */
  listResources(): Promise<Resource[]> {
    return this.#use(async (connection) => {
      const templates = await connection
        .list<Resource & { uriTemplate: string }>("resourceTemplates")
        // A server that has no templates often has no such method either.
        .catch((error) => (connection.survives(error) ? [] : Promise.reject(error)));
      const resources = await connection.list<Resource>("resources");
      return [...resources, ...templates.map((each) => ({ ...each, uri: each.uriTemplate }))];
    });
  }

  async logIn(dialog: LoginDialog): Promise<void> {
    // Wait for the connection attempt, because the server's 401 response says where to sign in.
    await this.started;
    if (!this.#oauth) throw new UserError(texts.takesNoLogin(this.name));
    const show = (url: URL): void => {
      dialog.show(url);
      openInBrowser(url, this.context.env);
    };
    await this.#oauth.logIn({ ...dialog, show }).catch((error) => {
      throw new UserError(texts.loginFailed(this.name, withCause(error, "")));
    });
    await this.start();
  }

  /** Deletes the stored login. The service itself may still list it as active. */
  logOut(): void {
    this.#configure();
    this.#login?.remove();
  }

  #configure(): void {
    this.config = this.entry.config();
    const { url, headers = {}, env = {}, oauth } = this.config;
    const { secrets } = this.context;
    secrets.addEnvironment({ ...env, ...headers });
    const authorization = Object.entries(headers).find(([name]) => /^authorization$/i.test(name))?.[1];
    if (authorization) secrets.addKey("MCP_TOKEN", authorization.replace(/^\w+ +/, ""));
    this.#login = url && authorization === undefined ? new LoginStore(this.reinsHome, url, secrets) : undefined;
    this.#oauth = this.#login && new OAuth(this.name, this.#login, this.context.fetch, oauth);
  }

  async #connect(): Promise<void> {
    const lost = (error: unknown): void => this.#lose(connection, error);
    const changed = (): void => {
      // If a list cannot be refreshed, the previous one is kept.
      const keepOld = (error: unknown): void =>
        connection.survives(error) ? this.context.warn(texts.notListed(this.name, phraseOf(error))) : lost(error);
      this.#listing = this.#listing.then(() => this.#list(connection)).catch(keepOld);
    };
    const connection = new Connection(this.name, this.config, this.context, { changed, lost }, this.#oauth);
    this.#connection = connection;
    try {
      // Wait for the old process to end, because it may hold a port or a lock that the new process needs.
      await this.#ending;
      await connection.open();
      const listed = this.#listing.then(() => this.#list(connection));
      this.#listing = listed.catch(() => {});
      await listed;
      await this.#listing;
      if (this.#connection !== connection) return;
      this.state = "ready";
      this.problem = undefined;
    } catch (error) {
      this.#fail(connection, error);
    }
  }

  async #list(connection: Connection): Promise<void> {
    if (this.#connection !== connection) return;
    const withoutPrompts = (error: unknown): Prompt[] => {
      if (!connection.survives(error)) throw error;
      // -32601 is "method not found": the server announces prompts, but does not implement them.
      if ((error as { code?: unknown }).code !== -32601) this.context.warn(texts.notListed(this.name, phraseOf(error)));
      return [];
    };
    const [tools, prompts] = await Promise.all([
      connection.list<McpTool>("tools"),
      connection.list<Prompt>("prompts").catch(withoutPrompts),
    ]);
    if (this.#connection !== connection) return;
    const { enabled_tools: only, disabled_tools: without = [] } = this.config;
    const wanted = tools.filter(({ name }) => (only?.includes(name) ?? true) && !without.includes(name));
    const isTask = ({ execution }: McpTool): boolean => execution?.taskSupport === "required";
    const { client } = connection;
    this.tools = wanted.filter((tool) => !isTask(tool));
    this.taskTools = wanted.filter(isTask).map(({ name }) => name);
    this.prompts = prompts.filter(({ name }) => typeof name === "string");
    this.instructions = client.getInstructions()?.trim() ?? "";
    this.hasResources = Boolean(client.getServerCapabilities()?.resources);
    this.revision = client.getNegotiatedProtocolVersion();
    this.changed();
  }

  /** Runs `work` on a connection. A request is sent again only if the server said that it did not process it. */
  async #use<Value>(work: (connection: Connection) => Promise<Value>, mayRepeat = true): Promise<Value> {
    if (!this.#connection && this.state !== "off") this.started = this.#restart();
    await this.started;
    const connection = this.#connection;
    if (!connection) throw new ServerDown(texts.serverFailed(this.name, this.problem ?? texts.states.off));
    try {
      return await work(connection);
    } catch (thrown) {
      if (connection.survives(thrown)) throw thrown;
      if (mayRepeat && connection.hasExpired(thrown)) {
        this.#lose(connection, thrown);
        return this.#use(work, false);
      }
      const error = connection.explain(thrown);
      if (error instanceof NeedsLogin) this.#fail(connection, error);
      if (this.#connection === connection) throw new UserError(withCause(error, ""));
      throw new ServerDown(
        error instanceof NeedsLogin ? error.phrase : texts.stopped(this.name, this.problem ?? phraseOf(error)),
      );
    }
  }

  /**
   * Connects again, and rereads the entry if it was invalid. A disconnected server keeps its state, so that the failure
   * is reported only once.
   */
  #restart(): Promise<void> {
    return this.config.command || this.config.url ? this.#connect() : this.start();
  }

  #lose(connection: Connection, error: unknown): void {
    if (!connection.hasExpired(error)) {
      this.#fail(connection, error);
      return;
    }
    if (this.#connection === connection) this.#connection = undefined;
    setTimeout(() => connection.close(), EXPIRY_GRACE_MS).unref();
  }

  /**
   * Marks the server as failed. Its tools stay listed: the next call reconnects, and removing them would invalidate the
   * provider's prompt cache.
   */
  #fail(connection: Connection, error: unknown): void {
    if (this.#connection !== connection) return;
    this.#drop();
    this.#report(connection.explain(error), connection.lastWords);
  }

  #report(error: unknown, lastWords: string): void {
    const state = error instanceof NeedsLogin ? "needsLogin" : "failed";
    this.problem = withCause(error, lastWords);
    if (this.state !== state) this.context.warn(texts.serverFailed(this.name, this.problem));
    this.state = state;
  }

  #stopInCopies(): void {
    for (const server of this.#inCopies.values()) void server.stop();
    this.#inCopies.clear();
  }

  #drop(): void {
    const connection = this.#connection;
    this.#connection = undefined;
    if (connection) this.#ending = Promise.all([this.#ending, connection.close()]);
  }
}

function withCause(error: unknown, lastWords: string): Phrase {
  const cause = error instanceof Error && error.cause ? messageOf(error.cause) : "";
  return compose((language) =>
    clip(`${phraseOf(error)[language]} ${cause} ${lastWords}`.replace(/\s+/g, " ").trim(), 600),
  );
}
