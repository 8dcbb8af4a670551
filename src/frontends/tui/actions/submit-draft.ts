import type { Command } from "../../../session/commands/session.ts";
import { InputRefused, submit } from "../../../session/commands/submit.ts";
import type { ScreenContext } from "../context.ts";
import { find } from "./search.ts";

/** These commands add nothing to this chat, so the chat does not scroll to its end. */
const KEEP_SCROLL = ["find", "new", "clear", "fork", "tabs", "resume", "worktree", "btw"];

/** Submits the input box when the user presses Enter. Rejected input stays in the box. */
export async function submitDraft(context: ScreenContext): Promise<void> {
  const { tab, workspace, conversation } = context;
  const { draft } = tab;
  const typed = draft.editor.text;
  if (!typed.trim()) return tab.chatWindow.search ? find(context, "") : tab.offer?.accept();

  const { text, parts, images } = draft.message;
  let isCommand = false;
  const onAccepted = (command?: Command): void => {
    isCommand = command !== undefined;
    draft.history.add(parts.map((part) => workspace.mask(part)));
    draft.clearAfterSending();
    tab.closeAside();
    if (!KEEP_SCROLL.includes(command?.name ?? "")) tab.endSearch();
  };
  try {
    await submit(context, { text, typed, attachments: images, onAccepted });
  } catch (error) {
    if (!(error instanceof InputRefused)) throw error;
    context.prompter.flash(error.phrase);
  }
  // A command may have renamed the conversation.
  if (isCommand) tab.view.name = conversation.title;
}
