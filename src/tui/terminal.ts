import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readTextFile } from "../host/files.ts";
import { runInForeground } from "../host/foreground.ts";
import { suspendJob } from "../host/platform.ts";

const MOUSE = { on: "\x1b[?1000h\x1b[?1006h", off: "\x1b[?1000l\x1b[?1006l" };

/** What the UI asks of the terminal besides drawing. */
export class Terminal {
  /** Gives the screen and the keyboard away for a while. Ink supplies it once it runs. */
  suspend: (work: () => Promise<void>) => Promise<void> = (work) => work();
  #mouse = false;

  constructor(private readonly out: NodeJS.WriteStream) {}

  /** While the terminal reports the mouse, the wheel scrolls; while it does not, dragging selects text. */
  set mouse(on: boolean) {
    if (on !== this.#mouse) this.out.write(on ? MOUSE.on : MOUSE.off);
    this.#mouse = on;
  }

  bell(): void {
    this.out.write("\x07");
  }

  /** Through the terminal (OSC 52), which also works over SSH. */
  copy(text: string): void {
    this.out.write(`\x1b]52;c;${Buffer.from(text).toString("base64")}\x07`);
  }

  pause(): Promise<void> {
    return this.#away(async () => {
      suspendJob();
      await sleep(50);
    });
  }

  /** Undefined if the editor failed or the user aborted it. */
  async edit(text: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
    const folder = mkdtempSync(join(tmpdir(), "reins-"));
    const path = join(folder, "message.md");
    let saved = false;
    try {
      writeFileSync(path, text);
      await this.#away(async () => {
        saved = await runInForeground(env.VISUAL || env.EDITOR || "vi", path, env);
      });
      return saved ? readTextFile(path)?.replace(/\r\n/g, "\n").trimEnd() : undefined;
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  }

  async #away(work: () => Promise<void>): Promise<void> {
    const mouse = this.#mouse;
    this.mouse = false;
    await this.suspend(work).finally(() => {
      this.mouse = mouse;
    });
  }
}
