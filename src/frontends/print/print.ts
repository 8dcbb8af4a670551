import { fstatSync } from "node:fs";
import type { Invocation } from "../../cli/arguments.ts";
import { commandIn } from "../../core/commands.ts";
import { decodeText } from "../../host/files.ts";
import { PLATFORM } from "../../host/platform.ts";
import { cli } from "../../i18n/cli.ts";
import { guidance } from "../../i18n/guidance.ts";
import { type Phrase, UserError } from "../../i18n/phrase.ts";
import type { Settings } from "../../settings/settings.ts";
import { printError, printLine } from "../output.ts";
import { conclude, withConversation } from "./headless.ts";
import { branchToReview, sendTyped } from "./send.ts";

const SILENCE_MS = 3000;
const MOST_PIPED_BYTES = 4 * 2 ** 20;

/** One task. The answer alone goes to stdout. */
export function print(invocation: Invocation, settings: Settings): Promise<number> {
  const { text: prompt, flags, language, command } = invocation;
  return withConversation(invocation, settings, async (conversation, workspace) => {
    const warn = (phrase: Phrase): void => printError(phrase[language]);
    const piped = isDevice() || command === "demo" ? "" : await readPiped(warn);
    const text = [prompt, piped.replace(/^\s*\n/, "").trimEnd()].filter(Boolean).join("\n\n");
    if (!text) throw new UserError(cli.noPrompt, 2);
    const { name = "" } = commandIn(prompt) ?? {};
    const isKnown = workspace.skillCalledBy(prompt) || branchToReview(text, workspace) !== undefined;
    if (/^[\w-]+$/.test(name) && !isKnown) warn(guidance.noSuchCommand(name));
    // Piped input is data: nothing in it attaches a file or calls a skill.
    const message = { text, attachments: await workspace.attach(prompt) };
    const turn = await sendTyped(message, { workspace, conversation, language }, prompt);
    if (turn.reason === "done" && !flags.json) printLine(turn.answer.trim());
    return conclude(turn, conversation, language);
  });
}

/** A terminal, or nothing at all. Asking `process.stdin` would first load all that reading a file takes. */
const isDevice = (): boolean => (PLATFORM === "win32" ? process.stdin.isTTY : fstatSync(0).isCharacterDevice());

/** A pipe that stays silent is left. Once something has come, its end is waited for, as a test run has long pauses. */
async function readPiped(warn: (phrase: Phrase) => void): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  let left = false;
  const timer = setTimeout(() => {
    left = size === 0;
    warn(left ? cli.silentPipe : cli.openPipe);
    if (left) process.stdin.destroy();
  }, SILENCE_MS);
  try {
    for await (const chunk of process.stdin) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MOST_PIPED_BYTES) throw new UserError(cli.tooMuchInput, 2);
    }
  } catch (error) {
    if (!left) throw error;
  } finally {
    clearTimeout(timer);
  }
  const text = decodeText(Buffer.concat(chunks));
  // A stray byte in a diff or a log is let through, but not a whole text in another encoding.
  const strays = text.match(/[\ufffd\0]/g)?.length ?? 0;
  if (strays > text.length / 100) throw new UserError(cli.inputNotText, 2);
  if (strays > 0) warn(cli.strayBytes);
  return text;
}
