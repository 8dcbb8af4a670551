import type { Attachment } from "../core/events.ts";
import type { Run } from "../core/tool.ts";
import { customTool } from "../extensions/custom-tool.ts";
import type { HookDefinition, ToolDefinition } from "../extensions/definition.ts";
import { functionHook } from "../extensions/hook.ts";
import type { ServerConfig } from "../extensions/mcp/config.ts";
import type { Offer } from "../extensions/mcp/importing.ts";
import type { McpServer } from "../extensions/mcp/server.ts";
import type { Servers } from "../extensions/mcp/servers.ts";
import type { Skill } from "../extensions/skill.ts";
import type { Listing } from "../host/conversation-store.ts";
import type { Phrase } from "../i18n/phrase.ts";
import { checkedFolder, checkedRule, type Settings } from "../settings/settings.ts";
import { filesIn } from "../tools/list-files.ts";
import { describeExit } from "../tools/run-command.ts";
import type { ListedTool } from "../tools/toolbox.ts";
import { attachmentsIn } from "./attachments.ts";
import { Conversation, type ConversationOptions } from "./conversation.ts";
import { type ConversationChoice, ConversationLog } from "./conversation-log.ts";
import { resourcesIn, withoutResources } from "./resources.ts";
import { Services } from "./services.ts";
import { findConversation } from "./stored-conversations.ts";
import { runUserCommand } from "./user-command.ts";

export type { ConversationChoice, McpServer, Offer, ServerConfig, Servers, ToolDefinition };

export type CallableSkill = Pick<Skill, "name" | "description" | "hint">;

/** A command that runs in the background. */
export interface Job {
  line: string;
  startedAt: number;
  /** How it ended, if it has. */
  ending?: string;
  /** The last lines of its output. */
  tail(): string;
  stop(): Promise<void>;
}

/** A folder that Reins works in: its tools, rules, processes and snapshots, and any number of conversations. */
export class Workspace {
  readonly #services: Services;
  #conversations: Conversation[] = [];
  #closing?: Promise<void>;

  constructor(
    readonly settings: Settings,
    warn: (phrase: Phrase) => void,
  ) {
    this.#services = new Services(settings, warn);
  }

  /** Loads the skills, plugins and servers, with any further `servers`. Whatever talks to no model can do without. */
  async load(servers?: Record<string, ServerConfig>): Promise<void> {
    const { instructions, extensions, facts, folders } = this.#services;
    if (!this.#conversations.some(({ session }) => session)) facts.prepare();
    await Promise.all([instructions.refresh(), extensions.load(this.settings, servers)]);
    folders.warmSoon();
  }

  /** A conversation that is already open here is returned as it is. */
  open({ id, newest, fork = false, newId }: ConversationChoice = {}, options: ConversationOptions = {}): Conversation {
    const source = id !== undefined || newest ? findConversation(this.settings, id, this.#services.warn) : undefined;
    this.#conversations = this.#conversations.filter(({ closed }) => !closed);
    const already = this.#conversations.find((each) => each.id === source && !fork);
    if (already) return already;
    const conversation = new Conversation(
      this.#services,
      ConversationLog.open(this.#services, source, fork, newId),
      options,
    );
    this.#conversations.push(conversation);
    return conversation;
  }

  /** The stored conversations, newest first. */
  list(): Listing[] {
    return this.#services.store.list();
  }

  /** The files and resources that a typed message names with `@`. */
  async attach(text: string): Promise<Attachment[]> {
    const files = await attachmentsIn(withoutResources(text, this.#services), this.#services);
    return [...files, ...(await resourcesIn(text, this.#services))];
  }

  /** Runs a command that the user typed, also during a turn. Its output is to go along with their next message. */
  runUserCommand(line: string, run: Omit<Run, "sandboxed">): ReturnType<typeof runUserCommand> {
    return runUserCommand(line, this.#services, run);
  }

  /** Moves the newest command that is being waited for to the background. Absent if there is none. */
  get moveToBackground(): (() => void) | undefined {
    return [...this.#services.shell.foreground].at(-1);
  }

  get runningJobs(): number {
    return this.#services.shell.jobs.filter(({ exit }) => !exit).length;
  }

  /** For text that a front end stores itself. */
  mask(text: string): string {
    return this.#services.secrets.mask(text);
  }

  async listFiles(): Promise<string[]> {
    const place = { workspace: this.settings.workspace, processes: this.#services.processes };
    return (await filesIn(place, ".", () => true, new AbortController().signal)).files;
  }

  /** The skills and command files that a message can call. */
  get skills(): readonly CallableSkill[] {
    return this.#services.instructions.skills;
  }

  skillCalledBy(text: string): CallableSkill | undefined {
    return this.#services.instructions.calledBy(text);
  }

  /** Finds the skills that have been written since the last turn. */
  refreshSkills(): Promise<void> {
    return this.#services.instructions.refresh();
  }

  get tools(): ListedTool[] {
    return this.#services.toolbox.list();
  }

  addTool(definition: ToolDefinition, source: string): void {
    this.#services.toolbox.add(customTool(definition, this.settings.workspace), source);
  }

  addHook(definition: HookDefinition): void {
    this.#services.hooks.push(functionHook(definition, this.settings.workspace));
  }

  get servers(): readonly Pick<McpServer, "name" | "state" | "toolCount" | "problem">[] {
    return this.#services.extensions.servers?.all ?? [];
  }

  /** The servers' prompts, each of which a message can call as `/name`. */
  get prompts(): readonly { name: string; description: string }[] {
    return this.#services.extensions.servers?.prompts ?? [];
  }

  /** Settles once the servers have started, failed or been waited for long enough. */
  get ready(): Promise<void> {
    return this.#services.extensions.ready;
  }

  manageServers(): Promise<Servers> {
    return this.#services.extensions.loadServers(this.settings);
  }

  /** Other assistants' servers that are not here yet. With `once`, none if they have been offered before. */
  findServerOffers(once: boolean): Promise<Offer[]> {
    return this.#services.extensions.findOffers(this.settings, once);
  }

  get jobs(): Job[] {
    return this.#services.shell.jobs.map(({ line, startedAt, exit, output, stop }) => ({
      line,
      startedAt,
      ending: exit && describeExit(exit),
      tail: () => this.mask(output.preview),
      stop,
    }));
  }

  /** The rules that the user has saved. */
  get rules(): readonly string[] {
    return this.#services.rules.all;
  }

  /** Throws why, if it is no rule. Returns it as it is stored. */
  saveRule(typed: string): string {
    const rule = checkedRule(typed);
    this.#services.rules.add([rule]);
    return rule;
  }

  removeRule(rule: string): void {
    this.#services.rules.remove(rule);
  }

  /** The workspace, and then the folders that count as it. */
  get folders(): string[] {
    return this.#services.folders.roots;
  }

  /** For the rest of this run. Returns its real path. */
  addFolder(typed: string): string {
    const path = checkedFolder(typed, this.settings.workspace);
    this.#services.folders.add(path);
    return path;
  }

  /** Interrupts every conversation, and waits until their logs are whole. */
  async stop(): Promise<void> {
    await Promise.all(this.#conversations.map((each) => each.stop()));
  }

  /** Closes the conversations, and ends every process that was started here. */
  close(): Promise<void> {
    this.#closing ??= Promise.all(this.#conversations.map((each) => each.close())).then(() => this.#services.close());
    return this.#closing;
  }
}
