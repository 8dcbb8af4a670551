import { setMaxListeners } from "node:events";
import pLimit from "p-limit";
import type { Approver, SandboxGrants, Verdict } from "../core/approval.ts";
import type { Mode } from "../core/events/decision.ts";
import { type Event, type EventOf, startsTurn, type UserMessage } from "../core/events.ts";
import type { History } from "../core/history.ts";
import type { Channel, Delta } from "../core/log.ts";
import type { Asker } from "../core/question.ts";
import { listEventsInEffect } from "../core/undone.ts";
import { Jobs } from "../sandbox/jobs.ts";
import type { Connection } from "../settings/connection.ts";
import { connectionOf } from "../settings/settings.ts";
import { phraseOf, UserError } from "../util/phrase.ts";
import type { Agent } from "./agent.ts";
import type { Checkout } from "./checkout.ts";
import type { ConversationLog } from "./conversation-log.ts";
import { type ModelInfo, Models } from "./models.ts";
import { Permissions } from "./permissions.ts";
import type { Project } from "./project.ts";
import { findResumedModel } from "./resumed-model.ts";
import type { Engine, Finished, RunningAgent } from "./stages.ts";
import { StepRecorder } from "./step-recorder.ts";
import { texts } from "./texts.ts";
import { TurnRunner } from "./turn.ts";

export interface ConversationOptions {
  /** Asks the user for approval. Absent if the front end cannot ask. */
  approve?: Approver;
  /** Asks the user a question from the model. Absent if nobody can answer. */
  ask?: Asker;
  /** The conversation that the user switches from. Its mode, model and jobs carry over. */
  previous?: Conversation;
  /** If true, the previous conversation stays open and keeps its jobs. */
  isBeside?: boolean;
}

/** One conversation, with its own log, model, mode and permissions. It does one thing at a time. */
export class Conversation {
  readonly id: string;
  readonly events: Pick<Channel<Event>, "listen">;
  readonly deltas: Pick<Channel<Delta>, "listen">;
  readonly jobs: Jobs;
  /** For features that run their own turn. Use it inside `exclusively`. */
  readonly runner: TurnRunner;
  /** Settles once the log is complete, if Reins was killed during the last turn. */
  readonly recovered: Promise<void>;
  readonly #project: Project;
  readonly #conversationLog: ConversationLog;
  readonly #permissions: Permissions;
  #models?: Models;
  #running?: { stop: AbortController; done: Promise<unknown> };
  #closed = false;

