/** These shells do not use bash syntax, so their command lines are never judged harmless. */
export const isOtherShell = (program: string): boolean => /^(cmd|powershell|pwsh|wsl)$/.test(program);

const OWN_OPTIONS = /^(\/\/?[a-z](:\w+)?|-.*|bypass|unrestricted|remotesigned|call|start|do)$/i;

/**
 * Roughly splits a cmd or PowerShell command line into commands. The result is used only to find dangers and to match
 * deny rules.
 */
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
