import type { Invocation } from "../../session/commands/cli-command.ts";
import { printError, printLine } from "../../session/commands/output.ts";
import { MAX_NAMED } from "../../session/commands/prompter.ts";
import type { Conversation } from "../../session/conversation.ts";
import { settingsFor } from "../../session/storage/stored-conversations.ts";
import { Workspace } from "../../session/workspace.ts";
import type { Language } from "../../util/phrase.ts";
import { putBack, takeBack } from "./actions.ts";
import { isComplete, type UndoOptions, undoLines } from "./report.ts";

export async function undoOrRedo({ command, options, choice, flags, language }: Invocation): Promise<number> {
  const workspace = new Workspace(await settingsFor(options, choice.id), (phrase) => printError(phrase[language]), []);
  // Ignore Ctrl+C, because finishing an undo is quicker and safer than stopping halfway.
  process.on("SIGINT", () => {});
  try {
    const conversation = workspace.open({ id: choice.id, newest: true, includesApply: true });
    const only = (["files", "conversation"] as const).find((part) => flags.has(`${part}-only`));
    return await reverseTurn(
      conversation,
      command.name === "undo" ? "undo" : "redo",
      { only, dryRun: flags.has("dry-run") },
      language,
    );
  } finally {
    await workspace.close();
  }
}

/** Undoes or redoes a turn, prints what was restored, and returns the exit code. */
async function reverseTurn(
  conversation: Conversation,
  way: "undo" | "redo",
  options: UndoOptions,
  language: Language,
): Promise<number> {
  const report = await (way === "undo" ? takeBack : putBack)(conversation, options);
  printLine(undoLines(report, language, MAX_NAMED.printed).join("\n"));
  return isComplete(report) ? 0 : 1;
}
