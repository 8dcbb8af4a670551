import { commands as phrases } from "../../i18n/commands.ts";
import { stored } from "../../i18n/stored.ts";
import type { Ui } from "../ui.ts";
import { type Command, commandsOf } from "./table.ts";
import { runUserCommand, send } from "./turns.ts";

/** Acts on the input. Whatever cannot be done now stays in it. */
export async function submit(ui: Ui): Promise<unknown> {
  const { composer, workspace } = ui;
  const text = composer.editor.value.trimEnd().replace(/^\s*\n/, "");
  // Only what was typed is searched for commands and mentions, never what a long paste holds.
  const typed = composer.editor.text.trim();
  if (!typed) return ui.offer?.accept();

  const [, name, argument = ""] =
    (/^(exit|quit)$/i.test(typed)
      ? ["", "exit"]
      : composer.editor.text.startsWith("/") && /^\/([^\s/]+)(?:\s+(.*))?$/s.exec(text.trim())) || [];
  const find = (): Command | undefined =>
    commandsOf(ui).find((each) => each.name.toLowerCase() === name?.toLowerCase());
  // It may be a skill that has only just been written.
  if (name && !find()) await workspace.refreshSkills();
  const command = find();
  const own = /^!\s*\S/.test(typed);
  if (name && !command) return ui.flash(phrases.unknown(name));
  if (ui.conversationView.activity && (own || command?.waits)) return ui.flash(stored.busy);
  if (!command && !own) ui.conversation.requireModel();

  composer.history.add(workspace.mask(text));
  composer.set("");
  ui.chatPane.scroller.top = undefined;
  if (command) return command.run(ui, argument);
  if (own) return runUserCommand(ui, text.trim().slice(1).trim());
  return send(ui, { text, attachments: workspace.attach(typed) });
}
