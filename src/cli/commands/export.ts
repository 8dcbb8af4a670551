import { printLine } from "../../frontends/output.ts";
import { toMarkdown } from "../../views/markdown.ts";
import type { Invocation } from "../arguments.ts";
import { readStored } from "./stored.ts";

export async function exportConversation(invocation: Invocation): Promise<number> {
  const { events, title } = await readStored(invocation);
  printLine(toMarkdown(events, title, invocation.language).trimEnd());
  return 0;
}
