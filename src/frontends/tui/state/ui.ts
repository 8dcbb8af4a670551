import type { Conversation } from "../../../agent/conversation.ts";
import { type ConversationChoice, Workspace } from "../../../agent/workspace.ts";
import type { Attachment, UserMessage } from "../../../core/events.ts";
import type { Approver } from "../../../core/tool.ts";
import { type Language, type Phrase, phraseOf, UserError } from "../../../i18n/phrase.ts";
import { screen } from "../../../i18n/screen.ts";
import { stored } from "../../../i18n/stored.ts";
import type { Settings } from "../../../settings/settings.ts";
import type { Section } from "../../../views/section.ts";
import { Completions } from "../input/completions.ts";
import { Draft } from "../input/draft.ts";
import { InputHistory } from "../input/history.ts";
import type { Terminal } from "../terminal.ts";
import type { Approval } from "./approval.ts";
import { ChatWindow } from "./chat-window.ts";
import { Consent } from "./consent.ts";
import { ConversationView, type Tone } from "./conversation-view.ts";
import { Pacer } from "./pacer.ts";
import { Pager } from "./pager.ts";
import type { Done, Panel } from "./panel.ts";
import { Picker, type Question } from "./picker.ts";
import { Prompt, type Request } from "./prompt.ts";

/** Why the screen closed. */
export type Exit = "leave" | "restart" | "demo";

const FLASH_MS = 2500;
const TICK_MS = { spinner: 100, clock: 1000 };
/** Whoever has waited this long has probably looked away. */
const LONG_WAIT_MS = 10_000;

/** All that is on the screen, kept outside React, and the ways to ask the user something. */
export class Ui {
  readonly workspace: Workspace;
  conversationView: ConversationView;
  readonly draft: Draft;
  readonly chatWindow = new ChatWindow();
  readonly pacer = new Pacer(() => this.#tickMs());
  /** The last one has the keyboard. */
  readonly panels: Panel[] = [];
  readonly view: { unfolded: boolean; traceHidden: boolean; copying: boolean; tracePercent?: number };
  /** The output of the user's own commands, which goes with their next message. */
  readonly shared: Attachment[] = [];
  /** Each stops one of the user's own commands. */
  readonly ownCommands = new Set<AbortController>();
  /** What each waiting message was made of, in case it is taken back. */
  readonly origins = new WeakMap<UserMessage, { parts: string[]; shared: Attachment[] }>();
  card?: Approval;
  /** What Enter on an empty input would do now. */
  offer?: { hint: Phrase; accept(): Promise<void> };
  /** A passing word in the footer. */
  flashed?: Phrase;
  #flashEnd?: NodeJS.Timeout;
  lastKeyAt = 0;
  leave!: (exit: Exit) => void;
  readonly left = new Promise<Exit>((resolve) => {
    this.leave = resolve;
  });
  readonly #consent = new Consent(this);

  constructor(
    settings: Settings,
    choice: ConversationChoice,
    readonly language: Language,
    readonly terminal: Terminal,
    commands: (ui: Ui) => { name: string; note: string }[],
  ) {
    // The first warnings may come while the first conversation is being opened.
    const warn = (phrase: Phrase): void => queueMicrotask(() => this.say(phrase, "warning"));
    this.view = {
      unfolded: false,
      traceHidden: false,
      copying: false,
      tracePercent: settings.config.screen?.trace_percent,
    };
    this.workspace = new Workspace(settings, warn);
    this.conversationView = this.#open(choice);
    const completions = new Completions(
      () => commands(this),
      () => this.workspace.listFiles(),
      this.pacer.soon,
    );
    this.draft = new Draft(new InputHistory(settings.store, warn), completions, language);
  }

  get conversation(): Conversation {
    return this.conversationView.conversation;
  }

  /** Moves to another conversation, in the same mode and with the same model. */
  switchTo(choice: ConversationChoice): void {
    const previous = this.conversation;
    if (previous.busy) throw new UserError(stored.busy);
    const next = this.#open(choice, previous);
    if (next.conversation !== previous) void previous.close();
    this.conversationView = next;
    this.chatWindow.scroller.top = undefined;
    this.shared.length = 0;
    this.offer = undefined;
  }

  say(words: Phrase | string, tone: Tone = "info", tight = false): void {
    this.conversationView.chat.items.push({
      type: "said",
      text: typeof words === "string" ? words : words[this.language],
      tone,
      tight,
    });
    this.pacer.soon();
  }

  flash(phrase: Phrase): void {
    const end = (): void => {
      this.flashed = undefined;
      this.pacer.soon();
    };
    clearTimeout(this.#flashEnd);
    this.#flashEnd = setTimeout(end, FLASH_MS).unref();
    this.flashed = phrase;
    this.pacer.soon();
  }

  copy(text: string): void {
    this.terminal.copy(text);
    this.flash(screen.copied);
  }

  /** Runs what the user asked for. A failure becomes a notice and never ends the program. */
  attempt(work: () => unknown): void {
    (async () => work())()
      .catch((error) => this.say(phraseOf(error), "failed"))
      .finally(this.pacer.soon);
  }

  /** Shows that the user is waiting. Only one thing is waited for at a time. */
  async during<Value>(label: Phrase, work: () => Promise<Value>): Promise<Value> {
    const { conversationView } = this;
    if (conversationView.activity) throw new UserError(stored.busy);
    const since = Date.now();
    conversationView.activity = { label, since };
    this.offer = undefined;
    this.pacer.now();
    try {
      return await work();
    } finally {
      conversationView.activity = undefined;
      conversationView.trace.abandon(Date.now());
      if (Date.now() - Math.max(since, this.lastKeyAt) > LONG_WAIT_MS)
        this.terminal.notify(screen.isDone[this.language]);
      this.pacer.soon();
    }
  }

  /** Undefined if the user backs out. */
  open<Value>(make: (done: Done<Value>) => Panel, signal?: AbortSignal): Promise<Value | undefined> {
    return new Promise((resolve) => {
      const abort = (): void => done(undefined);
      const done: Done<Value> = (value) => {
        signal?.removeEventListener("abort", abort);
        this.panels.splice(this.panels.indexOf(panel), 1);
        this.pacer.soon();
        resolve(value);
      };
      const panel = make(done);
      signal?.addEventListener("abort", abort);
      this.panels.push(panel);
      this.card?.hide();
      this.pacer.now();
    });
  }

  pick<Value>(question: Question<Value>): Promise<Value | undefined> {
    return this.open((done) => new Picker(question, done));
  }

  ask(request: Request, signal?: AbortSignal): Promise<string | undefined> {
    return this.open((done) => new Prompt(request, done), signal);
  }

  page(title: string, sections: Section[], signal?: AbortSignal): Promise<unknown> {
    return this.open(
      (done) => new Pager(title, sections, { close: () => done(undefined), copy: (text) => this.copy(text) }),
      signal,
    );
  }

  #open(choice: ConversationChoice, previous?: Conversation): ConversationView {
    const approve: Approver = (request, signal) => this.#consent.ask(request, this.workspace.folders, signal);
    const conversation = this.workspace.open(choice, { approve, previous });
    if (conversation === previous) return this.conversationView;
    return new ConversationView(conversation, this.workspace.settings, this.pacer.soon);
  }

  #tickMs(): number | undefined {
    const { activity, trace } = this.conversationView;
    if (activity) return trace.allOpen.some(({ status }) => status === "waiting") ? TICK_MS.clock : TICK_MS.spinner;
    return this.workspace.runningJobs > 0 ? TICK_MS.clock : undefined;
  }
}
