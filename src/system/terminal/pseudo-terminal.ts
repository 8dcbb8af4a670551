import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type xterm from "@xterm/headless";
import { endTree } from "../platform.ts";
import type { Exit, Processes, Running } from "../processes/processes.ts";
import { findActivity } from "./activity.ts";
import { type Pty, type PtyLaunch, spawnOnPty } from "./pty.ts";
import { createEmulator, readLines, type Size, Transcript } from "./transcript.ts";
import { TypedLines } from "./typed-lines.ts";

const POLL_MS = 25;
/**
 * How long a program must be silent to count as waiting for input: `prompt` if it seems to show a prompt, and `other`
 * if not.
 */
const QUIET_MS = { prompt: 120, other: 2000 };
const MAX_UNPARSED_BYTES = 2 ** 17;
const SCROLLBACK_ROWS = 500;
const PROMPT_END = /[:?>\])$#%»›❯：？）]\s*$/;
const TAKEN_OVER = "[The user had the keyboard here. What they typed and saw is not shown.]";

/** A program on a pseudo-terminal. The model reads its transcript, and the user can take over its keyboard. */
export class PseudoTerminal implements Running {
  readonly exited: Promise<Exit>;
  readonly stop: () => Promise<void>;
  /** The program's full screen. Only the user may see it, because it includes what they typed. */
  readonly screen: xterm.Terminal;
  /** Called when the screen has changed. */
  onChange?: () => void;
  /**
   * What the model has typed since its last Enter. It is checked for permission again together with the rest of the
   * line.
   */
  unsentLine = "";
  hasEnded = false;
  isTakenOver = false;
  wasTakenOver = false;
  readonly #pty: Pty;
  readonly #size: Size;
  readonly #transcript: Transcript;
  readonly #typedByUser = new TypedLines();
  #unparsedBytes = 0;
  #hasPrinted = false;
  #activeAt = Date.now();

