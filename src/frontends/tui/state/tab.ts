import type { JobTerminal, Offer } from "../../../session/commands/session.ts";
import type { Conversation } from "../../../session/conversation.ts";
import type { Settings } from "../../../settings/settings.ts";
import type { Draft } from "../input/draft.ts";
import type { Aside } from "./aside.ts";
import { ChatWindow } from "./chat-window.ts";
import { ConversationView } from "./conversation-view.ts";
import { Dialogs } from "./dialogs.ts";
import type { Display } from "./display.ts";
import { Outbox } from "./outbox.ts";

export type TabState = "empty" | "working" | "waiting" | "paused" | "done" | "stopped" | "error";

/** All of the screen's state that belongs to one conversation. */
export class Tab {
  readonly view: ConversationView;
  readonly chatWindow = new ChatWindow();
  readonly dialogs: Dialogs;
  readonly outbox: Outbox;
  /** An abort controller for each `!command` that is running. */
  readonly shellCommands = new Set<AbortController>();
  /** Maps the terminal of each running `!command` to its command line. */
  readonly shellTerminals = new Map<JobTerminal, string>();
  aside?: Aside;
  #offer?: Offer;
  #isInView = false;

  constructor(
    readonly conversation: Conversation,
    settings: Settings,
    readonly draft: Draft,
    private readonly display: Display,
  ) {
    this.view = new ConversationView(conversation, settings, this.changed, () => {
      if (this.#isInView) display.pacer.soonForReply();
    });
    this.dialogs = new Dialogs(display);
    this.outbox = new Outbox(conversation.waiting, draft);
  }

  /** Requests a redraw. Streaming in a hidden tab does not cause one. */
  readonly changed = (): void => {
    if (this.#isInView) this.display.pacer.soon();
  };

  get isInView(): boolean {
    return this.#isInView;
  }

  setInView(isInView: boolean): void {
    this.#isInView = isInView;
    this.dialogs.setInView(isInView);
  }

  get state(): TabState {
    const { ending } = this.view;
    // An open question counts as blocking only if work is waiting for it. A menu that the user just opened does not
    // count.
    const isHeldUp = this.dialogs.hasQuestion && (this.working || !this.#isInView);
    if (this.dialogs.needsApproval || isHeldUp) return "waiting";
    if (this.working) return "working";
    if (this.offer?.acceptAt !== undefined) return "paused";
    if (ending === undefined) return "empty";
    if (ending === "done" || ending === "error") return ending;
    return "stopped";
  }

  /** Whether the conversation is working, is waiting for the user's answer, or will continue automatically. */
  get isActive(): boolean {
    return ["working", "waiting", "paused"].includes(this.state);
  }

  get hasDraft(): boolean {
    return this.draft.editor.text !== "";
  }

  /** Whether closing the conversation would stop or lose something. */
  get hasUnfinishedWork(): boolean {
    return this.isActive || this.hasDraft || this.conversation.jobs.runningCount > 0;
  }

  /** Whether Esc has something to interrupt. */
  get working(): boolean {
    return this.view.activity !== undefined || this.conversation.busy || this.shellCommands.size > 0;
  }

  get offer(): Offer | undefined {
    return this.#offer?.stillApplies?.() === false ? undefined : this.#offer;
  }

  setOffer(offer: Offer | undefined): void {
    this.#offer = offer;
  }

  /** Closes the side question, and moves the answer received so far into the chat. */
  closeAside(): void {
    if (!this.aside) return;
    const { question, answer, stop } = this.aside;
    stop.abort();
    if (answer) this.view.chat.items.push({ type: "sideAnswer", question, answer });
    this.aside = undefined;
  }

  /** Stops everything that the conversation has started, including its jobs. */
  async stop(): Promise<void> {
    const { conversation } = this;
    this.closeAside();
    for (const command of this.shellCommands) command.abort();
    await conversation.close();
    await Promise.all(conversation.jobs.all.filter(({ exit }) => !exit).map((job) => job.stop()));
  }

  endSearch(): void {
    this.chatWindow.search = undefined;
    this.chatWindow.scroller.top = undefined;
  }
}
