import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import {
  type Ending,
  type Event,
  type EventOf,
  type Mode,
  type Remark,
  startsTurn,
  type UserMessage,
} from "../core/events.ts";
import { type History, inEffect } from "../core/history.ts";
import type { Channel, Delta } from "../core/log.ts";
import type { Approver, Openings, Verdict } from "../core/tool.ts";
import { compose, type Language, UserError } from "../i18n/phrase.ts";
import { settings as settingPhrases } from "../i18n/settings.ts";
import { stored } from "../i18n/stored.ts";
import type { Connection } from "../settings/connection.ts";
import { connectionOf } from "../settings/settings.ts";
import type { Review, Scope } from "../views/review.ts";
import { type UndoOptions, type UndoReport, undoLines } from "../views/undo-report.ts";
import type { ConversationLog } from "./conversation-log.ts";
import { type ModelInfo, Models } from "./models.ts";
import { Permissions } from "./permissions.ts";
import type { Services } from "./services.ts";
import { Snapshots } from "./stages/snapshots.ts";
import { Subagents } from "./subagents.ts";
import { type Finished, TurnRunner } from "./turns.ts";
import type { Undo } from "./undo.ts";

export type { Finished };

export interface ConversationOptions {
  /** Absent where nobody can be asked. */
  approve?: Approver;
  /** The conversation that the user comes from. Its mode and its model carry over. */
  previous?: Conversation;
}

/** One conversation, with its own log, model, mode and gate. It does one thing at a time. */
export class Conversation {
  readonly id: string;
  readonly events: Pick<Channel<Event>, "listen">;
  readonly deltas: Pick<Channel<Delta>, "listen">;
  readonly #services: Services;
  readonly #conversationLog: ConversationLog;
  readonly #permissions: Permissions;
  readonly #turns: TurnRunner;
  readonly #subagents: Subagents;
  readonly #snapshots: Snapshots;
  #models?: Models;
  #running?: { stop: AbortController; done: Promise<unknown> };
  #closed = false;