  /** `onOutput` is not called while the user has the keyboard. */
  constructor(launch: PtyLaunch, processes: Processes) {
    const pty = spawnOnPty({ ...launch, onOutput: (chunk) => this.#receive(chunk, launch.onOutput) });
    processes.adopt(pty.pid);
    this.stop = async () => (this.hasEnded ? undefined : endTree(pty.pid));
    this.#pty = pty;
    this.#size = launch.size;
    this.#transcript = new Transcript(launch.size);
    this.screen = createEmulator(launch.size, SCROLLBACK_ROWS);
    // The emulator answers the program's queries, such as where the cursor is.
    this.screen.onData((answer) => this.#send(answer));
    this.exited = pty.exited.then(async (exit) => {
      await this.#whenParsed();
      this.hasEnded = true;
      return exit;
    });
  }

  /** Sends the model's input to the program. Line ends are sent as the Enter key. */
  type(text: string): void {
    this.unsentLine = (this.unsentLine + text).split(/[\r\n\x03]/).at(-1) ?? "";
    this.#send(text.replace(/\r?\n/g, "\r"));
  }

  /** What the program has shown since the last call, without anything that the user typed. */
  take(): string {
    return this.hideTyped(this.#transcript.take());
  }

  hideTyped(text: string): string {
    return this.#typedByUser.hide(text);
  }

  /** The text of the screen and of the rows above it, for the user only. */
  readScreen(): string {
    return readLines(this.screen.buffer.active, 0).join("\n");
  }

  /** Whether the program is clearly waiting for input. */
  get isAsking(): boolean {
    if (this.hasEnded || !this.#isQuietFor(QUIET_MS.prompt)) return false;
    const activity = findActivity(this.#pty.pid);
    if (activity !== "idle") return activity === "reading";
    const { active } = this.screen.buffer;
    const [line = "", ...below] = readLines(active, active.baseY + active.cursorY);
    const hasMenu = readLines(active, active.baseY).some((row) => /^\W{0,4}[❯›●◉◆] /.test(row));
    return active.type === "alternate" || PROMPT_END.test(line) || below.length > 0 || hasMenu;
  }

  confirmAsking(): Promise<boolean> {
    return checkTwice(() => this.isAsking);
  }

  /** Resolves when the program has ended or seems to wait. A long silence counts as waiting. */
  async untilWaiting(deadline: number, signal: AbortSignal): Promise<void> {
    const isSilent = (): boolean => this.#isQuietFor(QUIET_MS.other) && findActivity(this.#pty.pid) !== "running";
    while (Date.now() < deadline) {
      await sleep(POLL_MS, undefined, { signal });
      // A program's first output can arrive well after it has begun to read, so only a long silence counts until then.
      if (this.hasEnded || (await checkTwice(() => (this.#hasPrinted && this.isAsking) || isSilent()))) return;
    }
  }

  /** Resolves when the program has ended, or asks for a key and the user does not have the keyboard. */
  async untilAsking(deadline: number, signal: AbortSignal): Promise<void> {
    while (Date.now() < deadline && !this.hasEnded && (this.isTakenOver || !(await this.confirmAsking())))
      await sleep(QUIET_MS.prompt, undefined, { signal });
  }

  /**
   * Gives the keyboard to the user. Until `giveBack`, nothing is added to the model's transcript, because a terminal
   * echoes what is typed.
   */
  takeOver(): void {
    this.isTakenOver = true;
    this.wasTakenOver = true;
    this.#transcript.addNote(TAKEN_OVER);
  }

  typeAsUser(keys: string): void {
    this.#typedByUser.add(keys);
    this.#send(keys);
  }

  resize({ columns, rows }: Size): void {
    this.screen.resize(columns, rows);
    this.#pty.resize({ columns, rows });
  }

  async giveBack(): Promise<void> {
    // Wait briefly, because the echo of the user's last keys may not have arrived yet.
    await sleep(QUIET_MS.prompt);
    await this.#whenParsed();
    const { active } = this.screen.buffer;
    const isFullScreen = active.type === "alternate";
    const row = active.getLine(active.baseY + active.cursorY);
    const showsPrompt = !isFullScreen && !row?.isWrapped && !this.#typedByUser.isMidLine && !this.hasEnded;
    const prompt = showsPrompt ? (row?.translateToString(true) ?? "") : "";
    this.#typedByUser.endLine();
    this.#transcript.resume(PROMPT_END.test(prompt) ? prompt : "", isFullScreen);
    this.isTakenOver = false;
    this.resize(this.#size);
    await this.#whenParsed();
  }

  #send(keys: string): void {
    this.#activeAt = Date.now();
    this.#pty.write(keys);
  }

  #receive(chunk: Buffer, onOutput: PtyLaunch["onOutput"]): void {
    this.#activeAt = Date.now();
    this.#hasPrinted = true;
    if (!this.isTakenOver) {
      this.#parse(this.#transcript, chunk);
      onOutput(chunk);
    }
    this.#parse(this.screen, chunk);
  }

  /**
   * Feeds output to a terminal emulator. If the program prints faster than the emulator can follow, the program is
   * paused.
   */
  #parse(emulator: Pick<Transcript, "write">, chunk: Buffer): void {
    this.#unparsedBytes += chunk.length;
    if (this.#unparsedBytes > MAX_UNPARSED_BYTES) this.#pty.pause();
    emulator.write(chunk, () => {
      this.#unparsedBytes -= chunk.length;
      if (this.#unparsedBytes < MAX_UNPARSED_BYTES / 2) this.#pty.resume();
      this.onChange?.();
    });
  }

  async #whenParsed(): Promise<void> {
    for (const emulator of [this.#transcript, this.screen])
      await new Promise<void>((resolve) => emulator.write("", resolve));
  }

  #isQuietFor(ms: number): boolean {
    return this.#unparsedBytes === 0 && Date.now() - this.#activeAt >= ms;
  }
}

/** On a busy machine, a program may seem quiet only because its output has not been read yet. */
async function checkTwice(isTrue: () => boolean): Promise<boolean> {
  if (!isTrue()) return false;
  await sleep(2 * POLL_MS);
  await setImmediate();
  return isTrue();
}
