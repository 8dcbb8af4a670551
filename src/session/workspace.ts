import { readdir } from "node:fs/promises";
import { relative } from "node:path";
import type { Attachment } from "../core/events.ts";
import type { Settings } from "../settings/settings.ts";
import { checkedFolder, checkedRule } from "../settings/settings.ts";
import { resolveTyped } from "../system/platform.ts";
import { listFilesIn } from "../tools/list-files.ts";
import type { ListedTool } from "../tools/toolbox.ts";
import type { Phrase } from "../util/phrase.ts";
import { attachmentsIn } from "./attachments.ts";
import { Checkout } from "./checkout.ts";
import type { ConversationOptions } from "./conversation.ts";
import { Conversation } from "./conversation.ts";
import type { ConversationChoice } from "./conversation-log.ts";
import { ConversationLog } from "./conversation-log.ts";
import { Project } from "./project.ts";
import type { CallablePrompt, Engine } from "./stages.ts";
import type { Listing } from "./storage/conversation-store.ts";
import { findConversation } from "./storage/stored-conversations.ts";
/** What a front end opens: a project, the checkout that Reins was started in, and any number of conversations. */
export class Workspace {
  readonly project: Project;
  readonly checkout: Checkout;
  #conversations: Conversation[] = [];
  readonly #copies = new Set<Workspace>();
  #closing?: Promise<void>;

  constructor(
    readonly settings: Settings,
    warn: (phrase: Phrase) => void,
    private readonly engines: readonly Engine[],
    /** Set only by `openCopy`: the parent workspace, and the copy to work in. */
    private readonly within?: { parent: Workspace; checkout: Checkout },
  ) {
    this.project = within?.parent.project ?? new Project(settings, warn);
    const findReadable = (checkout: Checkout): string[] =>
      engines.flatMap((engine) => engine.listReadable?.(checkout) ?? []);
    this.checkout = within?.checkout ?? new Checkout(this.project, settings, findReadable);
  }

  /** The workspace that Reins was started in. */
  get first(): Workspace {
    return this.within?.parent ?? this;
  }

  /**
   * Opens a workspace for a copy. It shares this workspace's project, and is stopped and closed with the first
   * workspace.
   */
  openCopy(checkout: Checkout): Workspace {
    const parent = this.first;
    const workspace = new Workspace(checkout.settings, this.project.warn, this.engines, { parent, checkout });
    parent.#copies.add(workspace);
    return workspace;
  }

