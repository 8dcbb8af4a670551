import { readDiff } from "../../../views/diff.ts";
import { type Section, sectionsAsText } from "../../../views/section.ts";
import { drawDiffLine } from "../draw/diff.ts";
import { type Key, moveOf } from "../input/keys.ts";
import { clean, cut, hang } from "../text/lines.ts";
import { bold, cyan } from "../text/style.ts";
import { texts } from "../texts.ts";
import { DrawCache } from "./draw-cache.ts";
import type { Panel } from "./panel.ts";
import { Scroller } from "./scroller.ts";

type Block = (columns: number) => string[];

/** Shows sections of any length, on the whole screen. */
export class Pager implements Panel {
  readonly place = "screen";
  readonly hint = texts.pager;
  readonly #scroller = new Scroller({ block: 0, line: 0 });
  readonly #blocks: Block[];
  readonly #drawn = new DrawCache<Map<number, string[]>>();

  constructor(
    readonly title: string,
    private readonly sections: Section[],
    private readonly actions: { close(): void; copy(text: string): void },
  ) {
    this.#blocks = sections.flatMap(blocksOf);
  }

  press(key: Key): void {
    const scroller = this.#scroller;
    const name = key.text || key.name;
    const by = name === " " ? scroller.height - 2 : moveOf(key, scroller.height);
    if (by === -Infinity || name === "g") scroller.top = { block: 0, line: 0 };
    else if (by === Infinity || name === "G") scroller.top = undefined;
    else if (by) scroller.scroll(by);
    else if (name === "c") this.actions.copy(sectionsAsText(this.sections));
    else if (name === "escape" || name === "q") this.actions.close();
  }

  /** How far the text is scrolled, from 0 to 1. */
  get progress(): number {
    return this.#scroller.progress;
  }

  lines(columns: number, height: number): string[] {
    const known = this.#drawn.get([columns], () => new Map());
    const linesOf = (index: number): string[] => {
      const lines = known.get(index) ?? this.#blocks[index]?.(columns) ?? [];
      known.set(index, lines);
      return lines;
    };
    this.#scroller.height = height;
    return this.#scroller.view({ count: this.#blocks.length, linesOf }, height);
  }
}

function blocksOf({ title, text, isDiff }: Section): Block[] {
  const heading: Block = (columns) => (title ? ["", cut(cyan(bold(clean(title))), columns)] : [""]);
  if (isDiff)
    return [
      heading,
      ...readDiff(text).map(
        (_, i, all): Block =>
          (columns) =>
            drawDiffLine(all, i, columns),
      ),
    ];
  return [
    heading,
    ...text.split("\n").map(
      (line): Block =>
        (columns) => {
          // If a line has two columns, as in a list of keys, wrapped text is indented to the start of the second
          // column.
          const [, term = "", rest = line] = /^(\S.{0,28}? {2,})(\S.*)/.exec(line) ?? [];
          return term.length * 2 < columns
            ? hang(`  ${clean(term)}`, clean(rest), columns)
            : hang("  ", clean(line), columns);
        },
    ),
  ];
}
