/** Their lines are not bash, so nothing in one is ever found harmless. */
export const isOtherShell = (program: string): boolean => /^(cmd|powershell|pwsh|wsl)$/.test(program);

const OWN_OPTIONS = /^(\/\/?[a-z](:\w+)?|-.*|bypass|unrestricted|remotesigned|call|start|do)$/i;

/** A rough guess at the commands in such a line. It can only bring up a danger or a deny rule. */
export function guessCommands(args: string[]): string[][] {
  const commands = args.join(" ").split(/[;&|(){}\n]+/);
  return commands.flatMap((command) => {
    const words = (command.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/["'^`]/g, ""));
    const start = words.findIndex((word) => !OWN_OPTIONS.test(word));
    return start < 0 ? [] : [words.slice(start).map(withHomeAsTilde)];
  });
}

const withHomeAsTilde = (word: string): string =>
  word.replace(/^(%userprofile%|\$env:userprofile|\$home)(?=[\\/]|$)/i, "~");
