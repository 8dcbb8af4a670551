import type { Offer } from "../../../session/commands/session.ts";
import type { Conversation } from "../../../session/conversation.ts";
import type { Draft } from "../input/draft.ts";
import { ChatWindow } from "./chat-window.ts";
import type { ConversationView } from "./conversation-view.ts";
import { Dialogs } from "./dialogs.ts";
import type { Display } from "./display.ts";
import { Outbox } from "./outbox.ts";

/** All of the screen's state that belongs to one conversation. */
export class Tab {
  readonly conversation: Conversation;
  readonly chatWindow = new ChatWindow();
  readonly dialogs: Dialogs;
  readonly outbox: Outbox;
  /** Each one stops a `!command` that is running. */
  readonly shellCommands = new Set<AbortController>();
  #offer?: Offer;

  constructor(
    readonly view: ConversationView,
    readonly draft: Draft,
    display: Display,
  ) {
    this.conversation = view.conversation;
    this.dialogs = new Dialogs(display);
    this.outbox = new Outbox(view.conversation.waiting, draft);
  }

  /** Whether Esc has something to interrupt. */
  get working(): boolean {
    return this.view.activity !== undefined || this.shellCommands.size > 0;
  }

  get offer(): Offer | undefined {
    return this.#offer?.stillApplies?.() === false ? undefined : this.#offer;
  }

  setOffer(offer: Offer | undefined): void {
    this.#offer = offer;
  }

  endSearch(): void {
    this.chatWindow.search = undefined;
    this.chatWindow.scroller.top = undefined;
  }
}
