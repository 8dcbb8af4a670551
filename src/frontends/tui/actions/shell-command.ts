import type { JobTerminal } from "../../../session/commands/session.ts";
import { runUserCommand } from "../../../session/user-command.ts";
import { common } from "../../../views/texts/common.ts";
import type { ScreenContext } from "../context.ts";
import type { Item } from "../state/conversation-view.ts";
import { texts } from "../texts.ts";

/** Runs the user's `!command`, in parallel with any running turn. */
export async function runShellCommand(
  { tab, display, terminal: controls }: ScreenContext,
  line: string,
): Promise<void> {
  let own: JobTerminal | undefined;
  const onTerminal = (terminal: JobTerminal): void => {
    own = terminal;
    tab.shellTerminals.set(terminal, line);
  };
  // Gives the keyboard to a command that asks for input, unless the user's keys are meant for a draft or a question.
  const onAsking = async (terminal: JobTerminal): Promise<boolean> => {
    const isFree = tab.isInView && !tab.hasDraft && !tab.dialogs.card && tab.dialogs.panels.length === 0;
    if (isFree && !display.terminal.isAway) await controls?.takeOver(terminal, line);
    else if (tab.isInView && display.flashed !== texts.commandAsks) display.flash(texts.commandAsks);
    return terminal.wasTakenOver;
  };
  const stop = new AbortController();
  let shown: Item = { type: "command", line };
  tab.view.chat.items.push(shown);
  const update = (item: Item): void => {
    const { items } = tab.view.chat;
    const index = items.lastIndexOf(shown);
    // Replace the chat item, or append it if an undo has rebuilt the chat without it.
    items[index < 0 ? items.length : index] = item;
    shown = item;
    tab.changed();
  };
  tab.shellCommands.add(stop);
  try {
    const show = (tail: string): void => update({ type: "command", line, tail });
    const { outcome, attachment } = await runUserCommand(line, tab.conversation.agent, {
      signal: stop.signal,
      show,
      onTerminal,
      onAsking,
    });
    update({ type: "command", line, result: { status: "ok", ...outcome } });
    tab.outbox.share(attachment);
    if (tab.isInView) display.flash(own?.wasTakenOver ? common.outputWithheld : common.outputShared);
  } finally {
    tab.shellCommands.delete(stop);
    if (own) tab.shellTerminals.delete(own);
  }
}

/** Gives the keyboard to the user's own newest command, or else to the newest job on a terminal. */
export async function takeOverNewest({ tab, display, terminal: controls }: ScreenContext): Promise<void> {
  const own = [...tab.shellTerminals].map(([terminal, line]) => ({ terminal, line }));
  const newest = [...tab.conversation.jobs.all, ...own].findLast(({ terminal }) => terminal && !terminal.hasEnded);
  if (newest?.terminal) await controls?.takeOver(newest.terminal, newest.line);
  else display.flash(texts.noTerminal);
}
