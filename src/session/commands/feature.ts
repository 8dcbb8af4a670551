import type { Engine } from "../stages.ts";
import type { CliCommand } from "./cli-command.ts";
import type { Command } from "./session.ts";

/** What a folder of `features/` exports. It is loaded at every start, so commands must load their code lazily. */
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
