import type { Engine } from "../stages.ts";
import type { CliCommand } from "./cli-command.ts";
import type { Command } from "./session.ts";

/** What a folder of `features/` offers. Every start loads this, so a command loads its own code only when it runs. */
export interface Feature extends Engine {
  commands?: Command[];
  cliCommands?: CliCommand[];
}

/** A function whose module is loaded only when it is called. */
export function lazy<Args extends unknown[], Result>(
  load: () => Promise<(...args: Args) => Result | Promise<Result>>,
): (...args: Args) => Promise<Result> {
  return async (...args) => {
    const run = await load();
    return run(...args);
  };
}
