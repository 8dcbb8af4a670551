/** The slash commands of the first release. Every later one gives way to a user's skill or command of its name. */
const FIRST_COMMANDS =
  "help undo redo rewind diff model mode new resume compact context workflow init rules tools mcp jobs copy trace setup exit quit";

export const isReservedCommand = (name: string): boolean => FIRST_COMMANDS.split(" ").includes(name.toLowerCase());

/** The parts of a message of the form `/name arguments`. An input method may put a wide space between them. */
export function commandIn(text: string): { name: string; typed: string } | undefined {
  const [, name, typed = ""] = /^\/([^\s/]+)(?:\s+(.*))?$/s.exec(text.trimEnd()) ?? [];
  return name ? { name, typed } : undefined;
}
