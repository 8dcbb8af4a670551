import type { Mode } from "../../core/events/decision.ts";
import type { Session } from "../../session/commands/session.ts";
import { checkedMode } from "../../settings/settings.ts";
import { compose, t } from "../../util/phrase.ts";
import { MODE_MEANINGS } from "../../views/texts/consent.ts";

const CHOOSE_MODE = t("Choose a mode", "选择模式");

/** The modes that are offered in the menu. `full` is left out, so that the user must ask for it by name. */
export const SAFE_MODES: Mode[] = ["plan", "review", "ask", "auto"];

export async function chooseMode(session: Session, argument: string): Promise<void> {
  const { conversation, prompter, language } = session;
  const choices = SAFE_MODES.map((mode) => ({ label: mode, note: MODE_MEANINGS[mode][language], value: mode }));
  const selected = SAFE_MODES.indexOf(conversation.mode);
  const title = CHOOSE_MODE[language];
  const mode = argument ? checkedMode(argument) : await prompter.pick({ title, choices, selected });
  if (mode) setMode(session, mode);
}

export function setMode({ conversation, prompter }: Session, mode: Mode): void {
  conversation.setMode(mode);
  prompter.flash(compose((language) => `${mode}: ${MODE_MEANINGS[mode][language]}`));
}
