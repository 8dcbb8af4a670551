import { commands as phrases } from "../../../i18n/commands.ts";
import { stored } from "../../../i18n/stored.ts";
import type { Ui } from "../state/ui.ts";
import { runUserCommand } from "./own-command.ts";
import { endSearch, find } from "./search.ts";
import { unlistedPrompt } from "./servers.ts";
import { type Command, commandsOf, skillCommand } from "./table.ts";
import { send } from "./turns.ts";

/** Acts on the input. Whatever cannot be done now stays in it. */
export async function submit(ui: Ui): Promise<unknown> {
  const { draft, workspace } = ui;
  const text = draft.editor.value.trimEnd().replace(/^\s*\n/, "");
  // Only what was typed is searched for commands and mentions, never what a long paste holds.
  const typed = draft.editor.text.trim();
  if (!typed) return ui.chatWindow.search ? find(ui, "") : ui.offer?.accept();

  const [, name, argument = ""] =
    (/^(exit|quit)$/i.test(typed)
      ? ["", "exit"]
      : draft.editor.text.startsWith("/") && /^\/([^\s/]+)(?:\s+(.*))?$/s.exec(text.trim())) || [];
  const named = (): Command | undefined =>
    commandsOf(ui).find((each) => each.name.toLowerCase() === name?.toLowerCase());
  // It may be a skill that has only just been written.
  if (name && !named()) await workspace.refreshSkills();
  const aliased = name ? workspace.skillCalledBy(`/${name}`) : undefined;
  const command: Command | undefined = named() ?? (aliased && skillCommand(aliased)) ?? unlistedPrompt(workspace, name);
  const own = /^!\s*\S/.test(typed);
  if (name && !command) return ui.flash(phrases.unknown(name));
  if (ui.conversationView.activity && command?.waits) return ui.flash(stored.busy);
  if (!command && !own) ui.conversation.requireModel();

  const written = draft.typed;
  draft.history.add(written.parts.map((part) => workspace.mask(part)));
  draft.set();
  if (command?.run !== find) endSearch(ui);
  if (command && !command.attaches) return command.run(ui, argument);
  if (own) return runUserCommand(ui, text.trim().slice(1).trim());
  const attachments = [...written.images, ...(await workspace.attach(typed))];
  return command ? command.run(ui, argument, attachments) : send(ui, { text, attachments }, written);
}
