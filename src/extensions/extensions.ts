import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { shortPath } from "../core/paths.ts";
import { writeState } from "../host/files.ts";
import { foldersFromRoot } from "../host/repository.ts";
import { extensions } from "../i18n/extensions.ts";
import type { Settings } from "../settings/settings.ts";
import type { ServerConfig } from "./mcp/config.ts";
import type { McpContext } from "./mcp/entries.ts";
import { projectsForeignFiles, usersForeignFiles } from "./mcp/foreign-files.ts";
import type { Offer } from "./mcp/importing.ts";
import type { Servers } from "./mcp/servers.ts";
import { loadPlugins } from "./plugins.ts";

const WAIT_FOR_SERVERS_MS = 10_000;

/** Plugins, declared tools and MCP servers. The MCP code is loaded only for a user who has a server. */
export class Extensions {
  servers?: Servers;
  /** Settles once the plugins are in, and every server has started, failed or been waited for long enough. */
  ready: Promise<void> = Promise.resolve();
  #closed = false;

  constructor(private readonly context: McpContext) {}

  /** Does not wait for the servers. */
  load(settings: Settings, more: Record<string, ServerConfig> = {}): Promise<void> {
    const started = this.#start(settings, more);
    this.ready = started.catch(() => {}).then(() => this.#waitForServers());
    return started;
  }

  async loadServers(settings: Settings, more: Record<string, ServerConfig> = {}): Promise<Servers> {
    const { Servers } = await import("./mcp/servers.ts");
    this.servers ??= new Servers(settings, this.context, more);
    return this.servers;
  }

  /** Other assistants' servers. `once` is for the offer that nobody asked for: it has the user's own alone, one time. */
  async findOffers(settings: Settings, once: boolean): Promise<Offer[]> {
    const marker = join(settings.reinsHome, "imports.json");
    if (once && (settings.mcpFiles.length === 0 || existsSync(marker) || usersForeignFiles(settings).length === 0))
      return [];
    const { findOffers } = await import("./mcp/importing.ts");
    writeState(marker, { offered: true });
    return findOffers(settings, !once, this.context.warn);
  }

  close(): void {
    this.#closed = true;
    this.servers?.close();
  }

  async #start(settings: Settings, more: Record<string, ServerConfig>): Promise<void> {
    const { pluginFolders, config, startFolder, mcpFiles } = settings;
    await loadPlugins(pluginFolders, config.context?.system?.tools_file, startFolder, this.context);
    this.#nameFilesNotLoaded(settings);
    if (!mcpFiles.some(existsSync) && Object.keys(more).length === 0) return;
    const servers = await this.loadServers(settings, more);
    if (!this.#closed) void servers.start();
  }

  #nameFilesNotLoaded(settings: Settings): void {
    const { workspace } = settings;
    if (existsSync(join(workspace, ".mcp.json"))) return;
    for (const { path } of projectsForeignFiles(settings))
      this.context.warn(extensions.foreignServers(shortPath(path, workspace)));
    const above = foldersFromRoot(workspace).findLast((folder) => existsSync(join(folder, ".mcp.json")));
    if (above) this.context.warn(extensions.serversAbove(above));
  }

  async #waitForServers(): Promise<void> {
    const all = this.servers?.all ?? [];
    const late = sleep(WAIT_FOR_SERVERS_MS, undefined, { ref: false });
    await Promise.race([Promise.all(all.map(({ started }) => started)), late]);
    for (const { name, state } of all) if (state === "starting") this.context.warn(extensions.serverSlow(name));
  }
}
