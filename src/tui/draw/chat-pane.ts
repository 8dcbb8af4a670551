import type { ConversationView, Item } from "../conversation-view.ts";
import { highlighter } from "../text/highlight.ts";
import { clean } from "../text/lines.ts";
import { Markdown } from "../text/markdown.ts";
import { drawItem, drawReply, type Look } from "./chat-items.ts";
import { Scroller } from "./scroller.ts";

/** The conversation. Each finished item is drawn once for a given look. */
export class ChatPane {
  readonly scroller = new Scroller();
  #drawn = new WeakMap<Item, string[]>();
  #look = "";
  #streaming?: { of: ConversationView["live"]; markdown: Markdown };

  draw({ chat: { items }, live, outputs }: ConversationView, look: Look, height: number): string[] {
    const key = `${look.columns} ${look.unfolded} ${highlighter.lowlight !== undefined}`;
    if (key !== this.#look) {
      this.#look = key;
      this.#drawn = new WeakMap();
      this.#streaming = undefined;
    }
    if (this.#streaming?.of !== live) this.#streaming = { of: live, markdown: new Markdown(look.columns) };
    const { markdown } = this.#streaming;
    // The reply that streams is the last block, at the index where it will stay, so a scrolled view holds still.
    let streaming: string[] | undefined;
    const linesOf = (index: number): string[] => {
      const item = items[index];
      if (!item) {
        streaming ??= drawReply(live.reasoning, markdown.draw(clean(live.text)), look, true);
        return streaming;
      }
      if ((item.type === "call" || item.type === "command") && !item.result)
        return drawItem(item, look, outputs.get(item.type === "call" ? item.call.id : ""));
      const lines = this.#drawn.get(item) ?? drawItem(item, look);
      this.#drawn.set(item, lines);
      return lines;
    };
    return this.scroller.view({ count: items.length + 1, linesOf }, height);
  }
}
