import { isInside } from "../core/paths.ts";
import type { Danger } from "../core/tool.ts";
import type { WorkingFolders } from "./working-folders.ts";
import { programOf, wrappedBy } from "./wrappers.ts";

export interface Threat {
  danger: Danger;
  /** Refused in every mode, rather than asked about. */
  refused?: true;
}

const GIT_OPTIONS_WITH_VALUE = ["-C", "-c", "--git-dir", "--work-tree", "--namespace"];
const PUBLISHING: Record<string, string> = {
  npm: "publish",
  pnpm: "publish",
  yarn: "publish",
  bun: "publish",
  cargo: "publish",
  poetry: "publish",
  uv: "publish",
  twine: "upload",
  gem: "push",
};

export const isDisk = (path: string): boolean =>
  /^\/dev\/([shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper\/|loop\d)/.test(path);

/** Judges one program and its arguments. Wrappers are looked through by the caller. */
export function threatIn(words: string[], folders: WorkingFolders): Threat | undefined {
  const resolve = (word: string): string[] => folders.resolve(word);
  const program = programOf(words);
  const args = words.slice(1);
  const operands = args.filter((arg) => !arg.startsWith("-"));
  const power = /^(shutdown|reboot|halt|poweroff)$/;
  if (power.test(program) || (program === "systemctl" && power.test(operands[0] ?? "")))
    return { danger: "power", refused: true };

  if (/^(mkfs|mke2fs)/.test(program) || writtenBy(program, operands).flatMap(resolve).some(isDisk))
    return { danger: "disk", refused: true };

  const deleted = treesDeletedBy(words, operands);
  if (deleted) {
    const wrecks = deleted
      .flatMap((word) => resolve(word.replace(/(^|\/)\.?\*+\/?$/, "$1.")))
      .some((path) => isInside(folders.userHome, path));
    return wrecks ? { danger: "delete", refused: true } : { danger: "delete" };
  }
  const danger = lesserDanger(program, args, operands);
  return danger && { danger };
}

/** The folders that go whole. Undefined if the command is no recursive delete. */
function treesDeletedBy(words: string[], operands: string[]): string[] | undefined {
  const program = programOf(words);
  const args = words.slice(1);
  if (program === "rimraf" || (program === "rm" && hasFlag(args, "--recursive", /[rR]/))) return operands;
  if (program !== "find") return undefined;
  // With any test, such as -name, `find` picks what it deletes.
  if (args.includes("-delete")) return args.length === operands.length + 1 ? operands : [];
  return wrappedBy(words, []).some((inner) => Array.isArray(inner) && programOf(inner) === "rm") ? [] : undefined;
}

function writtenBy(program: string, operands: string[]): string[] {
  if (program === "dd")
    return operands.filter((operand) => operand.startsWith("of=")).map((operand) => operand.slice(3));
  if (program === "cp") return operands.slice(-1);
  return ["tee", "shred", "wipefs", "blkdiscard"].includes(program) ? operands : [];
}

function lesserDanger(program: string, args: string[], operands: string[]): Danger | undefined {
  if (["sudo", "doas", "su", "pkexec"].includes(program)) return "sudo";
  if (program === "dd") return "disk";
  if (/^ch(mod|own|grp)$/.test(program) && hasFlag(args, "--recursive", /R/)) return "permissions";
  if (operands.some((operand) => operand === PUBLISHING[program])) return "publish";
  if (program !== "git") return undefined;

  const subcommand = args.find((arg, i) => !arg.startsWith("-") && !GIT_OPTIONS_WITH_VALUE.includes(args[i - 1] ?? ""));
  const forced = hasFlag(args, "--force", /f/) || args.some((arg) => /^(--force-|--mirror$|\+)/.test(arg));
  if (subcommand === "push" && forced) return "forcePush";
  return subcommand === "clean" || (subcommand === "reset" && hasFlag(args, "--hard")) ? "discard" : undefined;
}

/** Short flags may be bundled, and long ones shortened. */
const hasFlag = (args: string[], long: string, short?: RegExp): boolean =>
  args.some((arg) =>
    arg.startsWith("--") ? arg.length > 2 && long.startsWith(arg) : /^-[a-z]+$/i.test(arg) && short?.test(arg),
  );
