import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { attachTo } from "../../session/attached.ts";
import { Checkout } from "../../session/checkout.ts";
import type { Project } from "../../session/project.ts";
import type { Settings } from "../../settings/settings.ts";
import { writeState } from "../../system/files/files.ts";
import { foldersFromRoot } from "../../system/git/repository.ts";
import { shortPath } from "../../util/paths.ts";
import { describeHost, loadPluginsOnce } from "../plugins/index.ts";
import type { ServerConfig } from "./config.ts";
import type { McpContext } from "./entries.ts";
import { projectsForeignFiles, usersForeignFiles } from "./foreign-files.ts";
import type { Offer } from "./importing.ts";
import type { Servers } from "./servers.ts";
import { texts } from "./texts.ts";

const WAIT_FOR_SERVERS_MS = 10_000;

export const startupOf = attachTo((project: Project) => new ServerStartup(project));

/** Starts a project's MCP servers. The MCP code is loaded only for a user who has a server. */
export class ServerStartup {
  servers?: Servers;
  /** The servers that an editor supplied, in addition to those in the config files. */
  more: Record<string, ServerConfig> = {};
  /** Settles once the plugins are loaded, and every server has started, failed or timed out. */
  ready: Promise<void> = Promise.resolve();
  #closed = false;
  private readonly context: McpContext;

  constructor(private readonly project: Project) {
    const fetch: McpContext["fetch"] = async (url, init) =>
      (await import("../../model/http/proxied-fetch.ts")).proxiedFetch(url, init);
    const findCopy: McpContext["findCopy"] = (workspace) =>
      [...project.checkouts]
        .filter((each) => each instanceof Checkout)
        .find(({ copy, settings }) => copy && settings.workspace === workspace);
    this.context = { ...describeHost(project), secrets: project.secrets, fetch, findCopy };
    project.onClose(() => {
      this.#closed = true;
      this.servers?.close();
    });
  }

  /** Loads the server entries and starts the servers, without waiting until they are ready. */
  load(): Promise<void> {
    const started = this.#start(this.project.settings);
    this.ready = started.catch(() => {}).then(() => this.#waitForServers());
    return started;
  }

  async loadServers(): Promise<Servers> {
    const { Servers } = await import("./servers.ts");
    this.servers ??= new Servers(this.project.settings, this.context, this.more);
    return this.servers;
  }

  /**
   * Whether `/name` may be a server's prompt. A server that is still starting has listed no prompts, so only its name
   * is checked here.
   */
  mayHavePrompt(name: string): boolean {
    const { all = [], prompts = [] } = this.servers ?? {};
    const isListed = prompts.some((prompt) => prompt.name.toLowerCase() === name.toLowerCase());
    return isListed || all.some((server) => name.startsWith(`${server.name}:`));
  }

  /**
   * Other assistants' servers that are not set up here. With `once`, lists only user-level servers, and only if they
   * were never offered before.
   */
  async findOffers(once: boolean): Promise<Offer[]> {
    const { settings } = this.project;
    const marker = join(settings.reinsHome, "imports.json");
    if (once && (settings.mcpFiles.length === 0 || existsSync(marker) || usersForeignFiles(settings).length === 0))
      return [];
    const { findOffers } = await import("./importing.ts");
    writeState(marker, { offered: true });
    return findOffers(settings, !once, this.context.warn);
  }

  async #start(settings: Settings): Promise<void> {
    // Load plugins first, so that a plugin's tool keeps its name if a server has a tool of the same name.
    await loadPluginsOnce(this.project);
    this.#nameFilesNotLoaded(settings);
    if (!settings.mcpFiles.some(existsSync) && Object.keys(this.more).length === 0) return;
    const servers = await this.loadServers();
    if (!this.#closed) void servers.start();
  }

  #nameFilesNotLoaded(settings: Settings): void {
    const { workspace } = settings;
    if (existsSync(join(workspace, ".mcp.json"))) return;
    for (const { path } of projectsForeignFiles(settings))
      this.context.warn(texts.foreignServers(shortPath(path, workspace)));
    const above = foldersFromRoot(workspace).findLast((folder) => existsSync(join(folder, ".mcp.json")));
    if (above) this.context.warn(texts.serversAbove(above));
  }

  async #waitForServers(): Promise<void> {
    const all = this.servers?.all ?? [];
    const late = sleep(WAIT_FOR_SERVERS_MS, undefined, { ref: false });
    await Promise.race([Promise.all(all.map(({ started }) => started)), late]);
    for (const { name, state } of all) if (state === "starting") this.context.warn(texts.serverSlow(name));
  }
}
