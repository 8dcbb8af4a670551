import type { ReadStream, WriteStream } from "node:tty";
import type xterm from "@xterm/headless";
import type { PseudoTerminal } from "./pseudo-terminal.ts";

/** The key that returns the keyboard to Reins: Ctrl+], as in telnet. Almost no program uses it. */
const GIVE_BACK = "\x1d";
const FRAME_MS = 16;
/**
 * Switches to the alternate screen, and turns off line wrapping. A row that is too long is then cut, and cannot push
 * the others down.
 */
const ENTER = "\x1b[?1049h\x1b[?7l";
const LEAVE = "\x1b[0m\x1b[?1l\x1b[?2004l\x1b[?7h\x1b[?1049l";

/**
 * Connects the user's keyboard and screen to a program, until it ends or they give it back. The screen is drawn from the
 * emulator's cells, so none of the program's escape codes reach the real terminal. `hint` fills the last row.
 */
export async function takeOver(
  terminal: PseudoTerminal,
  hint: string,
  input: ReadStream,
  output: WriteStream,
): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  let giveBack = (): void => {};
  const givenBack = new Promise<void>((resolve) => {
    giveBack = resolve;
  });
  const drawSoon = (): void => {
    timer ??= setTimeout(() => {
      timer = undefined;
      output.write(drawScreen(terminal.screen, hint));
    }, FRAME_MS);
  };
  const fit = (): void => {
    terminal.resize({ columns: Math.max(2, output.columns), rows: Math.max(1, output.rows - 1) });
    drawSoon();
  };
  const forward = (keys: string): void => {
    const [typed = ""] = keys.split(GIVE_BACK);
    if (typed) terminal.typeAsUser(typed);
    if (typed !== keys) giveBack();
  };
  terminal.takeOver();
  terminal.onChange = drawSoon;
  input.setRawMode(true).setEncoding("utf8").on("data", forward).resume();
  output.on("resize", fit).write(ENTER);
  fit();
  await Promise.race([terminal.exited, givenBack]);
  input.off("data", forward);
  terminal.onChange = undefined;
  clearTimeout(timer);
  output.off("resize", fit);
  await terminal.giveBack();
  output.write(LEAVE);
  input.setRawMode(false).pause();
}

function drawScreen({ buffer: { active }, rows, cols, modes }: xterm.Terminal, hint: string): string {
  const lines = Array.from({ length: rows }, (_, y) => drawRow(active.getLine(active.baseY + y), cols));
  lines.push(`\x1b[7m ${hint} `);
  const mode = (number: number, isOn: boolean): string => `\x1b[?${number}${isOn ? "h" : "l"}`;
  return [
    mode(25, false),
    ...lines.map((line, y) => `\x1b[${y + 1}H\x1b[0m\x1b[K${line}`),
    `\x1b[0m\x1b[${active.cursorY + 1};${active.cursorX + 1}H`,
    mode(1, modes.applicationCursorKeysMode),
    mode(2004, modes.bracketedPasteMode),
    mode(25, true),
  ].join("");
}

function drawRow(row: xterm.IBufferLine | undefined, columns: number): string {
  let text = "";
  let style = "0";
  for (let x = 0; x < columns; x++) {
    const cell = row?.getCell(x);
    // The second half of a wide character has no width.
    if (!cell?.getWidth()) continue;
    const next = styleOf(cell);
    if (next !== style) text += `\x1b[${next}m`;
    style = next;
    text += cell.getChars() || " ";
  }
  return style === "0" ? text.trimEnd() : text;
}

function styleOf(cell: xterm.IBufferCell): string {
  const toRgb = (colour: number): string => `2;${colour >> 16};${(colour >> 8) & 0xff};${colour & 0xff}`;
  const codes = [
    cell.isBold() && "1",
    cell.isDim() && "2",
    cell.isItalic() && "3",
    cell.isUnderline() && "4",
    cell.isInverse() && "7",
    cell.isInvisible() && "8",
    cell.isFgPalette() && `38;5;${cell.getFgColor()}`,
    cell.isFgRGB() && `38;${toRgb(cell.getFgColor())}`,
    cell.isBgPalette() && `48;5;${cell.getBgColor()}`,
    cell.isBgRGB() && `48;${toRgb(cell.getBgColor())}`,
  ];
  return ["0", ...codes.filter(Boolean)].join(";");
}