  /** Use `Workspace.open`. */
  constructor(services: Services, conversationLog: ConversationLog, { approve, previous }: ConversationOptions) {
    const { connection, mode } = services.settings;
    this.id = conversationLog.id;
    this.events = conversationLog.log.events;
    this.deltas = conversationLog.log.deltas;
    this.#services = services;
    this.#conversationLog = conversationLog;
    this.#permissions = new Permissions(services, conversationLog.root, () => conversationLog.read());
    this.#permissions.begin(previous?.mode ?? mode, conversationLog.mode);
    this.events.listen((event) => this.#permissions.follow(event));
    const models = (): Models => this.#requireModels();
    this.#snapshots = new Snapshots(services, conversationLog);
    const shared = {
      services,
      conversationLog,
      models,
      permissions: this.#permissions,
      snapshots: this.#snapshots,
      oneQuestion: pLimit(1),
      oneHook: pLimit(1),
    };
    this.#subagents = new Subagents({ ...shared, approve: () => this.#turns.approve });
    this.#turns = new TurnRunner({ ...shared, approve, delegate: this.#subagents.delegate });
    if (previous) this.#models = previous.#models;
    else if (!(connection instanceof UserError)) this.connect(connection);
  }

  /** All that it holds so far. */
  read(): Event[] {
    return this.#conversationLog.read();
  }

  /** What the model is sent. */
  get history(): Readonly<History> {
    return this.#conversationLog.history;
  }

  /** Its first event, once it has begun. */
  get session(): EventOf<"session"> | undefined {
    return this.#conversationLog.session;
  }

  /** The name that the user gave it, or else its first words. */
  get title(): string {
    return this.#services.store.nameOf(this.id) ?? this.session?.title ?? "";
  }

  rename(name: string): void {
    this.#services.store.rename(this.id, this.#conversationLog.log.mask(name));
  }

  get saved(): boolean {
    return this.#conversationLog.saved;
  }

  get busy(): boolean {
    return this.#running !== undefined;
  }

  get closed(): boolean {
    return this.#closed;
  }

  get mode(): Mode {
    return this.#permissions.mode;
  }

  setMode(mode: Mode): void {
    this.#permissions.mode = mode;
    this.#conversationLog.noteMode(mode);
  }

  /** The user has answered a card with "in the sandbox from now on". Choosing a mode ends that. */
  get sandboxChosen(): boolean {
    return this.#permissions.sandboxChosen;
  }

  /** The hosts and folders that commands of the last turn ran into, and that could be opened to them. */
  get openings(): Openings {
    return this.#permissions.openings;
  }

  open(openings: Openings): void {
    this.#permissions.open(openings);
  }

  /** What the gate would say to a command line. Nothing runs. */
  judge(line: string): Verdict {
    return this.#permissions.judge({ kind: "command", line }, "run_command");
  }

  get model(): ModelInfo | undefined {
    return this.#models?.info;
  }

  /** Throws what to set, if there is no model to talk to. */
  requireModel(): ModelInfo {
    return this.#requireModels().info;
  }

  /** Counts from the next request. */
  connect(connection: Connection): void {
    this.#models = new Models(connection, this.#services);
    if (connection.endpoint.apiKey) this.#services.secrets.addKey("API_KEY", connection.endpoint.apiKey);
  }

  /** Runs one turn. Only what was `typed`, and not piped in, can call a prompt. */
  send(message: UserMessage, { offerTools = true, typed = message.text } = {}): Promise<Finished> {
    return this.exclusively(async (signal) => {
      await this.#recover();
      return this.#turns.run(message, { offerTools, typed }, signal);
    });
  }

  /** A turn in which a subagent reviews the uncommitted changes, or a branch. Its findings are the answer. */
  reviewChanges(branch: string, language: Language): Promise<Finished> {
    return this.exclusively(async (signal) => {
      const { reviewer, reviewTask } = await import("./code-review.ts");
      const { log, root } = this.#conversationLog;
      const about = { conversation: root, language: language === "zh" ? "Chinese" : "English" };
      const task = await reviewTask(branch, about, this.#services, signal);
      const instead = async (): Promise<Ending> => {
        const { answer, ...ending } = await this.#subagents.run(reviewer(this.#services), task, signal);
        if (ending.reason === "done" || ending.reason === "limit")
          log.append({ type: "reply", text: answer, calls: [], usage: {} });
        return ending;
      };
      await this.#recover();
      return this.#turns.run({ text: `/review ${branch}`.trim() }, { instead }, signal);
    });
  }

  /** Messages that join the turn under way, before its next request. A front end adds them, and may take them back. */
  get waiting(): UserMessage[] {
    return this.#turns.waiting;
  }

  compact(focus?: string): ReturnType<TurnRunner["compact"]> {
    return this.exclusively((signal) => this.#turns.compact(focus, signal));
  }

  /** Makes these the steps of the conversation's workflow. */
  adoptPlan(goal: string, titles: string[]): void {
    this.#conversationLog.log.append({ type: "plan", goal, steps: titles.map((title) => ({ title, status: "todo" })) });
  }

  /** The turns that can be taken back, oldest first. */
  turns(): EventOf<"user">[] {
    return inEffect(this.read()).filter(startsTurn);
  }

  undo(options: UndoOptions = {}): Promise<UndoReport> {
    return this.exclusively(async () => (await this.#loadUndo()).run("undo", options));
  }

  redo(options: Pick<UndoOptions, "dryRun"> = {}): Promise<UndoReport> {
    return this.exclusively(async () => (await this.#loadUndo()).run("redo", options));
  }

  /** The system prompt and the tools that the next request would carry. */
  setup(): ReturnType<TurnRunner["setup"]> {
    return this.#turns.setup();
  }

  /** What the conversation, or its last turn, has changed. */
  async changes(scope: Scope): Promise<Review> {
    const { reviewOf } = await import("./review.ts");
    const services = this.#services;
    await services.folders.settled();
    const parts = { services, conversationLog: this.#conversationLog, snapshots: this.#snapshots };
    return reviewOf(scope, { ...parts, exclusively: (work) => this.exclusively(work) });
  }

  /** The model gets it with the next message, or with the next request of a turn under way. */
  comment(remark: Omit<Remark, "action">): void {
    const { path, line, diff, comment } = remark;
    if (this.busy)
      this.waiting.push({ text: `${path}:${line}: ${comment}`, attachments: [{ name: path, text: diff }] });
    else this.#conversationLog.log.append({ type: "review", action: "comment", ...remark });
  }

  /** Turns, compactions and undos never overlap, and each can be interrupted. */
  async exclusively<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    if (this.#closed || this.busy) throw new UserError(this.#closed ? stored.closed : stored.busy);
    const stop = new AbortController();
    // Each call of a reply may listen to it.
    setMaxListeners(0, stop.signal);
    const done = Promise.resolve(stop.signal).then(work);
    this.#running = { stop, done };
    try {
      return await done;
    } finally {
      this.#running = undefined;
    }
  }

  interrupt(): void {
    this.#running?.stop.abort();
  }

  /** Interrupts, and waits until the log is whole. A failure goes to whoever started the work. */
  async stop(): Promise<void> {
    this.interrupt();
    await Promise.allSettled([this.#running?.done]);
  }

  async close(): Promise<void> {
    this.#closed = true;
    if (this.busy) await this.stop();
    this.#conversationLog.close();
  }

  /** Loaded when it is needed, so that no start waits for it. */
  async #loadUndo(): Promise<Undo> {
    const { Undo } = await import("./undo.ts");
    return new Undo(this.#services.folders, this.#conversationLog);
  }

  /** What a kill left open must be settled before anything changes again. */
  async #recover(): Promise<void> {
    const { folders, warn } = this.#services;
    if (this.#conversationLog.openSteps(folders).length === 0) return;
    const finished = await (await this.#loadUndo()).recover(true);
    if (finished) warn(compose((language) => undoLines(finished, language).join("\n")));
  }

  #requireModels(): Models {
    const models = this.#models ?? new Models(connectionOf(this.#services.settings), this.#services);
    if (!models.main.name) throw new UserError(settingPhrases.noModel("REINS_MODEL"), 2);
    return models;
  }
}
