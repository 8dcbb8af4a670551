import { win32 } from "node:path";
import { guessCommands, isOtherShell } from "./other-shells.ts";

export const isShell = (program: string): boolean => /^((ba|z|da|k|fi)?sh|eval|source|\.)$/.test(program);

export const isInterpreter = (program: string): boolean =>
  isShell(program) ||
  isOtherShell(program) ||
  /^(node|deno|python[\d.]*|py|perl|ruby|php|lua|[cw]script|mshta|osascript|tsx|g?awk|sed)$/.test(program);

/** Programs that run another program, each with its options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    env: "-u -C --unset --chdir",
    sudo: "-u -g -h -p -C -D -R -T -U --user --group",
    doas: "-u -C",
    xargs: "-a -d -E -I -L -n -P -s --max-args --max-procs --delimiter --arg-file",
    timeout: "-k -s --kill-after --signal",
    nice: "-n",
    ionice: "-c -n",
    stdbuf: "-i -o -e",
    watch: "-n",
    time: "-f -o",
    exec: "-a",
    npx: "-p --package",
    nohup: "",
    winpty: "",
    gsudo: "-u",
    caffeinate: "-t -w",
    setsid: "",
    command: "",
    builtin: "",
    busybox: "",
    bunx: "-p --package",
    uvx: "--from --with",
  }),
);

/** Matches the package manager subcommands that run another program, such as `npm exec`. */
const RUNNERS = /^((npm|pnpm|yarn|bundle) (exec|dlx)|(npm|bun) x|(uv|poetry|pipenv|pipx) run)$/;

/** The program's name, without its folder, its Windows extension, or the `@version` that `npx` accepts. */
export const programOf = (words: string[]): string =>
  win32
    .basename(words[0] ?? "")
    .toLowerCase()
    .replace(/\.(exe|com|cmd|bat)$/, "")
    .replace(/(?<=.)@.*/, "");

export const isWrapper = (program: string): boolean => WRAPPERS.has(program) || ["find", "ssh", "su"].includes(program);

/** Whether the command may execute its standard input, so that its arguments alone do not show what it does. */
export function runsItsInput(words: string[], isFed: boolean): boolean {
  const layers = (command: string[]): string[][] => [
    command,
    ...findWrappedCommands(command, []).flatMap((inner) => (Array.isArray(inner) ? layers(inner) : [])),
  ];
  return layers(words).some((layer) => {
    const program = programOf(layer);
    const hasScript = layer.slice(1).some((arg) => !arg.startsWith("-")) && !layer.includes("-");
    const onlyAsks = layer.length === 2 && /^(-[vV]|--version|--help)$/.test(layer[1] ?? "");
    const takesCode = isInterpreter(program)
      ? !hasScript && !onlyAsks
      : isFed && /^(psql|mysql|sqlite3|ssh)$/.test(program);
    return program === "xargs" || takesCode;
  });
}

/** Returns what a command runs indirectly. Each item is the words of another command, or a script to parse. */
export function findWrappedCommands(words: string[], input: string[]): (string[] | string)[] {
  const program = programOf(words);
  const args = words.slice(1);
  if (program === "eval") return [args.join(" ")];
  if (isOtherShell(program)) return guessCommands([...args, ";", ...input]);
  if (isShell(program) || program === "su") {
    const flag = args.findIndex((arg) => /^(-[a-z]*c[a-z]*|--command)$/.test(arg));
    const script = args.find((arg, i) => i > flag && !/^[-+]/.test(arg) && !/^[-+][a-z]*o$/i.test(args[i - 1] ?? ""));
    return flag < 0 || script === undefined ? input : [script];
  }
  if (/^python[\d.]*$/.test(program) && args[0] === "-m") return [args.slice(1)];
  if (RUNNERS.test(`${program} ${args[0]}`)) return findWrappedCommands(["npx", ...args.slice(1)], input);
  if (program === "find")
    return args.flatMap((arg, i) => (/^-(exec|ok)(dir)?$/.test(arg) ? [untilTerminator(args.slice(i + 1))] : []));
  const valued = WRAPPERS.get(program)?.split(" ");
  if (!valued || (program === "command" && /^-[vV]$/.test(args[0] ?? ""))) return [];
  const start = args.findIndex(
    (arg, i) => !/^(-|\w+=|[\d.]+[smhd]?$)/.test(arg) && !valued.includes(args[i - 1] ?? "none"),
  );
  if (start < 0) return [];
  const inner = args.slice(start);
  // `watch 'a b'` and `env -S 'a b'` take the whole command as one word.
  return [/\s/.test(inner[0] ?? "") ? inner.join(" ") : inner];
}

function untilTerminator(words: string[]): string[] {
  const end = words.findIndex((word) => word === ";" || word === "+");
  return end < 0 ? words : words.slice(0, end);
}
