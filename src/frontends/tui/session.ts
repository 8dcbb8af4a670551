import type { UserMessage } from "../../core/events.ts";
import { COMMANDS } from "../../features/index.ts";
import type { Offer, Outcome, ScreenControls, TerminalControls } from "../../session/commands/session.ts";
import type { Conversation } from "../../session/conversation.ts";
import type { Workspace } from "../../session/workspace.ts";
import { oneLine } from "../../util/format.ts";
import { type Language, phraseOf } from "../../util/phrase.ts";
import { common } from "../../views/texts/common.ts";
import { find } from "./actions/search.ts";
import { runShellCommand } from "./actions/shell-command.ts";
import { closeTab, leave, pickTab } from "./actions/tabs.ts";
import type { Host, ScreenContext } from "./context.ts";
import { ScreenPrompter } from "./prompter.ts";
import type { Display } from "./state/display.ts";
import type { Tab } from "./state/tab.ts";
import { glyphs } from "./text/glyphs.ts";
import { texts } from "./texts.ts";
import { offerNextStep } from "./turns.ts";

const CLOCK_POLL_MS = 1000;
const BAR_COLUMNS = 24;

/** One conversation in the terminal UI. It keeps updating its own tab, even while another tab is visible. */
export class ScreenSession implements ScreenContext {
  readonly frontEnd = "screen";
  readonly commands = COMMANDS;
  readonly conversation: Conversation;
  readonly display: Display;
  readonly language: Language;
  readonly prompter: ScreenPrompter;
  readonly terminal: TerminalControls;
  readonly screen: ScreenControls;

  constructor(
    readonly tab: Tab,
    readonly workspace: Workspace,
    readonly host: Host,
  ) {
    const { display } = host;
    this.conversation = tab.conversation;
    this.display = display;
    this.language = display.language;
    this.prompter = new ScreenPrompter(tab, display);
    this.terminal = {
      switchTo: (choice, next = workspace) => host.switchTo(this, choice, next),
      leave: () => this.attempt(() => leave(this)),
      copy: (text) => display.copy(text),
      takeOver: (terminal, line) =>
        display.terminal.takeOver(terminal, texts.hasKeyboard(oneLine(line, 40))[this.language]),
      runShellCommand: (line) => runShellCommand(this, line),
    };
    this.screen = {
      pickTab: () => pickTab(this),
      closeTab: () => closeTab(this),
      aside: async (question, answer) => (await import("./actions/aside.ts")).showAside(this, question, answer),
      offer: (offer) => this.#offer(offer),
      giveBack: (text) => tab.draft.giveBack([text]),
      find: (text) => find(this, text),
      toggleTrace: () => {
        display.layout.traceHidden = !display.layout.traceHidden;
      },
      drawBar: (share) => glyphs().block.repeat(Math.ceil(share * BAR_COLUMNS)),
      review: async (review, scope) => (await import("./actions/review.ts")).showReview(this, review, scope),
    };
  }

  get busy(): boolean {
    return this.tab.view.activity !== undefined;
  }

  /** Sends a message. It starts a turn, or joins the turn that is running. */
  async send(message: UserMessage): Promise<void> {
    const { outbox, draft } = this.tab;
    const whole = outbox.prepare(message, draft.partsOf(message.text));
    if (this.busy) this.conversation.waiting.push(whole);
    else await this.#runTurn(whole);
  }

  /**
   * Handles the end of a turn, which the chat already shows. If the turn did not finish, queued messages return to the
   * input box.
   */
  report({ reason }: Outcome): void {
    if (reason !== "done") this.#takeBackWaiting();
  }

  attempt(work: () => unknown): void {
    void this.#attempt(work);
  }

  #offer(offer: Offer): void {
    this.tab.setOffer(offer);
    const { acceptAt } = offer;
    if (acceptAt === undefined) return;
    // The clock is polled, since one long timer would stand still while the computer sleeps.
    const timer = setInterval(() => {
      const isWithdrawn = this.tab.offer !== offer || this.conversation.closed;
      if (!isWithdrawn && Date.now() < acceptAt) return;
      clearInterval(timer);
      if (!isWithdrawn) this.attempt(() => offer.accept());
    }, CLOCK_POLL_MS).unref();
  }

  async #attempt(work: () => unknown): Promise<void> {
    try {
      await work();
      await this.#sendWaiting();
    } catch (error) {
      this.prompter.say(phraseOf(error), "failed");
      if (!this.busy) this.#takeBackWaiting();
    } finally {
      this.display.pacer.soon();
    }
  }

  async #runTurn(message: UserMessage): Promise<void> {
    const turn = await this.prompter.during(common.working, () => this.conversation.send(message));
    if (turn.reason === "error" && turn.failure.kind === "hookRefused") this.tab.outbox.giveBack(message);
    else await offerNextStep(this, turn, this.tab.view.trace.receipt);
    this.report(turn);
  }

  /** A message that came too late to join a turn starts the next one. */
  async #sendWaiting(): Promise<void> {
    while (!this.busy && !this.conversation.busy && !this.conversation.closed) {
      const message = this.conversation.waiting.shift();
      if (!message) return;
      await this.#runTurn(message);
    }
  }

  #takeBackWaiting(): void {
    while (this.conversation.waiting.length > 0) this.tab.outbox.takeBack();
  }
}
