import { screen } from "../../../i18n/screen.ts";
import type { Item } from "../state/conversation-view.ts";
import type { Ui } from "../state/ui.ts";

/** It runs beside whatever the model is doing. */
export async function runUserCommand(ui: Ui, line: string): Promise<void> {
  const { conversationView } = ui;
  const stop = new AbortController();
  let shown: Item = { type: "command", line };
  conversationView.chat.items.push(shown);
  const update = (item: Item): void => {
    const { items } = conversationView.chat;
    const index = items.lastIndexOf(shown);
    // An undo has folded the chat anew if it is not there.
    items[index < 0 ? items.length : index] = item;
    shown = item;
    ui.pacer.soon();
  };
  ui.ownCommands.add(stop);
  try {
    const show = (tail: string): void => update({ type: "command", line, tail });
    const { outcome, attachment } = await ui.workspace.runUserCommand(line, { signal: stop.signal, show });
    update({ type: "command", line, result: { status: "ok", ...outcome } });
    ui.shared.push(attachment);
    ui.flash(screen.outputShared);
  } finally {
    ui.ownCommands.delete(stop);
  }
}
