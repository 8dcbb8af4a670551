import type { CliResult, Invocation, Task } from "../../session/commands/cli-command.ts";
import { printLine } from "../../session/commands/output.ts";
import type { Settings } from "../../settings/settings.ts";
import { oneLine } from "../../util/format.ts";
import { t } from "../../util/phrase.ts";
import { quoteWord } from "../../util/shell-words.ts";
import { runUi } from "./run.tsx";
import { begin } from "./start.ts";

const MAX_TITLE_LENGTH = 40;

/** Runs the terminal UI. Useful text is printed afterwards, because the alternate screen's content is lost on exit. */
export async function screen(invocation: Invocation, load: () => Promise<Settings>, task?: Task): Promise<CliResult> {
  const { choice, text, language, command } = invocation;
  const settings = await load();
  const { exit, answer, stored } = await runUi(settings, choice, language, (ui) => begin(ui, task ?? text));
  if (exit === "restart") return screen(invocation, load, task);
  if (exit === "demo") return exit;
  if (answer) printLine(`${answer.trim()}\n`);
  for (const { id, title, workspace } of command.name === "demo" ? [] : stored) {
    const folder = workspace === settings.startFolder ? "" : ` -w ${quoteWord(workspace)}`;
    const resume = `reins${folder} --resume ${id}`;
    const name = oneLine(title, MAX_TITLE_LENGTH);
    const named = t(`To continue "${name}": ${resume}`, `继续“${name}”：${resume}`);
    printLine((stored.length > 1 ? named : t(`To continue: ${resume}`, `继续这个会话：${resume}`))[language]);
  }
  return 0;
}
