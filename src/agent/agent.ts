import { compact } from "../core/compaction.ts";
import type { Ending, Event, Mode, PlanStep, UserMessage } from "../core/events.ts";
import { Channel, type Delta } from "../core/log.ts";
import { runTurn, type Turn } from "../core/loop.ts";
import { type Approver, untilAborted } from "../core/tool.ts";
import type { ServerConfig } from "../extensions/mcp/config.ts";
import { ConversationStore } from "../host/conversation-store.ts";
import { type Phrase, UserError } from "../i18n/phrase.ts";
import { settings as phrases } from "../i18n/settings.ts";
import { stored } from "../i18n/stored.ts";
import type { Connection } from "../settings/connection.ts";
import { connectionOf, type Settings } from "../settings/settings.ts";
import { type ConversationChoice, ConversationLog } from "./conversation-log.ts";
import { Models } from "./models.ts";
import { endingOfStep, modeNote, ROLE, systemPrompt } from "./prompt.ts";
import { Workshop } from "./workshop.ts";

/** What a front end supplies. */
export interface Front {
  /** Absent where nobody can be asked. */
  approve?: Approver;
  warn(phrase: Phrase): void;
  servers?: Record<string, ServerConfig>;
}

export type Finished = Ending & { answer: string };

/** The wiring that every front end shares: one conversation at a time, in one workspace. */
export class Agent {
  readonly events = new Channel<Event>();
  readonly deltas = new Channel<Delta>();
  readonly conversations: ConversationStore;
  readonly workshop: Workshop;
  journal!: ConversationLog;
  models?: Models;
  /** Typed while the model works. They join the turn before its next request. */
  readonly waiting: UserMessage[] = [];
  #running?: { stop: AbortController; done: Promise<unknown> };
  #step?: number;
  #closed = false;

