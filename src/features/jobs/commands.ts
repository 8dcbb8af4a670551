import type { Session } from "../../session/commands/session.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import { describeExit } from "../../tools/run-command.ts";
import { formatDuration, joined, oneLine } from "../../util/format.ts";
import { texts } from "./texts.ts";

const MAX_OUTPUT_LINES = 10;

export async function showJobs({ workspace, conversation, prompter, language, terminal }: Session): Promise<void> {
  const jobs = [...conversation.jobs.byId];
  if (jobs.length === 0) return prompter.flash(texts.noJobs);
  const choices = jobs.map(([id, job]) => ({
    label: `${id}  ${oneLine(job.line)}`,
    note: job.exit ? describeExit(job.exit) : texts.runningFor(formatDuration(Date.now() - job.startedAt))[language],
    value: job,
  }));
  if (!prompter.canAsk) return prompter.say(choices.map(({ label, note }) => joined([label, note])).join("\n"));
  const job = await prompter.pick({ title: texts.title[language], choices });
  if (!job) return;
  const actions = [{ label: sessionTexts.back[language], value: "back" }];
  if (!job.exit) actions.push({ label: texts.stop[language], value: "stop" });
  if (!job.exit && job.terminal && terminal) actions.push({ label: texts.takeOver[language], value: "takeOver" });
  const action = await prompter.pick({
    title: oneLine(job.line),
    text: workspace.mask(job.output.preview).trimEnd().split("\n").slice(-MAX_OUTPUT_LINES).join("\n"),
    choices: actions,
  });
  if (action === "takeOver" && job.terminal) return terminal?.takeOver(job.terminal, job.line);
  if (action !== "stop") return;
  await job.stop();
  prompter.flash(texts.stopped);
}
