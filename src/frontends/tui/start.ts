import { startupOf } from "../../features/mcp/startup.ts";
import { texts as permissionsTexts } from "../../features/permissions/texts.ts";
import { offerCopy } from "../../features/writers/offer.ts";
import type { Task } from "../../session/commands/cli-command.ts";
import type { Session } from "../../session/commands/session.ts";
import { warningsOf } from "../../session/commands/warnings.ts";
import { showHidden } from "../../util/format.ts";
import { submitDraft } from "./actions/submit-draft.ts";
import { texts } from "./texts.ts";
import type { Ui } from "./ui.ts";
import { warmUp } from "./warm-up.ts";

/** Sets up trust, extensions, the endpoint and the model, and then sends the first message or runs the task. */
export async function begin(ui: Ui, first: string | Task): Promise<void> {
  const session = ui.current;
  const { workspace, conversation, prompter } = session;
  const { settings } = workspace;
  if (typeof first === "string") session.tab.draft.set(first);
  if (!settings.trusted && !settings.trust.declined && (await askForTrust(session))) return ui.leave("restart");
  for (const warning of warningsOf(settings)) prompter.say(warning, "warning");
  await workspace.load();
  if (!conversation.model?.name) {
    const { connectIfNeeded } = await import("../../features/models/commands.ts");
    await connectIfNeeded(session, () => ui.leave("demo"));
  }
  if (!conversation.model?.name) return;
  const offers = await startupOf(workspace.project).findOffers(true);
  if (offers.length > 0) await (await import("../../features/mcp/commands.ts")).offerServers(session, offers);
  if (first === "" && !session.tab.offer) offerCopy(session);
  if (typeof first !== "string") await first(session);
  else if (first) await submitDraft(session);
  else await warmUp(conversation);
}

/** Asks whether to trust the folder, and stores the answer. Returns true if the folder is now trusted. */
async function askForTrust({ workspace, prompter, language }: Session): Promise<boolean> {
  const { trust } = workspace.settings;
  const agreed = await prompter.pick({
    title: texts.trustQuestion[language],
    text: [permissionsTexts.wouldLoad[language], ...trust.items.map((item) => `  ${showHidden(item)}`)].join("\n"),
    choices: [
      { label: texts.distrust[language], value: false },
      { label: texts.trust[language], value: true },
    ],
  });
  if (agreed === false) trust.decline();
  if (agreed) trust.grant();
  return agreed ?? false;
}
