import { stripVTControlCharacters } from "node:util";
import { drawItem } from "../draw/chat-items.ts";
import type { Look } from "../draw/look.ts";
import { mark } from "../text/lines.ts";
import { inverse, yellow } from "../text/style.ts";
import { type ConversationView, type Item, plainTextOf } from "./conversation-view.ts";
import { DrawCache } from "./draw-cache.ts";
import { type Position, Scroller } from "./scroller.ts";
import { StreamingReply } from "./streaming-reply.ts";

const LINES_ABOVE_MATCH = 3;

/**
 * The part of the conversation that is in view. Each finished item is drawn only once, until the display settings
 * change.
 */
export class ChatWindow {
  readonly scroller = new Scroller();
  /** What the user is looking for, in lower case, and where it was last found. */
  search?: { text: string; at?: Position };
  readonly #drawn = new DrawCache<WeakMap<Item, string[]>>();
  #look: Look = { columns: 80, language: "en", unfolded: false };
  readonly #streaming = new DrawCache<StreamingReply>();

  lines(view: ConversationView, look: Look, most: number): string[] {
    this.#look = look;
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
        this.#look = { ...this.#look, unfolded: true };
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

  /**
   * Returns the lines of one block. The streaming reply already has its final index, so a scrolled view does not jump
   * when it ends.
   */
  #linesOf({ chat, live, outputs }: ConversationView, index: number): string[] {
    const item = chat.items[index];
    const { columns, unfolded } = this.#look;
    if (!item) return this.#streaming.get([live, columns, unfolded], () => new StreamingReply(live, this.#look)).lines;
    if (item.type === "call" && !item.result) return drawItem(item, this.#look, outputs.get(item.call.id));
    // Give a running subagent the live command output. Only one subagent at a time can run a command.
    if (item.type === "subagent" && !item.ended) return drawItem(item, this.#look, [...outputs.values()].at(-1));
    const drawn = this.#drawn.get([columns, unfolded], () => new WeakMap());
    const lines = drawn.get(item) ?? drawItem(item, this.#look);
    drawn.set(item, lines);
    return lines;
  }
}

function matchesIn(line: string, wanted: string): [number, number][] {
  const text = stripVTControlCharacters(line).toLowerCase();
  const matches: [number, number][] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + wanted.length))
    matches.push([at, at + wanted.length]);
  return matches;
}
