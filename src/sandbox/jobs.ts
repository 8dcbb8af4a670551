import type { Command } from "./shell.ts";

/** One conversation's commands that run in the background, and those that could be moved there. */
export class Jobs {
  /** A job's id is its position in this list, counted from 1. */
  readonly all: Command[] = [];
  /** For each command that is being waited for, the function that moves it to the background. */
  readonly foreground = new Set<() => void>();

  get runningCount(): number {
    return this.all.filter(({ exit }) => !exit).length;
  }

  /** Moves the newest command that is being waited for to the background. Absent if there is none. */
  get moveToBackground(): (() => void) | undefined {
    return [...this.foreground].at(-1);
  }

  /** Returns the job's id. */
  add(command: Command): number {
    return this.all.push(command);
  }
}
