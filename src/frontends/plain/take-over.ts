import { printLine } from "../../session/commands/output.ts";
import type { Prompter } from "../../session/commands/prompter.ts";
import type { JobTerminal } from "../../session/commands/session.ts";
import type { LineReader } from "./lines.ts";
import { texts } from "./texts.ts";

const GIVE_BACK = "/back";
const END_INPUT = "/eof";
const PROMPT_TIMEOUT_MS = 30_000;

/** Connects the user to a program line by line, with no redrawing. Lines are not echoed, because one may be a password. */
export async function takeOverByLines(
  terminal: JobTerminal,
  lines: LineReader,
  prompter: Prompter,
  signal?: AbortSignal,
): Promise<void> {
  const ended = new AbortController();
  void terminal.exited.then(() => ended.abort());
  const stop = AbortSignal.any([ended.signal, ...(signal ? [signal] : [])]);
  let shown: string[] = [];
  const printNews = (): void => {
    const now = terminal.readScreen().split("\n");
    const firstNew = now.findIndex((line, i) => line !== shown[i]);
    if (firstNew >= 0) printLine(now.slice(firstNew).join("\n"));
    shown = now;
  };
  prompter.say(texts.typingIntoProgram(GIVE_BACK, END_INPUT));
  terminal.takeOver();
  try {
    for (;;) {
      printNews();
      const line = await lines.nextHidden(stop);
      if (line === undefined || line === GIVE_BACK) break;
      terminal.typeAsUser(line === END_INPUT ? "\x04" : `${line}\r`);
      await terminal.untilWaiting(Date.now() + PROMPT_TIMEOUT_MS, stop);
    }
  } catch (error) {
    if (!stop.aborted) throw error;
  } finally {
    printNews();
    await terminal.giveBack();
  }
}
