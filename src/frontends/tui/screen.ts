import type { CliResult, Invocation, Task } from "../../session/commands/cli-command.ts";
import { printLine } from "../../session/commands/output.ts";
import type { Settings } from "../../settings/settings.ts";
import { t } from "../../util/phrase.ts";
import { quoteWord } from "../../util/shell-words.ts";
import { runUi } from "./run.tsx";
import { begin } from "./start.ts";

/** Runs the terminal UI. Useful text is printed afterwards, because the alternate screen's content is lost on exit. */
export async function screen(invocation: Invocation, load: () => Promise<Settings>, task?: Task): Promise<CliResult> {
  const { choice, text, language, command } = invocation;
  const settings = await load();
  const { exit, answer, stored } = await runUi(settings, choice, language, (ui) => begin(ui, task ?? text));
  if (exit === "restart") return screen(invocation, load, task);
  if (exit === "demo") return exit;
  if (answer) printLine(`${answer.trim()}\n`);
  const folder = settings.workspace === settings.startFolder ? "" : ` -w ${quoteWord(settings.workspace)}`;
  const resume = `reins${folder} --resume ${stored}`;
  if (stored && command.name !== "demo") printLine(t(`To continue: ${resume}`, `继续这个会话：${resume}`)[language]);
  return 0;
}
