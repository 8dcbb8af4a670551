import { oneLine } from "../i18n/format.ts";
import { screen } from "../i18n/screen.ts";
import { trace } from "../i18n/trace.ts";
import { drawActivity, drawStatus } from "./draw/status.ts";
import { drawPlan, drawRows } from "./draw/trace-pane.ts";
import type { Drawing } from "./panels/panel.ts";
import { clean, cut, filled, spread } from "./text/lines.ts";
import { bold, cyan, dim, yellow } from "./text/style.ts";
import width from "./text/width.ts";
import type { Ui } from "./ui.ts";

/** A screenful, exactly as high as the terminal: a frame one row taller would wipe the screen. */
export interface Frame {
  status: string;
  /** `aside` is the trace pane, where there is room for it beside the chat. */
  body: { columns: number; lines: string[]; aside?: string[] };
  dock: string[];
  cursor?: { x: number; y: number };
}

const WIDE_FROM = 100;
const TRACE = { share: 0.48, widest: 80, rowsUnderChat: 4 };
const DIVIDER = dim("│ ");
const MOST = { inputRows: 10, menuRows: 8, waiting: 3, planRows: 9 };

export function drawFrame(ui: Ui, columns: number, rows: number): Frame {
  const now = Date.now();
  const panel = ui.panels.at(-1);
  const wide = columns >= WIDE_FROM;
  const status = drawStatus(ui.conversationView, columns, ui.language);
  const footer = drawFooter(ui, columns, now);
  const room = Math.max(0, rows - 2);
  if (panel) ui.card?.hide();
  if (panel && (panel.place === "screen" || (panel.place === "trace" && !wide))) {
    const { lines, cursor } = panel.draw(columns, room);
    return { status, body: { columns, lines: filled(lines, room) }, dock: [footer], cursor: shift(cursor, 0, 1) };
  }

  const dock = panel?.place === "input" ? panel.draw(columns, room) : drawInput(ui, columns, room);
  const lines = dock.lines.slice(-room);
  const height = room - lines.length;
  const cursor = shift(dock.cursor, 0, 1 + room - dock.lines.length);
  const showsTrace = !(ui.view.traceHidden || ui.view.copying) || panel?.place === "trace";
  if (!wide || !showsTrace) {
    const below = showsTrace ? drawTraceBelow(ui, columns, height, now) : [];
    return {
      status,
      body: { columns, lines: [...drawChat(ui, columns, height - below.length), ...below] },
      dock: [...lines, footer],
      cursor,
    };
  }
  const asideColumns = Math.min(TRACE.widest, Math.floor(columns * TRACE.share));
  const chatColumns = columns - asideColumns;
  const aside =
    panel?.place === "trace"
      ? panel.draw(asideColumns - 2, height)
      : { lines: drawTraceAside(ui, asideColumns - 2, height, now) };
  return {
    status,
    body: {
      columns: chatColumns,
      lines: drawChat(ui, chatColumns - 1, height),
      aside: filled(aside.lines, height).map((line) => DIVIDER + line),
    },
    dock: [...lines, footer],
    cursor: panel?.place === "trace" ? shift(aside.cursor, chatColumns + 2, 1) : cursor,
  };
}

const shift = (cursor: Drawing["cursor"], x: number, y: number): Drawing["cursor"] =>
  cursor && { x: cursor.x + x, y: cursor.y + y };

function drawChat(
  { chatPane, conversationView, view, language, conversation }: Ui,
  columns: number,
  height: number,
): string[] {
  const look = { columns, language, unfolded: view.unfolded, keyOrigin: conversation.model?.connection.origins.apiKey };
  return filled(height > 0 ? chatPane.draw(conversationView, look, height) : [], height);
}

function drawTraceAside(
  { conversationView, conversation, language }: Ui,
  columns: number,
  height: number,
  now: number,
): string[] {
  const plan = drawPlan(conversation.history.plan, columns, Math.min(MOST.planRows, Math.floor(height / 3)), language);
  const head = [...plan, ...(plan.length > 0 ? [""] : []), spread(bold(trace.title[language]), dim("Ctrl+T"), columns)];
  const rows = conversationView.newestRows(height);
  return [
    ...head,
    ...(rows.length > 0
      ? drawRows(rows, rows.length, height - head.length, { columns, language, now }).lines
      : [dim(screen.emptyTrace[language])]),
  ];
}

/** On a narrow terminal, the newest rows go under the chat. */
function drawTraceBelow(
  { conversationView, conversation, language }: Ui,
  columns: number,
  height: number,
  now: number,
): string[] {
  const count = Math.min(TRACE.rowsUnderChat, Math.floor((height - 2) / 4));
  const rows = count > 0 ? conversationView.newestRows(count) : [];
  if (rows.length === 0) return [];
  const plan = drawPlan(conversation.history.plan, columns, 1, language);
  const labels = [`${bold(trace.title[language])} ${dim("Ctrl+T")}`, ...plan].join(dim(" ─── "));
  const title = cut(`${dim("─")} ${labels} `, columns);
  return [
    title + dim("─".repeat(columns - width(title))),
    ...filled(drawRows(rows, rows.length, count, { columns, language, now, terse: true }).lines, count),
  ];
}

/** The input, under whatever waits above it: messages not yet delivered, the menu or a card. */
function drawInput(
  { composer, card, conversation, language, panels, view }: Ui,
  columns: number,
  room: number,
): Drawing {
  const hasDraft = composer.editor.text !== "";
  // An empty input under a card would invite a sentence, whose first letter could answer it.
  const input: Drawing =
    card && !hasDraft
      ? { lines: [] }
      : composer.draw(columns, Math.max(1, Math.min(MOST.inputRows, Math.floor(room / (card ? 6 : 3)))));
  const free = room - input.lines.length;
  const waiting = conversation.waiting
    .slice(-MOST.waiting)
    .map(({ text }) => cut(`${yellow(screen.waiting[language])} ${dim(clean(oneLine(text)))}`, columns));
  const rule = view.copying ? "" : dim("─".repeat(columns));
  const above =
    card && panels.length === 0
      ? card.draw(columns, free > 14 ? free - 3 : free, hasDraft)
      : [...waiting, rule, ...composer.drawMenu(columns, Math.max(1, Math.min(MOST.menuRows, free - 3)))];
  return {
    lines: [...above, ...input.lines],
    cursor: card?.focused ? undefined : shift(input.cursor, 0, above.length),
  };
}

function drawFooter(
  { conversationView, panels, flashed, offer, chatPane, view, language }: Ui,
  columns: number,
  now: number,
): string {
  const activity = drawActivity(conversationView, language, now);
  const flash = flashed && flashed.until > now ? cyan(flashed.phrase[language]) : undefined;
  const hint = panels.at(-1)?.hint;
  if (hint)
    return spread(flash ?? dim(hint[language]), activity && columns >= WIDE_FROM ? cut(activity, 30) : "", columns);
  const left = flash ?? activity ?? (offer ? cyan(offer.hint[language]) : "");
  const scrolled = chatPane.scroller.top && yellow(screen.scrolled[language]);
  const idleHint = view.copying ? screen.copying : screen.idleKeys;
  const right = scrolled ?? dim((activity ? screen.escInterrupts : idleHint)[language]);
  if (width(right) + Math.min(width(left), 44) < columns) return spread(left, right, columns);
  return spread(left, left ? "" : dim("/help"), columns);
}
