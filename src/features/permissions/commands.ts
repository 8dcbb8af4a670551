import { showRules } from "../../i18n/consent.ts";
import { rules as phrases } from "../../i18n/rules.ts";
import { sandbox } from "../../i18n/sandbox.ts";
import type { Session } from "../../session/session.ts";
import { showHidden } from "../../views/card.ts";
import { fixedRules, runRulesCommand } from "../../views/rules.ts";

export async function editRules(session: Session, argument: string): Promise<void> {
  const { workspace, conversation, language, prompter } = session;
  const run = (command: string): void =>
    prompter.say(runRulesCommand(command, workspace, conversation, language), "plain");
  // Without a screen, the list and the subcommands are quicker than a menu.
  if (argument || !session.screen) return run(argument);

  const askAndRun = async (verb: string, title: string): Promise<void> => {
    const typed = await prompter.ask({ title });
    if (typed) run(`${verb} ${typed}`);
  };
  const change = async (rule: string): Promise<void> => {
    const choices = (["remove", "edit"] as const).map((verb) => ({ label: phrases[verb][language], value: verb }));
    const verb = await prompter.pick({ title: showRules([rule])[language], choices });
    if (verb === "remove") return run(`remove ${rule}`);
    const typed = verb && (await prompter.ask({ title: phrases.forms[language], initial: rule }));
    if (!typed) return;
    // The old one goes only once the new one has proved good.
    const saved = workspace.saveRule(typed);
    if (saved !== rule) workspace.removeRule(rule);
    prompter.say(phrases.saved(showRules([saved])), "plain");
  };
  const chosen = await prompter.pick({
    title: phrases.title[language],
    text: [...(workspace.rules.length > 0 ? [] : [phrases.none[language]]), ...fixedRules(workspace, language)].join(
      "\n",
    ),
    choices: [
      ...workspace.rules.map((rule) => ({ label: showHidden(showRules([rule])[language]), value: () => change(rule) })),
      { label: `+ ${phrases.add[language]}`, value: () => askAndRun("add", phrases.forms[language]) },
      { label: `? ${phrases.test[language]}`, value: () => askAndRun("test", phrases.test[language]) },
    ],
    filtered: true,
  });
  await chosen?.();
}

export async function addFolder(session: Session, argument: string): Promise<void> {
  const typed = argument || (await session.prompter.ask({ title: sandbox.whichFolder[session.language] }));
  if (typed) session.prompter.say(sandbox.folderAdded(session.workspace.addFolder(typed)));
}
