import { Agent } from "../agent/agent.ts";
import type { Attachment } from "../core/events.ts";
import { type Answer, type ApprovalRequest, untilAborted } from "../core/tool.ts";
import { consent } from "../i18n/consent.ts";
import { type Language, type Phrase, phraseOf, UserError } from "../i18n/phrase.ts";
import { screen } from "../i18n/screen.ts";
import { stored } from "../i18n/stored.ts";
import type { Settings } from "../settings/settings.ts";
import { filesIn } from "../tools/list-files.ts";
import type { Section } from "../views/row-detail.ts";
import { ConversationView, type Tone } from "./conversation-view.ts";
import { ChatPane } from "./draw/chat-pane.ts";
import { Completions } from "./input/completions.ts";
import { Composer } from "./input/composer.ts";
import { InputHistory } from "./input/history.ts";
import { Pacer } from "./pacer.ts";
import { ApprovalCard, type Reply } from "./panels/approval.ts";
import { Pager } from "./panels/pager.ts";
import type { Done, Panel } from "./panels/panel.ts";
import { Picker, type Question } from "./panels/picker.ts";
import { Prompt, type Request } from "./panels/prompt.ts";
import type { Terminal } from "./terminal.ts";

/** Why the screen closed. */
export type Exit = "leave" | "restart" | "demo";

const FLASH_MS = 2500;

/** All that is on the screen, kept outside React, and the ways to ask the user something. */
export class Ui {
  readonly agent: Agent;
  readonly session: ConversationView;
  readonly composer: Composer;
  readonly chatPane = new ChatPane();
  readonly pacer = new Pacer(() => this.#tickMs());
  /** The last one has the keyboard. */
  readonly panels: Panel[] = [];
  readonly view = { unfolded: false, traceHidden: false, copying: false };
  /** The output of the user's own commands, which goes with their next message. */
  readonly shared: Attachment[] = [];
  card?: ApprovalCard;
  /** What Enter on an empty input would do now. */
  offer?: { hint: Phrase; accept(): Promise<void> };
  /** A passing word in the footer. */
  flashed?: { phrase: Phrase; until: number };
  leave!: (exit: Exit) => void;
  readonly left = new Promise<Exit>((resolve) => {
    this.leave = resolve;
  });

  constructor(
    settings: Settings,
    readonly language: Language,
    readonly terminal: Terminal,
    commands: (ui: Ui) => { name: string; note: string }[],
  ) {
    this.agent = new Agent(settings, {
      approve: (request, signal) => this.#approve(request, signal),
      warn: (phrase) => this.say(phrase, "warning"),
    });
    this.session = new ConversationView(this.agent, this.pacer.soon);
    const completions = new Completions(
      () => commands(this),
      () => this.#listFiles(),
      this.pacer.soon,
    );
    this.composer = new Composer(new InputHistory(settings.store), completions, language);
  }

  say(words: Phrase | string, tone: Tone = "info", tight = false): void {
    this.session.chat.items.push({
      type: "said",
      text: typeof words === "string" ? words : words[this.language],
      tone,
      tight,
    });
    this.pacer.soon();
  }

  flash(phrase: Phrase): void {
    this.flashed = { phrase, until: Date.now() + FLASH_MS };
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
    const { session } = this;
    if (session.activity) throw new UserError(stored.busy);
    session.activity = { label, since: Date.now() };
    this.offer = undefined;
    this.pacer.now();
    try {
      return await work();
    } finally {
      session.activity = undefined;
      session.trace.abandon(Date.now());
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
      this.pacer.now();
    });
  }

  pick<Value>(question: Question<Value>): Promise<Value | undefined> {
    return this.open((done) => new Picker(question, done));
  }

  ask(request: Request, signal?: AbortSignal): Promise<string | undefined> {
    return this.open((done) => new Prompt(request, done), signal);
  }

  page(title: string, sections: Section[]): Promise<unknown> {
    return this.open(
      (done) => new Pager(title, sections, { close: () => done(undefined), copy: (text) => this.copy(text) }),
    );
  }

  /** Backing out of an edit or a reason brings the card back. */
  async #approve(request: ApprovalRequest, signal: AbortSignal): Promise<Answer> {
    const { language } = this;
    this.terminal.bell();
    for (;;) {
      const answered = new Promise<Reply>((resolve) => {
        this.card = new ApprovalCard(request, this.agent.settings.workspace, language, (reply) => {
          this.card = undefined;
          resolve(reply);
        });
      });
      this.pacer.now();
      const reply = await untilAborted(answered, signal).finally(() => {
        this.card = undefined;
      });
      if (reply === "yes" || reply === "no") return { allowed: reply === "yes" };
      if (reply === "always") return { allowed: true, always: true };
      const line = request.effect.kind === "command" ? request.effect.line : "";
      const text = await this.ask(
        reply === "edit"
          ? { title: consent.editTitle[language], initial: line }
          : { title: consent.tellTitle[language] },
        signal,
      );
      if (reply === "tell" && text !== undefined) return { allowed: false, comment: text || undefined };
      if (text) return { allowed: true, command: text === line.trim() ? undefined : text };
    }
  }

  async #listFiles(): Promise<string[]> {
    const { settings, processes } = this.agent.workshop;
    return (await filesIn({ workspace: settings.workspace, processes }, ".", () => true, new AbortController().signal))
      .files;
  }

  #tickMs(): number | undefined {
    if (this.session.activity) return this.session.trace.open.some(({ status }) => status === "waiting") ? 1000 : 100;
    const left = (this.flashed?.until ?? 0) - Date.now();
    return left > 0 ? left + 10 : undefined;
  }
}
