import type { Danger } from "../core/approval.ts";
import { mayBeInside, pathsOf, withSlashes } from "../util/paths.ts";
import { BASH_ROOT } from "../util/windows-paths.ts";
import type { WorkingFolders } from "./working-folders.ts";
import { findWrappedCommands, programOf } from "./wrappers.ts";

export interface Threat {
  danger: Danger;
  /** The command is refused in every mode, without asking. */
  refused?: true;
  /** The arguments that name the folders which the command deletes recursively. */
  deletes?: string[];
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

const DISK =
  /^\/dev\/([shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper\/|loop\d)|^\/\/[.?]\/(physicaldrive|[a-z]:\/?$)/i;

export const isDisk = (path: string): boolean => DISK.test(withSlashes(path.replace(BASH_ROOT, "/"), "win32"));

/** Checks one program and its arguments for danger. The caller must first unwrap wrappers such as `env`. */
export function findThreat(words: string[], folders: WorkingFolders): Threat | undefined {
  const resolve = (word: string): string[] => folders.resolve(word);
  const program = programOf(words);
  const args = words.slice(1);
  const operands = args.filter((arg) => !arg.startsWith("-"));
  const power = /^(shutdown|reboot|halt|poweroff|(stop|restart)-computer)$/;
  if (power.test(program) || (program === "systemctl" && power.test(operands[0] ?? "")))
    return { danger: "power", refused: true };

  if (formatsDisk(program, operands) || writtenBy(program, operands).flatMap(resolve).some(isDisk))
    return { danger: "disk", refused: true };

  const deleted = treesDeletedBy(words, operands);
  if (deleted) {
    const { userHome, platform } = folders;
    const wrecks = deleted
      .flatMap((word) => resolve(withSlashes(word, platform).replace(/(^|\/)\.?\*+\/?$/, "$1.")))
      .some((path) => mayBeInside(userHome, path, platform) || pathsOf(platform).dirname(path) === path);
    return wrecks ? { danger: "delete", refused: true } : { danger: "delete", deletes: deleted };
  }
  const danger = lesserDanger(program, args, operands);
  return danger && { danger };
}

function formatsDisk(program: string, [first = ""]: string[]): boolean {
  if (program === "format") return /^[a-z]:/i.test(first);
  if (program === "diskutil") return /^(erase|reformat|partition|zero|random|secureErase)/i.test(first);
  return /^(mkfs|mke2fs|newfs|(diskpart|format-volume|clear-disk)$)/.test(program);
}

/**
 * Returns the folders that are deleted with all their contents, or undefined if the command is not a recursive delete.
 */
function treesDeletedBy(words: string[], operands: string[]): string[] | undefined {
  const program = programOf(words);
  const args = words.slice(1);
  if (program === "rimraf" || (program === "rm" && hasFlag(args, "--recursive", /[rR]/))) return operands;
  // Recognise the recursive delete commands of cmd and PowerShell.
  if (
    /^(rd|rmdir|del|erase|ri|remove-item)$/.test(program) &&
    args.some((arg) => /^(\/+\w)*\/+s(\/+\w)*$|^-r/i.test(arg))
  )
    return operands.filter((operand) => !/^(\/+\w)+$/.test(operand));
  if (program !== "find") return undefined;
  // With a test such as -name, `find` deletes only the matching files.
  if (args.includes("-delete")) return args.length === operands.length + 1 ? operands : [];
  return findWrappedCommands(words, []).some((inner) => Array.isArray(inner) && programOf(inner) === "rm")
    ? []
    : undefined;
}

function writtenBy(program: string, operands: string[]): string[] {
  if (program === "dd")
    return operands.filter((operand) => operand.startsWith("of=")).map((operand) => operand.slice(3));
  if (program === "cp") return operands.slice(-1);
  return ["tee", "shred", "wipefs", "blkdiscard"].includes(program) ? operands : [];
}

function lesserDanger(program: string, args: string[], operands: string[]): Danger | undefined {
  if (["sudo", "doas", "su", "pkexec", "runas", "gsudo"].includes(program)) return "sudo";
  if (program === "dd") return "disk";
  if (/^ch(mod|own|grp)$/.test(program) && hasFlag(args, "--recursive", /R/)) return "permissions";
  if (operands.some((operand) => operand === PUBLISHING[program])) return "publish";
  if (program !== "git") return undefined;

  const subcommand = args.find((arg, i) => !arg.startsWith("-") && !GIT_OPTIONS_WITH_VALUE.includes(args[i - 1] ?? ""));
  const forced = hasFlag(args, "--force", /f/) || args.some((arg) => /^(--force-|--mirror$|\+)/.test(arg));
  if (subcommand === "push" && forced) return "forcePush";
  return subcommand === "clean" || (subcommand === "reset" && hasFlag(args, "--hard")) ? "discard" : undefined;
}

/** Short flags may be combined, as in `-rf`, and long flags may be abbreviated. */
const hasFlag = (args: string[], long: string, short?: RegExp): boolean =>
  args.some((arg) =>
    arg.startsWith("--") ? arg.length > 2 && long.startsWith(arg) : /^-[a-z]+$/i.test(arg) && short?.test(arg),
  );
