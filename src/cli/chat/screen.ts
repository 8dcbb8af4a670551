import { printLine } from "../../frontends/output.ts";
import { runUi } from "../../frontends/tui/run.tsx";
import { cli } from "../../i18n/cli.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Invocation } from "../arguments.ts";

const quoted = (word: string): string => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** The terminal UI. What is worth keeping is printed after it, since the alternate screen keeps nothing. */
export async function screen(invocation: Invocation, load: () => Promise<Settings>): Promise<number | "demo"> {
  const { choice, text, language, command } = invocation;
  const settings = await load();
  const { exit, answer, stored } = await runUi(settings, choice, text, language);
  if (exit === "restart") return screen(invocation, load);
  if (exit === "demo") return exit;
  if (answer) printLine(`${answer.trim()}\n`);
  const folder = settings.workspace === settings.startFolder ? "" : ` -w ${quoted(settings.workspace)}`;
  if (stored && command !== "demo") printLine(cli.resume(`reins${folder} --resume ${stored}`)[language]);
  return 0;
}
