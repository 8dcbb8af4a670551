import { type Key, scrollOf } from "../input/keys.ts";
import { clean } from "../text/lines.ts";
import { Markdown } from "../text/markdown.ts";
import { LineWindow, type VisibleLines } from "./line-window.ts";

/** A side question and its answer. It stays above the input, where a streaming turn cannot scroll it away. */
export class Aside {
  readonly stop = new AbortController();
  answer = "";
  #drawn?: { markdown: Markdown; columns: number; answer: string; lines: string[] };
  readonly #window = new LineWindow();

  constructor(readonly question: string) {}

  /** Scrolls an answer that does not fit. Returns false if the key was not used. */
  scroll(key: Key): boolean {
    const by = scrollOf(key, this.#window.room);
    if (!by || !this.#window.overflows) return false;
    this.#window.scroll(by);
    return true;
  }

  show(columns: number, room: number): VisibleLines {
    return this.#window.show(this.#draw(columns), room);
  }

  #draw(columns: number): string[] {
    const { answer } = this;
    const last = this.#drawn?.columns === columns ? this.#drawn : undefined;
    if (last?.answer === answer) return last.lines;
    const markdown = last && answer.startsWith(last.answer) ? last.markdown : new Markdown(columns);
    this.#drawn = { markdown, columns, answer, lines: markdown.draw(clean(answer)) };
    return this.#drawn.lines;
  }
}
