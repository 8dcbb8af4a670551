/** A command name with this prefix always selects the built-in command. */
export const BUILT_IN_PREFIX = "reins:";

/** A skill cannot replace these commands, because the user needs them to stay in control. */
const RESERVED_COMMANDS = ["help", "undo", "redo", "rewind", "mode", "rules", "exit"];

export function isReservedCommand(name: string): boolean {
  const lowerCase = name.toLowerCase();
  return RESERVED_COMMANDS.includes(lowerCase) || lowerCase.startsWith(BUILT_IN_PREFIX);
}

/** Under a Chinese input method, the slash key types `／` or `、`. */
export const startsWithSlash = (text: string): boolean => /^[/／、]/.test(text);

/** Splits a message of the form `/name arguments`. An input method may separate the parts with a full-width space. */
export function commandIn(text: string): { name: string; typed: string } | undefined {
  const [, name, typed = ""] = /^[/／、]([^\s/]+)(?:\s+(.*))?$/s.exec(text.trimEnd()) ?? [];
  return name ? { name, typed } : undefined;
}
