import type { Invocation } from "../../session/commands/cli-command.ts";
import { printError, printLine } from "../../session/commands/output.ts";
import { readStored } from "../../session/commands/stored.ts";
import type { Phrase } from "../../util/phrase.ts";
import { patchFor } from "./patch.ts";
import { texts } from "./texts.ts";

export async function diff(invocation: Invocation): Promise<number> {
  const warn = (phrase: Phrase): void => printError(phrase[invocation.language]);
  const { settings, events } = await readStored(invocation);
  const { bytes, notes, isWhole } = patchFor(events, settings, warn);
  // A piped patch needs its exact bytes, but a terminal would interpret the control characters among them.
  if (!process.stdout.isTTY) process.stdout.write(bytes);
  else if (bytes.length > 0) printLine(bytes.toString().trimEnd());
  for (const note of notes) warn(note);
  if (bytes.length === 0 && notes.length === 0) warn(texts.noChanges);
  return isWhole ? 0 : 1;
}
