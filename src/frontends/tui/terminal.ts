import { setTimeout as sleep } from "node:timers/promises";
import { copyThroughTerminal } from "../../session/commands/output.ts";
import type { JobTerminal } from "../../session/commands/session.ts";
import { PLATFORM, suspendJob } from "../../system/platform.ts";
import { runInForeground } from "../../system/processes/foreground.ts";
import { oneLine } from "../../util/format.ts";
import { UserError } from "../../util/phrase.ts";
import { printable } from "../../util/text.ts";
import { texts } from "./texts.ts";

const MOUSE = { on: "\x1b[?1000h\x1b[?1006h", off: "\x1b[?1000l\x1b[?1006l" };
/**
 * An empty title restores the default on terminals without a title stack. On Windows an empty title could crash the
 * next Node process.
 */
const PLAIN_TITLE = PLATFORM === "win32" ? "reins" : "";
const TITLE = { save: "\x1b[22;2t", restore: `\x1b]2;${PLAIN_TITLE}\x1b\\\x1b[23;2t` };

/** Leave one row unused on Windows, where Ink clears the screen before each frame that is as high as the terminal. */
export const SPARE_ROWS = PLATFORM === "win32" ? 1 : 0;

const asLabel = (text: string): string => printable(oneLine(text, 80));

/** The terminal features that the UI uses besides drawing, such as the title, the mouse and the clipboard. */
export class Terminal {
  /** Hands the terminal to another program while `work` runs. Ink supplies this function after it starts. */
  suspend: (work: () => Promise<void>) => Promise<void> = (work) => work();
  #mouse = false;
  #isAway = false;

  #title?: string;

  constructor(
    readonly out: NodeJS.WriteStream,
    private readonly notices: "bell" | "desktop" | "off" = "bell",
  ) {}

  get rows(): number {
    return this.out.rows;
  }

  /** Sets the terminal's title. Undefined restores the original title. */
  set title(title: string | undefined) {
    if (title === this.#title) return;
    if (this.#title === undefined) this.out.write(TITLE.save);
    this.out.write(title === undefined ? TITLE.restore : `\x1b]2;${asLabel(title)}\x1b\\`);
    this.#title = title;
  }

  /** Turns mouse reporting on or off. When it is on, the wheel scrolls. When it is off, dragging selects text. */
  set mouse(on: boolean) {
    if (on !== this.#mouse) this.out.write(on ? MOUSE.on : MOUSE.off);
    this.#mouse = on;
  }

  /** Alerts a user who is not watching. The desktop notification is sent through the terminal (OSC 9). */
  notify(text: string): void {
    if (this.notices === "desktop") this.out.write(`\x1b]9;Reins: ${asLabel(text)}\x1b\\`);
    if (this.notices !== "off") this.out.write("\x07");
  }

  /** Copies text to the clipboard through the terminal (OSC 52), which also works over SSH. */
  copy(text: string): void {
    copyThroughTerminal(this.out, text);
  }

  async pause(): Promise<void> {
    if (PLATFORM === "win32") throw new UserError(texts.noSuspend);
    return this.#away(async () => {
      suspendJob();
      await sleep(50);
    });
  }

  /** Whether another program has the terminal. */
  get isAway(): boolean {
    return this.#isAway;
  }

  async takeOver(terminal: JobTerminal, hint: string): Promise<void> {
    const { takeOver } = await import("../../system/terminal/take-over.ts");
    if (!this.#isAway) await this.#away(() => takeOver(terminal, printable(hint), process.stdin, this.out));
  }

  /** Runs a program of the user's choice on the terminal. Returns false if it failed. */
  async run(command: string, argument: string, env: NodeJS.ProcessEnv): Promise<boolean> {
    let succeeded = false;
    await this.#away(async () => {
      succeeded = await runInForeground(command, argument, env);
    });
    return succeeded;
  }

  async #away(work: () => Promise<void>): Promise<void> {
    this.#isAway = true;
    const mouse = this.#mouse;
    const title = this.#title;
    this.mouse = false;
    this.title = undefined;
    await this.suspend(work).finally(() => {
      this.#isAway = false;
      this.mouse = mouse;
      this.title = title;
    });
  }
}
