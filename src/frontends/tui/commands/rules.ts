import { showRules } from "../../../i18n/consent.ts";
import { rules as phrases } from "../../../i18n/rules.ts";
import { sandbox } from "../../../i18n/sandbox.ts";
import { showHidden } from "../../../views/card.ts";
import { fixedRules, runRulesCommand } from "../../../views/rules.ts";
import type { Ui } from "../state/ui.ts";

export async function editRules(ui: Ui, argument: string): Promise<void> {
  const { workspace, conversation, language } = ui;
  const run = (command: string): void => ui.say(runRulesCommand(command, workspace, conversation, language), "plain");
  if (argument) return run(argument);

  const askAndRun = async (verb: string, title: string): Promise<void> => {
    const typed = await ui.ask({ title });
    if (typed) run(`${verb} ${typed}`);
  };
  const change = async (rule: string): Promise<void> => {
    const choices = (["remove", "edit"] as const).map((verb) => ({ label: phrases[verb][language], value: verb }));
    const verb = await ui.pick({ title: showRules([rule])[language], choices });
    if (verb === "remove") return run(`remove ${rule}`);
    const typed = verb && (await ui.ask({ title: phrases.forms[language], initial: rule }));
    if (!typed) return;
    // The old one goes only once the new one has proved good.
    const saved = workspace.saveRule(typed);
    if (saved !== rule) workspace.removeRule(rule);
    ui.say(phrases.saved(showRules([saved])), "plain");
  };
  const chosen = await ui.pick({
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

export async function addFolder(ui: Ui, argument: string): Promise<void> {
  const typed = argument || (await ui.ask({ title: sandbox.whichFolder[ui.language] }));
  if (typed) ui.say(sandbox.folderAdded(ui.workspace.addFolder(typed)));
}
