import type { Command } from "./shell.ts";

/**
 * One conversation's commands that run in the background, and its running commands that could be moved to the
 * background.
 */
export class Jobs {
  /** A job's id is its position in this list, counted from 1. */
  readonly all: Command[] = [];
  /** For each command that is being waited for, the function that moves it to the background. */
  readonly foreground = new Set<() => void>();

  get runningCount(): number {
    return this.all.filter(({ exit }) => !exit).length;
  }

  /** A function that moves the newest foreground command to the background. Undefined if there is no such command. */
  get moveToBackground(): (() => void) | undefined {
    return [...this.foreground].at(-1);
  }

  /** Returns the job's id. */
  add(command: Command): number {
    return this.all.push(command);
  }
}
