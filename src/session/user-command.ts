import { setTimeout as sleep } from "node:timers/promises";
import type { Attachment } from "../core/events.ts";
import type { Outcome, Run } from "../core/tool.ts";
import type { Starter } from "../sandbox/shell.ts";
import { PLATFORM } from "../system/platform.ts";
import type { PseudoTerminal } from "../system/terminal/pseudo-terminal.ts";
import { runToEnd } from "../tools/run-command.ts";
import { cutMiddle } from "../util/text.ts";
import type { Agent } from "./agent.ts";

const TIMEOUT_S = 3600;
const POLL_MS = 100;
/**
 * Matches a `&` that leaves a program running. A program that is left running with `&` would lose its terminal as soon
 * as the line ends.
 */
const LEAVES_PROGRAM = /(?<![&|<>])&(?![&>])/;

interface UserRun extends Omit<Run, "sandboxed"> {
  /** Called once the command is on its terminal. */
  onTerminal?(terminal: PseudoTerminal): void;
  /** Called while the command waits for a key. Returns false if the user cannot be given the keyboard yet. */
  onAsking(terminal: PseudoTerminal): Promise<boolean>;
}

/**
 * Runs a `!command`, also during a turn. Its output goes along with the user's next message, apart from what it showed
 * while the user had its keyboard. `outcome` is for the user only.
 */
export async function runUserCommand(
  line: string,
  { project, checkout, jobs }: Pick<Agent, "project" | "checkout" | "jobs">,
  { signal, show, onTerminal, onAsking }: UserRun,
): Promise<{ outcome: Outcome; attachment: Attachment }> {
  const { secrets, largeResults } = project;
  await secrets.search();
  const run = { signal, show: (tail: string) => show(secrets.mask(tail)), sandboxed: false, own: true };
  const interactive = PLATFORM !== "win32" && !LEAVES_PROGRAM.test(line);
  let terminal: PseudoTerminal | undefined;
  let offering: Promise<void> | undefined;
  let isWaitedFor = true;
  async function offerKeyboard(own: PseudoTerminal): Promise<void> {
    onTerminal?.(own);
    while (isWaitedFor && !own.wasTakenOver) {
      if ((await own.confirmAsking()) && (await onAsking(own))) return;
      await Promise.race([sleep(POLL_MS), own.exited]);
      if (own.hasEnded) return;
    }
  }
  const shell: Starter = {
    async start(...args) {
      const command = await checkout.shell.start(...args);
      terminal = command.terminal;
      offering = terminal && offerKeyboard(terminal);
      // If offering the keyboard fails, stop the command. The error is thrown below, once the command has ended.
      offering?.catch(() => command.stop());
      return command;
    },
  };
  const outcome = await runToEnd({ shell, jobs }, line, TIMEOUT_S, { ...run, interactive });
  isWaitedFor = false;
  await offering;
  await secrets.search();
  const text = cutMiddle(secrets.mask(outcome.text), largeResults.characters);
  const withheld = terminal?.wasTakenOver;
  const seen = withheld ? secrets.mask(terminal?.readScreen() ?? "") : text;
  return { outcome: { ...outcome, text: seen }, attachment: { name: secrets.mask(`$ ${line}`), text } };
}
