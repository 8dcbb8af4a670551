import { setTimeout as sleep } from "node:timers/promises";
import type { Conversation } from "../../session/conversation.ts";
import { drawMarkdown } from "./text/markdown.ts";

/** The pause before each piece of work, so that a key never waits for more than one piece. */
const PAUSE_MS = 100;
const SAMPLE = "# Title\n\nSome **bold** `code`.\n\n- one\n- two\n\n```text\ncode\n```\n\n";

/** Loads what the first turn needs while the user is still typing, so that the first reply starts sooner. */
export async function warmUp(conversation: Conversation): Promise<void> {
  const { agent } = conversation;
  const pieces = [
    () => agent.models().main.warmUp(),
    // V8 compiles a regular expression on its first use, and again for the first text that is not Latin.
    () => drawMarkdown(SAMPLE.repeat(2), 80),
    () => drawMarkdown(SAMPLE.replace("Some", "“Some”").repeat(2), 80),
    () => !conversation.sandboxChosen && agent.checkout.shell.warmUp(),
  ];
  for (const work of pieces) {
    await sleep(PAUSE_MS, undefined, { ref: false });
    if (conversation.closed) return;
    await work();
  }
}
