import { Console } from "node:console";
import { printable } from "../../util/text.ts";

/** Removes escape codes, because much of the printed text comes from a model or a file. */
export function printLine(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

/** Keeps a plugin's log output off stdout, which carries the answer, the events or the protocol. */
export function keepStdoutClean(): void {
  globalThis.console = new Console(process.stderr);
}

export function printError(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Asks the terminal to put a text on the clipboard (OSC 52), which also works over SSH. */
export function copyThroughTerminal(terminal: Pick<NodeJS.WriteStream, "write">, text: string): void {
  terminal.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
}

/** Asks a yes-or-no question. Returns false if there is no terminal to ask at. */
export async function confirmAtTerminal(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  const { createInterface } = await import("node:readline/promises");
  const lines = createInterface(process.stdin, process.stderr);
  const answer = await lines.question(`${printable(question)} [y/N] `).finally(() => lines.close());
  return isYes(answer);
}

/** Whether a typed answer is a clear yes. An input method may type the letters at full width. */
export const isYes = (answer: string): boolean => /^(y|yes|是|同意)$/i.test(answer.normalize("NFKC").trim());
