import { hash } from "node:crypto";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  type CallToolResult,
  McpError,
  type Tool as McpTool,
  PaginatedResultSchema,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import manifest from "../../../package.json" with { type: "json" };
import { clip, isObject, messageOf } from "../../core/text.ts";
import { extensions } from "../../i18n/extensions.ts";
import { compose, type Phrase, phraseOf } from "../../i18n/phrase.ts";
import { customTool, ToolError } from "../custom-tool.ts";
import type { ExtensionContext } from "../plugins.ts";
import type { ServerConfig } from "./config.ts";
import { ServerProcess } from "./process.ts";

const MOST_PAGES = 100;
const LONGEST_DESCRIPTION = 2000;
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** One MCP server, whose tools come and go in the toolbox as it announces them. */
export class McpServer {
  state: "starting" | "ready" | "failed" | "closed" = "starting";
  problem?: Phrase;
  toolCount = 0;
  /** Never rejects: a failure is a notice and a state. */
  readonly started: Promise<void>;
  #client?: Client;
  #process?: ServerProcess;
  /** Listings take turns, so that an old answer never replaces a newer one. */
  #listing = Promise.resolve();
  #restarting?: Promise<void>;

  constructor(
    readonly name: string,
    private readonly config: ServerConfig,
    private readonly context: ExtensionContext,
  ) {
    this.started = this.#start();
  }

  /** A server's process is ended with the rest of `Processes`, so nothing here waits for it. */
  close(): void {
    this.state = "closed";
    this.#client?.close().catch(() => {});
  }

  async #start(): Promise<void> {
    const client = new Client({ name: manifest.name, version: manifest.version });
    this.#client = client;
    const fail = (error: unknown): void => this.#fail(client, error);
    const refresh = (): Promise<void> => {
      this.#listing = this.#listing.then(() => this.#listTools(client)).catch(fail);
      return this.#listing;
    };
    client.setNotificationHandler(ToolListChangedNotificationSchema, refresh);
    try {
      const { url, headers } = this.config;
      this.#process = url ? undefined : new ServerProcess(this.config, this.context);
      await client.connect(
        this.#process ?? new StreamableHTTPClientTransport(new URL(String(url)), { requestInit: { headers } }),
      );
      client.onclose = () => fail(new Error("connection closed"));
      if (url) watch(client, fail);
      if (client.getServerCapabilities()?.tools) await refresh();
      if (this.state !== "closed" && this.#client === client) {
        this.state = "ready";
        this.problem = undefined;
      }
    } catch (error) {
      fail(error);
    }
  }

  async #listTools(client: Client): Promise<void> {
    const tools = await toolsOf(client);
    if (this.state === "closed") return;
    const { toolbox, workspace, warn } = this.context;
    const source = `MCP ${this.name}`;
    toolbox.removeFrom(source);
    this.toolCount = 0;
    for (const { name, description, title, inputSchema, annotations } of tools) {
      const definition = {
        name: safeName(`mcp__${this.name}__${name}`),
        description: clip(String(description ?? title ?? name), LONGEST_DESCRIPTION),
        parameters: inputSchema,
        readOnly: annotations?.readOnlyHint,
        timeout_s: this.config.timeout_s,
      };
      try {
        toolbox.add(
          customTool({ ...definition, handler: (args, { signal }) => this.#call(name, args, signal) }, workspace),
          source,
        );
        this.toolCount++;
      } catch (error) {
        warn(extensions.notLoaded(source, phraseOf(error)));
      }
    }
  }

  async #call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<string> {
    if (this.state === "failed" && this.config.url) {
      // A remote server may be back, or may only have forgotten the session.
      this.#restarting ??= this.#start().finally(() => {
        this.#restarting = undefined;
      });
      await this.#restarting;
    }
    const stopped = (): Error =>
      new ToolError(
        `the MCP server ${this.name} has stopped (${this.problem?.en ?? "closed"}). Go on without its tools.`,
      );
    if (!this.#client || this.state === "closed") throw stopped();
    const result = (await this.#client
      .callTool({ name, arguments: args }, undefined, { signal, timeout: NO_TIMEOUT_MS })
      .catch((error) => {
        throw this.state === "ready" ? error : stopped();
      })) as CallToolResult;
    const text = result.content.map(asText).join("\n") || (JSON.stringify(result.structuredContent) ?? "");
    if (result.isError) throw new ToolError(text);
    return text;
  }

  /** Its tools stay listed, since taking them away would cost the provider's cache. */
  #fail(client: Client, error: unknown): void {
    if (this.state === "closed" || client !== this.#client) return;
    const known = this.state === "failed";
    const cause = error instanceof Error && error.cause ? messageOf(error.cause) : "";
    this.problem = compose((language) =>
      clip(`${phraseOf(error)[language]} ${cause} ${this.#process?.lastWords ?? ""}`.replace(/\s+/g, " ").trim(), 600),
    );
    this.state = "failed";
    this.#client = undefined;
    client.close().catch(() => {});
    if (!known) this.context.warn(extensions.serverFailed(this.name, this.problem));
  }
}

/** HTTP has no "closed": a call to a server that died would wait out its timeout. After any trouble, a ping tells. */
function watch(client: Client, fail: (error: unknown) => void): void {
  let asking = false;
  client.onerror = async () => {
    if (asking) return;
    asking = true;
    await client.ping().catch((error) => error instanceof McpError || fail(error));
    asking = false;
  };
}

/** Read loosely, so that one malformed tool does not cost the others. */
async function toolsOf(client: Client): Promise<McpTool[]> {
  const tools: McpTool[] = [];
  const asked = new Set<string | undefined>();
  for (let cursor: string | undefined; !asked.has(cursor) && asked.size < MOST_PAGES; ) {
    asked.add(cursor);
    const page = await client.request({ method: "tools/list", params: { cursor } }, PaginatedResultSchema);
    tools.push(...([page.tools].flat().filter(isObject) as McpTool[]));
    cursor = page.nextCursor || undefined;
  }
  // A tool that runs only as a task cannot be called.
  return tools.filter(({ execution }) => execution?.taskSupport !== "required");
}

/** A name that had to be changed gets a hash, so that two never become one. */
function safeName(name: string): string {
  const safe = name.replace(/[^\w-]/g, "_");
  return safe === name && name.length <= 64 ? name : `${safe.slice(0, 57)}_${hash("sha1", name).slice(0, 6)}`;
}

function asText(part: CallToolResult["content"][number]): string {
  if (part.type === "text") return part.text;
  if (part.type === "resource_link") return `[link: ${part.name} ${part.uri}]`;
  if (part.type !== "resource") return `[${part.type} (${part.mimeType}), which cannot be shown here]`;
  return "text" in part.resource ? part.resource.text : `[binary resource ${part.resource.uri}]`;
}
