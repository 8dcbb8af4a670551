import type { Attachment } from "../core/events.ts";
import type { Outcome, Run } from "../core/tool.ts";
import { runToEnd } from "../tools/run-command.ts";
import { cutMiddle } from "../util/text.ts";
import type { Agent } from "./agent.ts";

const TIMEOUT_S = 3600;

/** Runs a `!command`, also during a turn. Its output goes along with the user's next message. */
export async function runUserCommand(
  line: string,
  { project, checkout, jobs }: Pick<Agent, "project" | "checkout" | "jobs">,
  { signal, show }: Omit<Run, "sandboxed">,
): Promise<{ outcome: Outcome; attachment: Attachment }> {
  const { secrets, largeResults } = project;
  await secrets.search();
  const run = { signal, show: (tail: string) => show(secrets.mask(tail)), sandboxed: false, own: true };
  const outcome = await runToEnd({ shell: checkout.shell, jobs }, line, TIMEOUT_S, run);
  await secrets.search();
  const text = cutMiddle(secrets.mask(outcome.text), largeResults.characters);
  return { outcome: { ...outcome, text }, attachment: { name: secrets.mask(`$ ${line}`), text } };
}