  /** The loaded workspace for these settings: the one that this run already has open in that folder, or a new one. */
  async openAt(settings: Settings): Promise<Workspace> {
    const { first } = this;
    const open = [first, ...first.#copies].find((each) => each.settings.workspace === settings.workspace);
    if (open) return open;
    const workspace = first.openCopy(first.checkout.openCopy(settings));
    await workspace.load();
    return workspace;
  }

  /** Closes the workspaces of copies in which no conversation is open, so that those copies can be removed. */
  async closeIdleCopies(): Promise<void> {
    const isIdle = (each: Workspace): boolean => each.#conversations.every(({ closed }) => closed);
    await Promise.all([...this.first.#copies].filter(isIdle).map((each) => each.close()));
  }

  /** Loads the skills, plugins and servers. A command that does not use the model can skip this. */
  async load(): Promise<void> {
    const { checkout } = this;
    if (!this.#conversations.some(({ session }) => session)) checkout.facts.prepare();
    // A copy uses the plugins and servers that the first workspace has loaded.
    const loaded = this.engines.map((engine) => (this.within ? engine.refresh?.(checkout) : engine.load?.(checkout)));
    await Promise.all([...loaded, checkout.copy?.prepare()]);
    // Search while the user types. If this fails, so will the search that a message or a tool waits for, and report it.
    checkout.folders.warmSoon(() => this.project.secrets.search().catch(() => {}));
  }

  /** Settles once every server has started, failed or timed out. */
  get ready(): Promise<unknown> {
    return Promise.all(this.engines.map((engine) => engine.whenReady?.(this.checkout)));
  }

  /** Finds the skills and subagents that have been written since the last turn. */
  async refresh(): Promise<void> {
    await Promise.all(this.engines.map((engine) => engine.refresh?.(this.checkout)));
  }

  /** Opens a conversation, or returns it if it is already open in this workspace. */
  open(
    { id, newest, includesApply, fork = false, newId }: ConversationChoice = {},
    options: ConversationOptions = {},
  ): Conversation {
    const wanted = id ?? (newest && !includesApply ? this.checkout.store.findNewestWithMessage() : undefined);
    const source = id !== undefined || newest ? findConversation(this.settings, wanted, this.project.warn) : undefined;
    this.#conversations = this.#conversations.filter(({ closed }) => !closed);
    const already = this.#conversations.find((each) => each.id === source && !fork);
    if (already) return already;
    const log = ConversationLog.open(this.checkout, source, fork, newId);
    const conversation = new Conversation(this.checkout, log, this.engines, options);
    this.#conversations.push(conversation);
    return conversation;
  }

  /** The stored conversations, newest first. */
  list(): Listing[] {
    return this.checkout.store.list();
  }

  /** The files and resources that a typed message names with `@`. */
  async attach(text: string): Promise<Attachment[]> {
    const others: Attachment[] = [];
    let rest = text;
    for (const engine of this.engines) {
      const taken = await engine.attach?.(rest, this.checkout);
      others.push(...(taken?.attachments ?? []));
      rest = taken?.rest ?? rest;
    }
    return [...(await attachmentsIn(rest, this.checkout)), ...others];
  }

  /** Masks secrets in text that a front end stores itself. */
  mask(text: string): string {
    return this.project.secrets.mask(text);
  }

  async listFiles(): Promise<string[]> {
    const place = { workspace: this.settings.workspace, processes: this.project.processes };
    const added = this.checkout.folders.added.map((folder) => relative(place.workspace, folder));
    const { signal } = new AbortController();
    const listings = await Promise.all([".", ...added].map((folder) => listFilesIn(place, folder, () => true, signal)));
    return [...new Set(listings.flatMap(({ files }) => files))];
  }

  /** The names in a folder as the user typed it, such as `../` or `~/notes/`. A folder's name ends with a slash. */
  async listFolder(typed: string): Promise<string[]> {
    const entries = await readdir(resolveTyped(this.settings.workspace, typed), { withFileTypes: true });
    return entries.map((entry) => entry.name + (entry.isDirectory() ? "/" : "")).sort();
  }

  /** The skills, command files and MCP prompts that a message can call. If two have the same name, the first wins. */
  get prompts(): CallablePrompt[] {
    const all = this.engines.flatMap((engine) => engine.listPrompts?.(this.checkout) ?? []);
    return all.filter(({ name, isSkill }) => isSkill || this.findPrompt(name)?.needsIdle);
  }

  findPrompt(name: string): { needsIdle: boolean } | undefined {
    return this.engines.map((engine) => engine.findPrompt?.(name, this.checkout)).find(Boolean);
  }

  get tools(): ListedTool[] {
    return this.project.toolbox.list();
  }

  /** The rules that the user has saved. */
  get rules(): readonly string[] {
    return this.project.rules.all;
  }

  /** Saves a rule and returns it in its stored form. Throws if the text is not a valid rule. */
  saveRule(typed: string): string {
    const rule = checkedRule(typed);
    this.project.rules.add([rule]);
    return rule;
  }

  removeRule(rule: string): void {
    this.project.rules.remove(rule);
  }

  /** The workspace, and then the added folders. */
  get folders(): string[] {
    return this.checkout.folders.roots;
  }

  /** Adds a folder to the workspace until Reins exits. Returns its real path. */
  addFolder(typed: string): string {
    const path = checkedFolder(typed, this.settings.workspace);
    this.checkout.folders.add(path);
    return path;
  }

  /** Interrupts every conversation, and waits until their logs are complete. */
  async stop(): Promise<void> {
    await Promise.all([...this.#conversations, ...this.#copies].map((each) => each.stop()));
  }

  /** Closes the conversations, and ends every process that was started here. */
  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    this.first.#copies.delete(this);
    await Promise.all([...this.#conversations, ...this.#copies].map((each) => each.close()));
    await (this.within ? this.checkout : this.project).close();
  }
}
