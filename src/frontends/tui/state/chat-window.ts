import { stripVTControlCharacters } from "node:util";
import { drawItem, drawReply } from "../draw/chat-items.ts";
import type { Look } from "../draw/look.ts";
import { highlighter } from "../text/highlight.ts";
import { clean, mark } from "../text/lines.ts";
import { Markdown } from "../text/markdown.ts";
import { inverse, yellow } from "../text/style.ts";
import { type ConversationView, type Item, plainTextOf } from "./conversation-view.ts";
import { type Position, Scroller } from "./scroller.ts";

const LINES_ABOVE_MATCH = 3;

/**
 * The part of the conversation that is in view. Each finished item is drawn only once, until the display settings
 * change.
 */
export class ChatWindow {
  readonly scroller = new Scroller();
  /** What the user is looking for, in lower case, and where it was last found. */
  search?: { text: string; at?: Position };
  #drawn = new WeakMap<Item, string[]>();
  #look: Look = { columns: 80, language: "en", unfolded: false };
  #key = "";
  #streaming?: Streaming;

  lines(view: ConversationView, look: Look, most: number): string[] {
    this.#use(look);
    const linesOf = (index: number): string[] => this.#linesOf(view, index);
    const lines = this.scroller.view({ count: view.chat.items.length + 1, linesOf }, most);
    const { search } = this;
    return search
      ? lines.map((line) => mark(line, matchesIn(line, search.text), (text) => inverse(yellow(text))))
      : lines;
  }

  /**
   * Moves to the previous match, and wraps from the oldest to the newest. It expands collapsed output if the match is
   * there.
   */
  findNext(view: ConversationView): "found" | "unfolded" | "absent" {
    const { search } = this;
    const { items } = view.chat;
    if (!search) return "absent";
    const start = search.at ?? { block: items.length - 1, line: Infinity };
    for (let step = 0; step <= items.length; step++) {
      const block = (start.block - step + items.length) % items.length;
      const item = items[block];
      if (!item || !plainTextOf(item).toLowerCase().includes(search.text)) continue;
      const { unfolded } = this.#look;
      let lines = this.#matchingLines(view, block, search.text);
      if (lines.length === 0 && item.type !== "reply") {
        this.#use({ ...this.#look, unfolded: true });
        lines = this.#matchingLines(view, block, search.text);
      }
      const line = (lines.length > 0 ? lines : [0]).findLast((each) => step > 0 || each < start.line);
      if (line === undefined) continue;
      search.at = { block, line };
      this.scroller.show(search.at, LINES_ABOVE_MATCH);
      return unfolded === this.#look.unfolded ? "found" : "unfolded";
    }
    return "absent";
  }

  /** Finds the lines of a block that match the search text, including a match that wraps over two lines. */
  #matchingLines(view: ConversationView, block: number, wanted: string): number[] {
    const squeezed = (text: string): string =>
      stripVTControlCharacters(text)
        .toLowerCase()
        .replace(/[\s│|]/g, "");
    const target = squeezed(wanted) || wanted;
    const lines = this.#linesOf(view, block).map(squeezed);
    return lines.flatMap((line, i) => {
      const at = (line + (lines[i + 1] ?? "")).indexOf(target);
      return at >= 0 && at < line.length ? i : [];
    });
  }

  #use(look: Look): void {
    const key = `${look.columns} ${look.unfolded} ${highlighter.lowlight !== undefined}`;
    this.#look = look;
    if (key === this.#key) return;
    this.#key = key;
    this.#drawn = new WeakMap();
    this.#streaming = undefined;
  }

  /**
   * Returns the lines of one block. The streaming reply already has its final index, so a scrolled view does not jump
   * when it ends.
   */
  #linesOf({ chat, live, outputs }: ConversationView, index: number): string[] {
    const item = chat.items[index];
    if (!item) {
      if (this.#streaming?.live !== live) this.#streaming = new Streaming(live, this.#look);
      return this.#streaming.lines;
    }
    if (item.type === "call" && !item.result) return drawItem(item, this.#look, outputs.get(item.call.id));
    // Give a running subagent the live command output. Only one subagent at a time can run a command.
    if (item.type === "subagent" && !item.ended) return drawItem(item, this.#look, [...outputs.values()].at(-1));
    const lines = this.#drawn.get(item) ?? drawItem(item, this.#look);
    this.#drawn.set(item, lines);
    return lines;
  }
}

/** Draws a streaming reply incrementally, so that each frame processes only the new text. */
class Streaming {
  readonly #markdown: Markdown;
  /** The complete lines, cleaned for drawing, and the length of the reply that they cover. */
  #cleaned = { text: "", length: 0 };
  #drawn = { length: 0, lines: [] as string[] };

  constructor(
    readonly live: ConversationView["live"],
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

function matchesIn(line: string, wanted: string): [number, number][] {
  const text = stripVTControlCharacters(line).toLowerCase();
  const matches: [number, number][] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length))
    matches.push([at, at + wanted.length]);
  return matches;
}
