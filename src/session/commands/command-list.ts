import { BUILT_IN_PREFIX, isReservedCommand } from "./names.ts";
import type { Command, Session } from "./session.ts";

/** A built-in command, a skill, a command file or an MCP server's prompt, under the name that calls it. */
export interface ListedCommand {
  name: string;
  description: string;
  argument?: string;
}

type Sources = Pick<Session, "frontEnd" | "workspace" | "commands" | "language">;

/**
 * Finds the built-in command of this name. A user's skill of the same name wins, unless the name is reserved or has the
 * built-in prefix.
 */
export function findBuiltIn({ workspace, commands }: Sources, name: string): Command | undefined {
  const wanted = name.normalize("NFKC").toLowerCase();
  const isShadowed = workspace.prompts.some((prompt) => prompt.isSkill && prompt.name.toLowerCase() === wanted);
  if (isShadowed && !isReservedCommand(wanted)) return undefined;
  return commands.find((command) => command.name === wanted || BUILT_IN_PREFIX + command.name === wanted);
}

/**
 * Lists all slash commands of this front end. A built-in command that a skill replaces is listed with the `reins:`
 * prefix.
 */
export function listCommands(session: Sources): ListedCommand[] {
  const { workspace } = session;
  const builtIn = listBuiltIn(session).map((command) =>
    findBuiltIn(session, command.name) ? command : { ...command, name: BUILT_IN_PREFIX + command.name },
  );
  const prompts = workspace.prompts.map(({ name, description, hint }) => ({ name, description, argument: hint }));
  return [...builtIn, ...prompts.filter(({ name }) => !isReservedCommand(name))];
}

export function listBuiltIn({ commands, frontEnd, language }: Sources): ListedCommand[] {
  return commands
    .filter(({ refusedIn }) => !refusedIn?.[frontEnd])
    .map(({ name, description, argument }) => ({ name, description: description[language], argument }));
}

export const usageOf = ({ name, argument }: Pick<ListedCommand, "name" | "argument">): string =>
  argument ? `/${name} ${argument}` : `/${name}`;
