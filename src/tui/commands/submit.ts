import { attachmentsIn } from "../../agent/attachments.ts";
import { commands as phrases } from "../../i18n/commands.ts";
import { stored } from "../../i18n/stored.ts";
import type { Ui } from "../ui.ts";
import { type Command, commandsOf } from "./table.ts";
import { runOwn, send } from "./turns.ts";

/** Acts on the input. Whatever cannot be done now stays in it. */
export async function submit(ui: Ui): Promise<unknown> {
  const { composer, agent } = ui;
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
  if (name && !find()) await agent.workshop.instructions.refresh();
  const command = find();
  const own = /^!\s*\S/.test(typed);
  if (name && !command) return ui.flash(phrases.unknown(name));
  if (ui.session.activity && (own || command?.waits)) return ui.flash(stored.busy);
  if (!command && !own) agent.requireModels();

  composer.history.add(agent.workshop.secrets.mask(text));
  composer.set("");
  ui.chatPane.scroller.top = undefined;
  if (command) return command.run(ui, argument);
  if (own) return runOwn(ui, text.trim().slice(1).trim());
  return send(ui, { text, attachments: attachmentsIn(typed, agent.workshop, (phrase) => ui.say(phrase, "warning")) });
}
