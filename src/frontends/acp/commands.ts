import type { AvailableCommand } from "@agentclientprotocol/sdk";
import type { Workspace } from "../../agent/workspace.ts";
import { commands as phrases } from "../../i18n/commands.ts";
import type { Language } from "../../i18n/phrase.ts";
import { LINE_COMMANDS } from "../plain/line-commands.ts";

/** The slash commands of a session. In an editor, a user's skill wins over every one of Reins's own. */
export function availableCommands(workspace: Workspace, language: Language): AvailableCommand[] {
  const own = Object.entries({ ...LINE_COMMANDS, init: {}, review: { hint: "[BRANCH]" } }).map(([name, command]) => ({
    name,
    description: phrases.notes[name as keyof typeof phrases.notes][language],
    hint: "hint" in command ? String(command.hint) : "",
  }));
  const prompts = workspace.prompts.flatMap((prompt) =>
    workspace.skillCalledBy(`/${prompt.name}`) ? [] : { ...prompt, hint: "" },
  );
  const all = [...workspace.skills, ...prompts, ...own.filter(({ name }) => !workspace.skillCalledBy(`/${name}`))];
  return all.map(({ name, description, hint }) => ({ name, description, ...(hint && { input: { hint } }) }));
}
