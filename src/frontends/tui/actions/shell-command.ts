import { runUserCommand } from "../../../session/user-command.ts";
import { common } from "../../../views/texts/common.ts";
import type { ScreenContext } from "../context.ts";
import type { Item } from "../state/conversation-view.ts";

/** Runs the user's `!command`, in parallel with any running turn. */
export async function runShellCommand({ tab, display }: ScreenContext, line: string): Promise<void> {
  const stop = new AbortController();
  let shown: Item = { type: "command", line };
  tab.view.chat.items.push(shown);
  const update = (item: Item): void => {
    const { items } = tab.view.chat;
    const index = items.lastIndexOf(shown);
    // The item is missing if an undo has rebuilt the chat.
    items[index < 0 ? items.length : index] = item;
    shown = item;
    tab.changed();
  };
  tab.shellCommands.add(stop);
  try {
    const show = (tail: string): void => update({ type: "command", line, tail });
    const { outcome, attachment } = await runUserCommand(line, tab.conversation.agent, { signal: stop.signal, show });
    update({ type: "command", line, result: { status: "ok", ...outcome } });
    tab.outbox.share(attachment);
    if (tab.isInView) display.flash(common.outputShared);
  } finally {
    tab.shellCommands.delete(stop);
  }
}
