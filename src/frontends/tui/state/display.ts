import type { Receipt } from "../../../core/events/receipt.ts";
import { joined } from "../../../util/format.ts";
import type { Language, Phrase } from "../../../util/phrase.ts";
import { formatVerdict } from "../../../views/receipt.ts";
import { common } from "../../../views/texts/common.ts";
import type { Keymap } from "../input/keymap.ts";
import type { Terminal } from "../terminal.ts";
import { texts } from "../texts.ts";
import type { Pacer } from "./pacer.ts";

const FLASH_MS = 2500;
/** After a wait this long, the user is probably not watching the screen. */
const LONG_WAIT_MS = 10_000;

interface Layout {
  unfolded: boolean;
  traceHidden: boolean;
  /** Only the chat is shown, and the mouse selects text. */
  copying: boolean;
  tracePercent?: number;
}

/** The parts of the screen that all conversations share: the terminal, the layout and the footer's notice. */
export class Display {
  readonly layout: Layout;
  #flashed?: Phrase;
  #flashEnd?: NodeJS.Timeout;
  #lastKeyAt = 0;

  constructor(
    readonly language: Language,
    readonly terminal: Terminal,
    readonly pacer: Pacer,
    readonly keymap: Keymap,
    tracePercent?: number,
  ) {
    this.layout = { unfolded: false, traceHidden: false, copying: false, tracePercent };
  }

  /** The brief notice in the footer. */
  get flashed(): Phrase | undefined {
    return this.#flashed;
  }

  flash(phrase: Phrase): void {
    clearTimeout(this.#flashEnd);
    this.#flashEnd = setTimeout(() => this.clearFlash(), FLASH_MS).unref();
    this.#flashed = phrase;
    this.pacer.soon();
  }

  clearFlash(): void {
    if (this.#flashed) this.pacer.soon();
    this.#flashed = undefined;
  }

  copy(text: string): void {
    this.terminal.copy(text);
    this.flash(common.copied);
  }

  noteKeyPress(): void {
    this.#lastKeyAt = Date.now();
  }

  /** Rings the bell if work that began at `since` took long and no key was pressed meanwhile. */
  notifyIfAway(since: number, receipt?: Receipt): void {
    const text = joined([texts.isDone[this.language], receipt && formatVerdict(receipt, this.language)]);
    if (Date.now() - Math.max(since, this.#lastKeyAt) > LONG_WAIT_MS) this.terminal.notify(text);
  }
}
