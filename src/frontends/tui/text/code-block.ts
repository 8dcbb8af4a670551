import { highlight } from "./highlight.ts";
import { hang } from "./lines.ts";

/** How many of a growing block's last lines are drawn again in each frame, because later text can change their colours. */
const OPEN_LINES = 8;

export const drawCode = (code: string, language: string | undefined, columns: number): string[] =>
  highlight(code, language)
    .split("\n")
    .flatMap((line) => hang("  ", line, columns));

/** Draws a code block while it streams, so that the time for a frame does not grow with the block. */
export class GrowingCode {
  #settled = { code: "", lines: [] as string[] };
  /** The rest of the block at the last draw. */
  #open = { code: "", lines: [] as string[] };

  constructor(
    readonly language: string | undefined,
    private readonly columns: number,
  ) {}

  draw(code: string): string[] {
    this.#settle();
    if (!code.startsWith(this.#settled.code)) this.#settled = { code: "", lines: [] };
    const rest = code.slice(this.#settled.code.length);
    this.#open = { code: rest, lines: this.#draw(rest) };
    return this.#settled.lines.concat(this.#open.lines);
  }

  /** Sets the older lines aside, unless a cut there would change a colour, as it does inside a long comment. */
  #settle(): void {
    const source = this.#open.code.split("\n");
    if (source.length < 2 * OPEN_LINES) return;
    const older = source.slice(0, -OPEN_LINES).join("\n");
    const lines = this.#draw(older);
    const newer = this.#draw(source.slice(-OPEN_LINES).join("\n"));
    if ([...lines, ...newer].join("\n") !== this.#open.lines.join("\n")) return;
    this.#settled = { code: `${this.#settled.code}${older}\n`, lines: this.#settled.lines.concat(lines) };
  }

  #draw(code: string): string[] {
    return drawCode(code, this.language, this.columns);
  }
}
