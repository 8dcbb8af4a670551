import type { Invocation } from "../../session/commands/cli-command.ts";
import { printLine } from "../../session/commands/output.ts";
import { readStored } from "../../session/commands/stored.ts";
import { toMarkdown } from "../../views/markdown.ts";

export async function exportConversation(invocation: Invocation): Promise<number> {
  const { events, title } = await readStored(invocation);
  printLine(toMarkdown(events, title, invocation.language).trimEnd());
  return 0;
}
