import type { Command } from "./shell.ts";

/**
 * One conversation's commands that run in the background, and its running commands that could be moved to the
 * background.
 */
export class Jobs {
  readonly byId = new Map<number, Command>();
  /** For each command that is being waited for, the function that moves it to the background. */
  readonly foreground = new Set<() => void>();
  #lastId = 0;

  get all(): Command[] {
    return [...this.byId.values()];
  }

  get runningCount(): number {
    return this.all.filter(({ exit }) => !exit).length;
  }

  /** A function that moves the newest foreground command to the background. Undefined if there is no such command. */
  get moveToBackground(): (() => void) | undefined {
    return [...this.foreground].at(-1);
  }

  /** Returns the job's id. */
  add(command: Command): number {
    this.byId.set(++this.#lastId, command);
    return this.#lastId;
  }

  /** Gives later jobs ids above `id`, so that an id from an earlier run never names another job. */
  continueAfter(id: number): void {
    this.#lastId = Math.max(this.#lastId, id);
  }
}
