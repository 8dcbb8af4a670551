import type { Judgement } from "../core/approval.ts";
import type { SimpleCommand } from "./command-line.ts";
import type { PolicyContext } from "./context.ts";
import { Reach } from "./reach.ts";
import type { WorkingFolders } from "./working-folders.ts";
import { isInterpreter, programOf } from "./wrappers.ts";

type Named = Pick<SimpleCommand, "words" | "input"> & Partial<Pick<SimpleCommand, "globs" | "assignments">>;

/** These programs do not read the content of the files that they are given. */
const ONLY_NAMES =
  /^(echo|printf|ls|stat|test|\[|touch|basename|dirname|realpath|git (check-ignore|ls-files|status))( |$)/;
const EXCLUSION = /^(--exclude|--ignore|!|:[!^(])/;
const MAX_NAMES = 2000;

/** Checks whether a command names a secret or forbidden file. It cannot see files that a program opens by itself. */
export function judgeNamedFiles(
  command: Named,
  context: PolicyContext,
  folders: WorkingFolders,
): Judgement | undefined {
  const { words, globs = [], input, assignments = [] } = command;
  const program = programOf(words);
  if (ONLY_NAMES.test(`${program} ${words[1] ?? ""}`)) return undefined;
  const reach = new Reach(context, folders, "secrets");
  for (const [i, pattern] of globs.entries()) {
    const expanded = pattern === undefined ? [] : reach.expand(pattern, words[i] ?? "");
    if (!Array.isArray(expanded) && expanded.reason !== "tooWide") return expanded;
  }
  const operands = words.slice(1).filter((word, i) => !EXCLUSION.test(word) && !/^--exclude$/.test(words[i] ?? ""));
  // Look for quoted file names only in an interpreter's inline code. In other programs' arguments, quoted text is
  // prose.
  const code = isInterpreter(program) ? [...operands, ...input] : [];
  const quoted = code.flatMap((text) => text.match(/(?<=["'`])[^"'`\s]{1,255}(?=["'`])/g) ?? []);
  const names = [...operands.map((word) => word.replace(/^@/, "")), ...quoted, ...assignments];
  return reach.ofPaths(names.slice(0, MAX_NAMES));
}
