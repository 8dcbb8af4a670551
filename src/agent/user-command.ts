import type { Attachment } from "../core/events.ts";
import { cutMiddle } from "../core/text.ts";
import type { Outcome, Run } from "../core/tool.ts";
import { runToEnd } from "../tools/run-command.ts";
import type { Services } from "./services.ts";

const TIMEOUT_S = 3600;

export async function runUserCommand(
  line: string,
  { shell, secrets, largeResults }: Services,
  { signal, show }: Omit<Run, "sandboxed">,
): Promise<{ outcome: Outcome; attachment: Attachment }> {
  await secrets.search();
  const run = { signal, show: (tail: string) => show(secrets.mask(tail)), sandboxed: false, own: true };
  const outcome = await runToEnd(shell, line, TIMEOUT_S, run);
  await secrets.search();
  const text = cutMiddle(secrets.mask(outcome.text), largeResults.characters);
  return { outcome: { ...outcome, text }, attachment: { name: secrets.mask(`$ ${line}`), text } };
}
