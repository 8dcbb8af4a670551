import type { Attachment, UserMessage } from "../../../core/events.ts";
import type { Draft } from "../input/draft.ts";

/** What is on its way to the model: the output of the user's own commands, and messages that wait for a turn. */
export class Outbox {
  readonly #shared: Attachment[] = [];
  /** The text parts and shared output of each message, kept in case the message returns to the input box. */
  readonly #origins = new WeakMap<UserMessage, { parts: string[]; shared: Attachment[] }>();

  constructor(
    private readonly waiting: UserMessage[],
    private readonly draft: Draft,
  ) {}

  /** Keeps the attachment, to send it with the next message. */
  share(attachment: Attachment): void {
    this.#shared.push(attachment);
  }

  /** Adds the shared output to a message. `parts` are its text as it stood in the input. */
  prepare(message: UserMessage, parts = [message.text]): UserMessage {
    const shared = this.#shared.splice(0);
    const whole = { ...message, attachments: [...shared, ...(message.attachments ?? [])] };
    this.#origins.set(whole, { parts, shared });
    return whole;
  }

  giveBack(message: UserMessage): void {
    const { parts = [message.text], shared = [] } = this.#origins.get(message) ?? {};
    this.#shared.unshift(...shared);
    this.draft.giveBack(parts);
  }

  /** Puts the newest queued message back into the input box. Returns false if there is none. */
  takeBack(): boolean {
    const message = this.waiting.pop();
    if (message) this.giveBack(message);
    return message !== undefined;
  }
}
