import { isAbsolute } from "node:path";
import type { Checkout } from "../../session/checkout.ts";
import { toCopy } from "../../util/copy-paths.ts";

/** How a local server's program is started. */
export interface Program {
  argv: string[];
  cwd: string;
  /** The variables that the server's entry sets. */
  env: Record<string, string>;
}

/**
 * Makes a server work on a workspace copy's files. Like a command, it sees the copy at the original's path if this
 * machine can do that. Otherwise the original's path is replaced in its entry.
 */
export async function placeInCopy(program: Program, { copy }: Checkout): Promise<Program> {
  if (!copy) return program;
  const { files, view } = copy;
  const cwd = toCopy(program.cwd, files);
  if (await view.check()) return { ...program, argv: [...view.enter(view.show(cwd)), ...program.argv], cwd };
  const move = (text: string): string =>
    text.replace(/[^=]+/g, (part) => (isAbsolute(part) ? toCopy(part, files) : part));
  const env = Object.fromEntries(Object.entries(program.env).map(([name, value]) => [name, move(value)]));
  return { argv: program.argv.map(move), cwd, env };
}