  constructor(
    readonly settings: Settings,
    private readonly front: Front,
  ) {
    this.conversations = new ConversationStore(settings.store);
    this.workshop = new Workshop(
      settings,
      { journal: () => this.journal, window: () => this.models?.window, setPlan: (steps) => this.#setPlan(steps) },
      front.warn,
    );
    if (!(settings.connection instanceof UserError)) this.connect(settings.connection);
    this.open({});
  }

  get busy(): boolean {
    return this.#running !== undefined;
  }

  /** Loads the skills, plugins and servers. Whatever does not talk to a model can do without. */
  async load(): Promise<void> {
    const { instructions, extensions } = this.workshop;
    await Promise.all([instructions.refresh(), extensions.load(this.settings, this.front.servers)]);
  }

  /** Moves to another conversation, and returns what it holds so far. */
  open(choice: ConversationChoice): Event[] {
    if (this.busy) throw new UserError(stored.busy);
    const id = choice.id !== undefined || choice.newest ? this.conversations.find(choice.id) : undefined;
    if (id && id === this.journal.id && !choice.fork) return this.journal.read();
    const [journal, past] = ConversationLog.open(this.conversations, id, choice.fork ?? false, this.front.warn);
    this.journal?.close();
    this.journal = journal;
    this.workshop.permissions.resume(journal.mode);
    journal.log.events.listen((event) => this.events.emit(event));
    journal.log.deltas.listen((delta) => this.deltas.emit(delta));
    return past;
  }

  setMode(mode: Mode): void {
    this.workshop.permissions.mode = mode;
    this.journal.noteMode(mode);
  }

  /** Counts from the next request. */
  connect(connection: Connection): void {
    this.models = new Models(connection, this.settings);
    if (connection.endpoint.apiKey) this.workshop.secrets.addKey("API_KEY", connection.endpoint.apiKey);
  }

  /** Throws what to set, if there is no model to talk to. */
  requireModels(): Models {
    const models = this.models ?? new Models(connectionOf(this.settings), this.settings);
    if (!models.main.name) throw new UserError(phrases.noModel("REINS_MODEL"), 2);
    return models;
  }

  /** Runs one turn. */
  send(message: UserMessage, { offerTools = true } = {}): Promise<Finished> {
    return this.exclusively(async (signal) => {
      this.requireModels();
      // Endpoints refuse an empty message, and with it every later request of the conversation.
      if (!message.text.trim() && !message.brief && !message.attachments?.length)
        throw new UserError(stored.emptyMessage);
      const { journal, workshop } = this;
      workshop.secrets.discover();
      await Promise.all([workshop.instructions.refresh(), workshop.permissions.ready]);
      journal.begin(this.settings.workspace, workshop.secrets.mask(message.text));
      journal.noteMode(workshop.permissions.mode);
      this.#brief();
      this.#say(message);
      this.#step = message.step;
      this.#tick("doing");

      let answer = "";
      const stopListening = journal.log.events.listen((event) => {
        if (event.type !== "reply") return;
        answer = event.text;
        void workshop.recorder.warm();
      });
      const ran = await untilAborted(workshop.extensions.ready, signal).then(
        () => runTurn(() => this.#turn(offerTools), signal),
        (): Ending => ({ reason: "interrupted" }),
      );
      stopListening();
      const ending = message.step ? endingOfStep(ran, answer) : ran;
      await workshop.recorder.settled;
      this.#tick(ending.reason === "done" ? "done" : "todo");
      journal.log.append({ type: "ended", ...ending });
      return { ...ending, answer };
    });
  }

  compact(focus?: string): ReturnType<typeof compact> {
    const masked = focus && this.workshop.secrets.mask(focus);
    return this.exclusively((signal) => compact(this.#turn(false), signal, { focus: masked }));
  }

  /** Turns, compactions and undos never overlap, and each can be interrupted. */
  async exclusively<Value>(work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    if (this.#closed || this.busy) throw new UserError(this.#closed ? stored.closed : stored.busy);
    const stop = new AbortController();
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

  /** Interrupts, and waits until the log is whole. */
  async stop(): Promise<void> {
    this.interrupt();
    await this.#running?.done.catch(() => {});
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    await this.stop();
    await this.workshop.close();
    this.journal.close();
  }

  #turn(offerTools: boolean): Turn {
    const { journal, workshop, waiting } = this;
    const { main, window } = this.requireModels();
    return {
      log: journal.log,
      history: journal.history,
      window,
      model: main,
      gate: workshop.gateFor(journal, this.front.approve),
      maxSteps: this.settings.maxSteps,
      offerTools: offerTools && !main.endpoint.chatOnly,
      catchUp: () => {
        this.#brief();
        for (const message of waiting.splice(0)) this.#say({ ...message, steering: true });
      },
      hasWaitingMessage: () => waiting.length > 0,
    };
  }

  /** The system prompt stays as it began. What changes later travels as a note, so that the provider's cache holds. */
  #brief(): void {
    const { log, history } = this.journal;
    const { instructions, toolbox, permissions, secrets } = this.workshop;
    const role = this.settings.role?.trim() || ROLE;
    const text = secrets.mask(instructions.text);
    const system = history.system.startsWith(`${role}\n`)
      ? history.system
      : systemPrompt(role, this.settings.workspace, text);
    const tools = toolbox.list().map(({ spec }) => spec);
    if (system !== history.system || JSON.stringify(tools) !== JSON.stringify(history.tools))
      log.append({ type: "setup", system, tools });
    if (!(history.standing.get("instructions") ?? system).endsWith(text)) {
      log.append({
        type: "note",
        topic: "instructions",
        text: `The project's instructions and skills are now these:\n\n${text}`,
      });
    }
    const note = modeNote(
      this.models?.main.endpoint.chatOnly ? "chatOnly" : permissions.modeInEffect,
      history.standing.get("mode"),
    );
    if (note) log.append({ type: "note", topic: "mode", text: note });
  }

  #say({ text, brief = this.workshop.instructions.briefFor(text), attachments, ...rest }: UserMessage): void {
    const clean = (words: string): string => this.workshop.secrets.mask(words).toWellFormed();
    const masked = attachments?.map((each) => ({ ...each, text: each.text && clean(each.text) }));
    this.journal.log.append({
      type: "user",
      text: clean(text),
      brief: brief && clean(brief),
      ...rest,
      ...(masked?.length && { attachments: masked }),
    });
  }

  #setPlan(steps: PlanStep[]): void {
    if (this.#step) throw new Error("a workflow is running, and Reins keeps its checklist. Carry on with the step.");
    this.journal.log.append({ type: "plan", steps });
  }

  /** Marks the workflow step that this turn carries out. */
  #tick(status: PlanStep["status"]): void {
    const { workflow } = this.journal.history;
    if (!workflow || !this.#step) return;
    const steps = workflow.steps.map((step, i) => (i + 1 === this.#step ? { ...step, status } : step));
    this.journal.log.append({ type: "plan", steps, goal: workflow.goal });
  }
}
