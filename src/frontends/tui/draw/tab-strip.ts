import type { Receipt, ReceiptVerdict } from "../../../core/events/receipt.ts";
import { joined, oneLine } from "../../../util/format.ts";
import type { Language } from "../../../util/phrase.ts";
import { receiptTexts, VERDICTS } from "../../../views/texts/receipt.ts";
import type { Tab, TabState } from "../state/tab.ts";
import { tabTexts } from "../tab-texts.ts";
import { clean, cut } from "../text/lines.ts";
import { bold, cyan, dim, green, inverse, type Paint, plain, red, yellow } from "../text/style.ts";
import width from "../text/width.ts";

interface Look {
  mark: string;
  paint: Paint;
}

/** The mark and colour of each tab state. The marks alone are enough to tell the states apart. */
const LOOKS: Record<TabState, Look> = {
  empty: { mark: "+", paint: dim },
  working: { mark: "●", paint: cyan },
  waiting: { mark: "?", paint: (text) => bold(yellow(text)) },
  paused: { mark: "…", paint: yellow },
  done: { mark: "○", paint: plain },
  stopped: { mark: "■", paint: yellow },
  error: { mark: "✗", paint: red },
};
const TITLE_COLUMNS = { min: 6, max: 30 };
/** The columns reserved at both ends of the tab strip for the number of tabs that do not fit. */
const OVERFLOW_COLUMNS = 12;

/**
 * The mark for each receipt verdict. Unchecked work uses the mark for "done", because "?" means that a tab is waiting.
 */
const VERDICT_LOOKS: Record<ReceiptVerdict, Look> = {
  passed: { mark: "✓", paint: green },
  failed: { mark: "✗", paint: red },
  stale: { mark: "!", paint: yellow },
  unchecked: { mark: "○", paint: yellow },
};

const receiptOf = ({ state, view }: Tab): Receipt | undefined => (state === "done" ? view.receipt : undefined);

/** A finished conversation is described by its receipt, if it has one. */
export function describeState(tab: Tab, language: Language): string {
  const receipt = receiptOf(tab);
  if (!receipt) return tabTexts.states[tab.state][language];
  const flags = receipt.flags.length > 0 && receiptTexts.flags(receipt.flags.length)[language];
  return joined([VERDICTS[receipt.verdict][language], flags]);
}

/** Chooses a tab's mark and colour. A pass is not green if the receipt warns that the checks may have been weakened. */
function lookOf(tab: Tab): Look {
  const receipt = receiptOf(tab);
  if (!receipt) return LOOKS[tab.state];
  return receipt.verdict === "passed" && receipt.flags.length > 0
    ? VERDICT_LOOKS.stale
    : VERDICT_LOOKS[receipt.verdict];
}

/** A tab's title: the name of its workspace copy, if it has one, and the conversation's title. */
export const titleOf = ({ view }: Tab): string => clean(oneLine(joined([view.settings.copy?.name, view.name])));

/**
 * Draws all tabs on one line. If the line is too long, the state labels are dropped first, and then the titles of the
 * hidden tabs.
 */
export function drawTabStrip(tabs: readonly Tab[], columns: number, language: Language): string {
  for (const hasWords of [true, false]) {
    const draw = (room: number): string => tabs.map((tab, i) => drawTab(tab, i, room, hasWords && language)).join("");
    const room = Math.floor((columns - width(draw(0))) / tabs.length) - 1;
    if (room >= TITLE_COLUMNS.min) return draw(Math.min(room, TITLE_COLUMNS.max));
  }
  const labels = tabs.map((tab, i) => drawTab(tab, i, 0, false));
  const spare = columns - width(labels.join(""));
  if (spare >= 0) {
    const room = spare > TITLE_COLUMNS.min ? Math.min(spare - 1, TITLE_COLUMNS.max) : 0;
    return tabs.map((tab, i) => drawTab(tab, i, tab.isInView ? room : 0, false)).join("");
  }

  const count = Math.max(1, Math.floor((columns - OVERFLOW_COLUMNS) / Math.max(...labels.map((each) => width(each)))));
  const start = Math.floor(tabs.findIndex(({ isInView }) => isInView) / count) * count;
  const end = start + count;
  return drawHidden(tabs.slice(0, start)) + labels.slice(start, end).join("") + drawHidden(tabs.slice(end));
}

function drawTab(tab: Tab, index: number, titleColumns: number, language: Language | false): string {
  const { mark, paint } = lookOf(tab);
  const status = language ? `${mark} ${describeState(tab, language)}` : mark;
  const title = titleColumns > 0 ? cut(titleOf(tab), titleColumns) : "";
  const rest = title ? ` ${title} ` : " ";
  if (tab.isInView) return inverse(` ${bold(String(index + 1))} ${status}${rest}`);
  return ` ${bold(String(index + 1))} ${paint(status)}${dim(rest)}`;
}

function drawHidden(tabs: readonly Tab[]): string {
  if (tabs.length === 0) return "";
  const isWaiting = tabs.some(({ state }) => state === "waiting");
  return isWaiting ? LOOKS.waiting.paint(` +${tabs.length}? `) : dim(` +${tabs.length} `);
}
