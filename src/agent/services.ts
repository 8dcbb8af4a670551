import { existsSync } from "node:fs";
import { join } from "node:path";
import { findGlob } from "../core/path-globs.ts";
import { isInside } from "../core/paths.ts";
import { Agents } from "../extensions/agents.ts";
import { Extensions } from "../extensions/extensions.ts";
import { commandHook, type Hook, listHookFiles } from "../extensions/hook.ts";
import { Instructions } from "../extensions/instructions.ts";
import type { McpContext } from "../extensions/mcp/entries.ts";
import { ConversationStore } from "../host/conversation-store.ts";
import { Processes } from "../host/processes.ts";
import { Sandbox } from "../host/sandbox/sandbox.ts";
import { Secrets } from "../host/secrets/secrets.ts";
import { Shell } from "../host/shell.ts";
import { maxBytesIn, Storage } from "../host/storage/storage.ts";
import { onceEach, type Phrase } from "../i18n/phrase.ts";
import { addressIn, ruleOpening } from "../policy/hosts.ts";
import { guardOn } from "../policy/paths.ts";
import type { Settings } from "../settings/settings.ts";
import { delegateTool } from "../tools/delegate.ts";
import { Toolbox } from "../tools/toolbox.ts";
import { Folders } from "./folders.ts";
import { LargeResults } from "./large-results.ts";
import { ProjectFacts } from "./project-facts.ts";
import { SavedRules } from "./saved-rules.ts";

/** What the conversations of one workspace share. No front end sees it. */
export class Services {
  readonly processes = new Processes();
  readonly toolbox = new Toolbox();
  readonly store: ConversationStore;
  readonly storage: Storage;
  readonly sandbox: Sandbox;
  readonly shell: Shell;
  readonly secrets: Secrets;
  readonly folders: Folders;
  readonly rules: SavedRules;
  readonly largeResults: LargeResults;
  readonly instructions: Instructions;
  readonly extensions: Extensions;
  readonly facts: ProjectFacts;
  readonly agents: Agents;
  readonly hooks: Hook[];
  /** What the user has opened to the sandbox for this run. */
  readonly grants = { hosts: [] as string[], readable: [] as string[], withoutCopy: [] as string[] };

  constructor(
    readonly settings: Settings,
    readonly warn: (phrase: Phrase) => void,
  ) {
    const { workspace, reinsHome, env } = settings;
    const { processes, toolbox, isPrivate } = this;
    this.store = new ConversationStore(settings.store);
    this.storage = new Storage(reinsHome, maxBytesIn(settings.config), warn);
    if (existsSync(settings.store)) this.storage.use(workspace);
    this.folders = new Folders(settings, { isPrivate, warn }, this.storage);
    this.grants.readable.push(...settings.sandboxReadable);
    const hookFiles = (settings.config.hooks ?? []).flatMap((hook) => listHookFiles(hook, reinsHome));
    this.sandbox = new Sandbox({
      roots: () => this.folders.roots,
      readable: () => [...this.instructions.readableFolders, ...this.grants.readable, ...hookFiles],
      forbidden: () => this.secrets.unreadable,
      withoutCopy: () => this.folders.filesWithoutCopy.filter((file) => !this.#mayLose(file)),
      settingsFiles: settings.files,
      readWithoutLogins: (path) => this.secrets.readWithoutLogins(path),
      keepIn: join(settings.store, "outputs"),
      reinsHome,
      layers: join(settings.store, "caches"),
      env,
      processes,
      warn,
      allows: (host, port) => !ruleOpening(settings.deny, host, port) && Boolean(ruleOpening(this.allow, host, port)),
      localPorts: () =>
        this.allow.map(addressIn).flatMap((address) => (address?.host === "localhost" ? [address.port] : [])),
    });
    this.shell = new Shell(workspace, env, processes, this.sandbox);
    this.secrets = new Secrets({
      roots: () => [...this.folders.roots, ...this.grants.readable],
      reinsHome,
      isForbidden: (path) => findGlob(settings.secret, path) !== undefined,
      listed: (folder, stats) => this.folders.listEntries(folder, stats),
      warn,
    });
    for (const [name, key] of settings.keys) this.secrets.addKey(name, key);
    this.secrets.addEnvironment(env);
    this.facts = new ProjectFacts({ workspace, env, processes });
    this.rules = new SavedRules(settings.store, warn);
    this.largeResults = new LargeResults(settings);
    this.instructions = new Instructions(settings, () => this.folders.roots, warn);
    this.agents = new Agents(settings, isPrivate, this.warnOnce);
    toolbox.setBuiltIn(delegateTool(this.agents.all));
    this.hooks = (settings.config.hooks ?? []).map((hook) => commandHook(hook, workspace, this.shell));
    const fetch: McpContext["fetch"] = async (url, init) =>
      (await import("../model/http/proxied-fetch.ts")).proxiedFetch(url, init);
    this.extensions = new Extensions({ toolbox, workspace, processes, env, warn, secrets: this.secrets, fetch });
  }

  /** Finds the subagents that have been written since the last turn. */
  async refreshAgents(): Promise<void> {
    await this.agents.refresh();
    this.toolbox.setBuiltIn(delegateTool(this.agents.all));
  }

  /** Every rule that allows something, wherever it came from. */
  get allow(): string[] {
    return [...this.settings.allow, ...this.rules.all, ...this.grants.hosts];
  }

  /** For what would otherwise be said at every turn. */
  readonly warnOnce = onceEach((phrase) => this.warn(phrase));

  /** Whether reading a file needs consent. */
  readonly isPrivate = (path: string): boolean => guardOn(path, this.settings) !== undefined;

  #mayLose(file: string): boolean {
    return this.grants.withoutCopy.some((opened) => isInside(file, opened));
  }

  async close(): Promise<void> {
    this.extensions.close();
    this.secrets.close();
    await Promise.all([this.processes.close(), this.folders.close()]);
    this.sandbox.close();
    this.largeResults.prune();
    await this.storage.close();
  }
}
