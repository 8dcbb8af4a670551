import { drawReply } from "../draw/chat-items.ts";
import type { Look } from "../draw/look.ts";
import { clean } from "../text/lines.ts";
import { Markdown } from "../text/markdown.ts";
import type { ConversationView } from "./conversation-view.ts";

/** Draws a streaming reply incrementally, so that each frame processes only the new text. */
export class StreamingReply {
  readonly #markdown: Markdown;
  /** The complete lines, cleaned for drawing, and the length of the reply that they cover. */
  #cleaned = { text: "", length: 0 };
  #drawn = { length: 0, lines: [] as string[] };

  constructor(
    private readonly live: ConversationView["live"],
    private readonly look: Look,
  ) {
    this.#markdown = new Markdown(look.columns);
  }

  get lines(): string[] {
    const { text, reasoning } = this.live;
    const length = text.length + reasoning.length;
    if (length === this.#drawn.length) return this.#drawn.lines;
    const end = text.lastIndexOf("\n") + 1;
    this.#cleaned = { text: this.#cleaned.text + clean(text.slice(this.#cleaned.length, end)), length: end };
    const answer = this.#markdown.draw(this.#cleaned.text + clean(text.slice(end)));
    this.#drawn = { length, lines: drawReply(reasoning, answer, this.look, true) };
    return this.#drawn.lines;
  }
}
