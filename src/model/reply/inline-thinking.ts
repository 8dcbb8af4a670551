import type { Delta } from "../../core/log.ts";

const OPEN = "<think>";
const CLOSE = "</think>";

/**
 * Finds a closing tag with no opening tag, which happens if the chat template adds the opening tag. A tag that the text
 * only mentions is ignored.
 */
function endOfOpenThought(content: string): number {
  const end = content.indexOf(CLOSE);
  if (end < 0) return -1;
  const before = content.slice(0, end);
  const inCode = before.split("```").length % 2 === 0 || /^[^`]*(`[^`]*`[^`]*)*`[^`]*$/.test(lastLineOf(before));
  const midSentence = /[ "'“「(（]$/.test(before) && content[end + CLOSE.length] !== "\n";
  return before.includes(OPEN) || inCode || midSentence ? -1 : end;
}

const lastLineOf = (text: string): string => text.slice(text.lastIndexOf("\n") + 1);

/**
 * Splits a complete reply into reasoning and answer. `mayBeOpen` is false if the reasoning came in a separate field.
 */
export function splitThinking(content: string, mayBeOpen: boolean): { thought: string; answer: string } {
  const start = content.trimStart();
  const opened = start.startsWith(OPEN);
  const rest = opened ? start.slice(OPEN.length) : content;
  const end = opened ? rest.indexOf(CLOSE) : endOfOpenThought(rest);
  if (opened && end < 0) return { thought: rest, answer: "" };
  const answer = rest.slice(end + CLOSE.length).trimStart();
  if (!opened && (end < 0 || !mayBeOpen)) return { thought: "", answer: content };
  return { thought: rest.slice(0, end), answer };
}

/**
 * Splits reasoning from the answer while the content streams, for display. Text that may be the start of a tag is
 * buffered.
 */
export class LiveThinking {
  #place: "start" | "thinking" | "afterThinking" | "undecided" | "answer" = "start";
  #held = "";
  /** The text shown as the answer that may still turn out to be reasoning, and its last few characters. */
  #shown = "";
  #tail = "";

  constructor(private readonly show: (delta: Delta) => void) {}

  add(piece: string, mayBeOpen: boolean): void {
    this.#held += piece;
    if (this.#place === "start") this.#begin(mayBeOpen);
    if (this.#place === "undecided") this.#watchForEnd();
    if (this.#place === "thinking") this.#think();
    if (this.#place === "afterThinking") {
      this.#held = this.#held.trimStart();
      if (this.#held) this.#place = "answer";
    }
    if (this.#place === "answer" || this.#place === "undecided") this.flush();
  }

  flush(): void {
    if (this.#held) this.show({ type: this.#place === "thinking" ? "reasoning" : "text", text: this.#held });
    this.#held = "";
  }

  #begin(mayBeOpen: boolean): void {
    const start = this.#held.trimStart();
    if (start.startsWith(OPEN)) {
      this.#place = "thinking";
      this.#held = start.slice(OPEN.length);
    } else if (!OPEN.startsWith(start)) {
      this.#place = mayBeOpen ? "undecided" : "answer";
    }
  }

  #think(): void {
    const end = this.#held.indexOf(CLOSE);
    const safe = end < 0 ? Math.max(0, this.#held.length - CLOSE.length) : end;
    if (safe > 0) this.show({ type: "reasoning", text: this.#held.slice(0, safe) });
    this.#held = this.#held.slice(end < 0 ? safe : end + CLOSE.length);
    if (end >= 0) this.#place = "afterThinking";
  }

  #watchForEnd(): void {
    const recent = this.#tail + this.#held;
    this.#shown += this.#held;
    this.#tail = recent.slice(-CLOSE.length);
    // Ignore a closing tag at the very end for now, because the next character decides whether it really ends the
    // reasoning.
    if (!recent.slice(0, -1).includes(CLOSE)) return;
    this.#place = "answer";
    const end = endOfOpenThought(this.#shown);
    if (end < 0) return;
    this.show({ type: "wasReasoning" });
    this.show({ type: "reasoning", text: this.#shown.slice(0, end) });
    this.#held = this.#shown.slice(end + CLOSE.length);
    this.#place = "afterThinking";
  }
}
