import type { CliResult, Invocation, Task } from "../session/commands/cli-command.ts";
import { printError } from "../session/commands/output.ts";
import type { Settings } from "../settings/settings.ts";

export function frontEndFor({ flags }: Invocation): "print" | "plain" | "screen" {
  if (flags.has("print") || flags.has("json") || flags.has("output-schema")) return "print";
  if (flags.has("plain")) return "plain";
  if (!process.stdin.isTTY || !process.stdout.isTTY) return "print";
  return process.env.TERM === "dumb" ? "plain" : "screen";
}

interface ChatOptions {
  task?: Task;
  loadSettings?(): Promise<Settings>;
}

/** Loads the settings for a chat. `--worktree` first creates the workspace copy, unless a conversation is resumed. */
async function loadChatSettings(invocation: Invocation): Promise<Settings> {
  const { options, choice } = invocation;
  if (options.worktree !== undefined && choice.id === undefined && !choice.newest)
    return (await import("../features/copies/cli.ts")).settingsForWorktree(invocation, options.worktree);
  return (await import("../session/storage/stored-conversations.ts")).settingsFor(options, choice.id);
}

/**
 * With `--attempts`, returns a task that runs the first message several times in workspace copies, instead of sending
 * it once.
 */
export function findAttemptsTask({ flags, text, language }: Invocation): Task | undefined {
  const attempts = flags.get("attempts");
  if (attempts === undefined) return undefined;
  return async (session) => {
    const { runAttempts } = await import("../features/copies/attempts.ts");
    const { readPiped } = await import("../frontends/print/piped-input.ts");
    const piped = session.frontEnd === "print" ? await readPiped((phrase) => printError(phrase[language])) : "";
    await runAttempts(session, attempts, text, piped);
  };
}

/** Talks to the model through whichever front end suits the flags and the terminal. */
export async function chat(invocation: Invocation, { task, loadSettings }: ChatOptions = {}): Promise<CliResult> {
  const load = loadSettings ?? (() => loadChatSettings(invocation));
  const frontEnd = frontEndFor(invocation);
  if (frontEnd === "print") return (await import("../frontends/print/print.ts")).print(invocation, await load(), task);
  if (frontEnd === "plain") return (await import("../frontends/plain/plain.ts")).plain(invocation, await load(), task);
  return (await import("../frontends/tui/screen.ts")).screen(invocation, load, task);
}
