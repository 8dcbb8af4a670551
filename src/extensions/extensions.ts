import { setTimeout as sleep } from "node:timers/promises";
import { extensions } from "../i18n/extensions.ts";
import { phraseOf } from "../i18n/phrase.ts";
import type { Settings } from "../settings/settings.ts";
import { readServers, type ServerConfig } from "./mcp/config.ts";
import type { McpServer } from "./mcp/server.ts";
import { type ExtensionContext, loadPlugins } from "./plugins.ts";

const WAIT_FOR_SERVERS_MS = 10_000;

/** Plugins, declared tools and MCP servers. The MCP library is loaded only for a user who has a server. */
export class Extensions {
  readonly servers: McpServer[] = [];
  /** Settles once the plugins are in, and every server has started, failed or been waited for long enough. */
  ready: Promise<void> = Promise.resolve();

  constructor(private readonly context: ExtensionContext) {}

  /** Does not wait for the servers. */
  load(settings: Settings, more: Record<string, ServerConfig> = {}): Promise<void> {
    const started = this.#start(settings, more);
    this.ready = started.catch(() => {}).then(() => this.#waitForServers());
    return started;
  }

  close(): void {
    for (const server of this.servers) server.close();
  }

  async #start(
    { pluginFolders, config, startFolder, mcpFiles }: Settings,
    more: Record<string, ServerConfig>,
  ): Promise<void> {
    await loadPlugins(pluginFolders, config.context?.system?.tools_file, startFolder, this.context);
    const all: Record<string, ServerConfig> = Object.assign({}, ...mcpFiles.map((file) => this.#serversIn(file)), more);
    const wanted = Object.entries(all);
    if (wanted.length === 0) return;
    const { McpServer } = await import("./mcp/server.ts");
    this.servers.push(...wanted.map(([name, server]) => new McpServer(name, server, this.context)));
  }

  async #waitForServers(): Promise<void> {
    const late = sleep(WAIT_FOR_SERVERS_MS, undefined, { ref: false });
    await Promise.race([Promise.all(this.servers.map(({ started }) => started)), late]);
    for (const { name, state } of this.servers)
      if (state === "starting") this.context.warn(extensions.serverSlow(name));
  }

  #serversIn(file: string): Record<string, ServerConfig> {
    try {
      return readServers(file, this.context.env);
    } catch (error) {
      this.context.warn(extensions.notLoaded(file, phraseOf(error)));
      return {};
    }
  }
}
