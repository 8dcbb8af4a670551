import { hash } from "node:crypto";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import {
  type CallToolResult,
  type Tool as McpTool,
  ToolListChangedNotificationSchema,
} from "@modelcontextprotocol/sdk/types.js";
import manifest from "../../../package.json" with { type: "json" };
import { clip, messageOf } from "../../core/text.ts";
import { extensions } from "../../words/extensions.ts";
import { Problem, phraseOf } from "../../words/phrase.ts";
import { customTool, ToolSaidNo } from "./custom-tool.ts";
import type { ServerConfig } from "./mcp-config.ts";
import type { Host } from "./plugins.ts";

const MOST_PAGES = 100;
const LONGEST_DESCRIPTION = 2000;
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** One MCP server, whose tools come and go in the toolbox as it announces them. */
export class McpServer {
  state: "starting" | "ready" | "failed" | "closed" = "starting";
  problem?: string;
  toolCount = 0;
  /** Never rejects: a failure is a notice and a state. */
  readonly started: Promise<void>;
  readonly #client = new Client({ name: manifest.name, version: manifest.version });
  #lastWords = "";
  #release?: () => void;

  constructor(
    readonly name: string,
    private readonly config: ServerConfig,
    private readonly host: Host,
  ) {
    this.started = this.#start().catch((error) => this.#fail(error));
  }

  /** A server's process is ended with the rest of `Processes`, so nothing here waits for it. */
  close(): void {
    this.state = "closed";
    this.#client.close().catch(() => {});
  }

  async #start(): Promise<void> {
    const transport = this.#transport();
    this.#client.setNotificationHandler(ToolListChangedNotificationSchema, () =>
      this.#listTools().catch((error) => this.#fail(error)),
    );
    this.#client.onclose = () => {
      this.#release?.();
      if (this.state === "ready") this.#fail(new Error("connection closed"));
    };
    const connecting = this.#client.connect(transport);
    if (transport instanceof StdioClientTransport && transport.pid)
      this.#release = this.host.processes.adopt(transport.pid);
    await connecting;
    if (this.#client.getServerCapabilities()?.tools) await this.#listTools();
    if (this.state === "starting") this.state = "ready";
  }

  #transport(): Transport {
    const { url, headers, command, args, env, cwd = this.host.workspace } = this.config;
    if (url) return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
    if (!command) throw new Problem(extensions.noServerCommand);
    const transport = new StdioClientTransport({
      command,
      args,
      cwd,
      env: { ...this.host.env, ...env } as Record<string, string>,
      stderr: "pipe",
    });
    transport.stderr?.on("data", (chunk) => {
      this.#lastWords = (this.#lastWords + chunk).slice(-300);
    });
    return transport;
  }

  async #listTools(): Promise<void> {
    const tools: McpTool[] = [];
    let cursor: string | undefined;
    for (let page = 0; page < MOST_PAGES && (page === 0 || cursor); page++) {
      const listed = await this.#client.listTools({ cursor });
      tools.push(...listed.tools);
      cursor = listed.nextCursor;
    }
    const { toolbox, workspace, warn } = this.host;
    const source = `MCP ${this.name}`;
    toolbox.removeFrom(source);
    this.toolCount = 0;
    for (const { name, description, title, inputSchema, annotations } of tools) {
      const definition = {
        name: safeName(`mcp__${this.name}__${name}`),
        description: clip(description ?? title ?? name, LONGEST_DESCRIPTION),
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
    if (this.state === "failed")
      throw new ToolSaidNo(`the MCP server ${this.name} has stopped. Go on without its tools.`);
    const result = (await this.#client.callTool({ name, arguments: args }, undefined, {
      signal,
      timeout: NO_TIMEOUT_MS,
    })) as CallToolResult;
    const text = result.content.map(asText).join("\n") || JSON.stringify(result.structuredContent ?? "");
    if (result.isError) throw new ToolSaidNo(text);
    return text;
  }

  /** Its tools stay listed, since taking them away would cost the provider's cache. */
  #fail(error: unknown): void {
    if (this.state === "closed" || this.state === "failed") return;
    this.state = "failed";
    this.problem = `${messageOf(error)} ${this.#lastWords}`.replace(/\s+/g, " ").trim();
    this.host.warn(extensions.serverFailed(this.name, this.problem));
  }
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