  /** Do not call this directly. Use `Workspace.open`. */
  constructor(
    checkout: Checkout,
    conversationLog: ConversationLog,
    engines: readonly Engine[],
    { approve, ask, previous, isBeside }: ConversationOptions,
  ) {
    const { connection, mode } = checkout.settings;
    this.id = conversationLog.id;
    this.events = conversationLog.log.events;
    this.deltas = conversationLog.log.deltas;
    this.jobs = previous?.agent.checkout === checkout && !isBeside ? previous.jobs : new Jobs();
    this.#project = checkout.project;
    this.#conversationLog = conversationLog;
    this.#permissions = new Permissions(checkout, conversationLog.root, () => conversationLog.read());
    this.#permissions.begin(previous?.mode ?? mode, conversationLog.mode);
    this.events.listen((event) => this.#permissions.follow(event));
    const agent: Agent = {
      project: checkout.project,
      checkout,
      conversationLog,
      permissions: this.#permissions,
      steps: new StepRecorder(checkout, this.jobs, conversationLog, approve !== undefined),
      jobs: this.jobs,
      oneQuestion: pLimit(1),
      models: () => this.#requireModels(),
      approve,
      ask,
    };
    this.runner = new TurnRunner(agent, engines);
    // A conversation that opens next to another gets its own `Models`, so that a fallback in one does not switch the
    // other's model.
    if (previous?.model && isBeside) this.connect(previous.model.connection);
    else if (previous) this.#models = previous.#models;
    else if (!(connection instanceof UserError)) this.connect(connection);
    // A fork of the open conversation keeps a model that the user has only just chosen.
    const isOwnFork = previous !== undefined && conversationLog.session?.forkedFrom === previous.id;
    const usual = isOwnFork ? undefined : this.model?.connection;
    const resumed = usual && findResumedModel(conversationLog.lastModel, usual, checkout.settings, this.#project.warn);
    if (resumed) this.connect(resumed);
    const recovering = conversationLog.wasKilled ? this.runner.recover() : Promise.resolve();
    this.recovered = recovering.catch((error) => this.#project.warn(phraseOf(error)));
  }

  /** The interface for features. Front ends use the methods below. */
  get agent(): RunningAgent {
    return this.runner.agent;
  }

  /** All events so far. */
  read(): Event[] {
    return this.#conversationLog.read();
  }

  /** The messages that are sent to the model. */
  get history(): Readonly<History> {
    return this.#conversationLog.history;
  }

  /** The conversation's first event. Undefined until the conversation has started. */
  get session(): EventOf<"session"> | undefined {
    return this.#conversationLog.session;
  }

  /** The name that the user gave the conversation, or else its first words. */
  get title(): string {
    return this.agent.checkout.store.nameOf(this.id) ?? this.session?.title ?? "";
  }

  rename(name: string): void {
    this.agent.checkout.store.rename(this.id, this.#conversationLog.log.mask(name));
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

  /** Whether the user chose "in the sandbox" on an approval card. Choosing a mode resets it. */
  get sandboxChosen(): boolean {
    return this.#permissions.sandboxChosen;
  }

  /** The hosts and folders that the sandbox blocked in the last turn, and that the user could allow. */
  get grants(): SandboxGrants {
    return this.#permissions.listGrants();
  }

  open(grants: SandboxGrants): void {
    this.#permissions.open(grants);
  }

  /** Returns whether a command line would be allowed, denied or need approval, without running it. */
  judge(line: string): Verdict {
    return this.#permissions.judge({ kind: "command", line }, "run_command");
  }

  get model(): ModelInfo | undefined {
    return this.#models?.info;
  }

  /** If no model is configured, throws an error that says what to set. */
  requireModel(): ModelInfo {
    return this.#requireModels().info;
  }

  /** Switches to another endpoint or model, starting with the next request. */
  connect(connection: Connection): void {
    this.#models = new Models(connection, this.#project);
    if (connection.endpoint.apiKey) this.#project.secrets.addKey("API_KEY", connection.endpoint.apiKey);
  }

  /** Runs one turn. Only the `typed` text can call a skill or prompt; piped input cannot. */
  send(message: UserMessage, { offerTools = true, typed = message.text } = {}): Promise<Finished> {
    return this.exclusively((signal) => this.runner.run(message, { offerTools, typed }, signal));
  }

  /** Queued messages, which join the running turn before its next request. A front end may add and remove them. */
  get waiting(): UserMessage[] {
    return this.runner.waiting;
  }

  compact(focus?: string): ReturnType<TurnRunner["compact"]> {
    return this.exclusively((signal) => this.runner.compact(focus, signal));
  }

  /** The turns that can be undone, oldest first. */
  turns(): EventOf<"user">[] {
    return listEventsInEffect(this.read()).filter(startsTurn);
  }

  /** The system prompt and the tools that the next request would carry. */
  setup(): ReturnType<TurnRunner["setup"]> {
    return this.runner.setup();
  }

  /**
   * Runs `work` as the conversation's only activity, so that turns, compactions and undos never overlap. It can be
   * interrupted.
   */
  async exclusively<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    if (this.#closed || this.busy) throw new UserError(this.#closed ? texts.closed : texts.busy);
    const stop = new AbortController();
    // Remove the listener limit, because every tool call of a reply may add a listener to this signal.
    setMaxListeners(0, stop.signal);
    const done = this.recovered.then(() => work(stop.signal));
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

  /** Interrupts the work, and waits until the log is complete. Errors go to the caller that started the work. */
  async stop(): Promise<void> {
    this.interrupt();
    await Promise.allSettled([this.#running?.done]);
  }

  async close(): Promise<void> {
    this.#closed = true;
    if (this.busy) await this.stop();
    else if (this.#conversationLog.wasKilled) await this.recovered;
    this.#conversationLog.close();
  }

  #requireModels(): Models {
    const models = this.#models ?? new Models(connectionOf(this.#project.settings), this.#project);
    if (!models.main.name) throw new UserError(texts.noModel("REINS_MODEL"), 2);
    return models;
  }
}
