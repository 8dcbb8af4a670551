import { listChoices } from "../../session/commands/prompter.ts";
import type { Session } from "../../session/commands/session.ts";
import { showHidden } from "../../util/format.ts";
import { showRules } from "../../views/texts/consent.ts";
import { fixedRules, runRulesCommand } from "./rules-view.ts";
import { texts } from "./texts.ts";

export async function editRules(session: Session, argument: string): Promise<void> {
  const { workspace, conversation, language, prompter } = session;
  const run = (command: string): void =>
    prompter.say(runRulesCommand(command, workspace, conversation, language), "plain");
  // Outside the terminal UI, use the list and the subcommands, which are quicker than a menu there.
  if (argument || !session.screen) return run(argument);

  const askAndRun = async (verb: string, title: string): Promise<void> => {
    const typed = await prompter.ask({ title });
    if (typed) run(`${verb} ${typed}`);
  };
  const change = async (rule: string): Promise<void> => {
    const choices = listChoices(["remove", "edit"], texts, language);
    const verb = await prompter.pick({ title: showRules([rule])[language], choices });
    if (verb === "remove") return run(`remove ${rule}`);
    const typed = verb && (await prompter.ask({ title: texts.forms[language], initial: rule }));
    if (!typed) return;
    // The old rule is removed only after the new one is known to be valid.
    const saved = workspace.saveRule(typed);
    if (saved !== rule) workspace.removeRule(rule);
    prompter.say(texts.saved(showRules([saved])), "plain");
  };
  const chosen = await prompter.pick({
    title: texts.title[language],
    text: [...(workspace.rules.length > 0 ? [] : [texts.none[language]]), ...fixedRules(workspace, language)].join(
      "\n",
    ),
    choices: [
      ...workspace.rules.map((rule) => ({ label: showHidden(showRules([rule])[language]), value: () => change(rule) })),
      { label: `+ ${texts.add[language]}`, value: () => askAndRun("add", texts.forms[language]) },
      { label: `? ${texts.test[language]}`, value: () => askAndRun("test", texts.test[language]) },
    ],
    filtered: true,
  });
  await chosen?.();
}

export async function addFolder(session: Session, argument: string): Promise<void> {
  const typed = argument || (await session.prompter.ask({ title: texts.whichFolder[session.language] }));
  if (typed) session.prompter.say(texts.folderAdded(session.workspace.addFolder(typed)));
}
