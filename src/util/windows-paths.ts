import { posix, win32 } from "node:path";
import { rootOf } from "./paths.ts";

/**
 * A placeholder for Git Bash's own `/`, which is outside every workspace. It looks like a network share, so that
 * nothing opens it.
 */
export const BASH_ROOT = "\\\\git-bash\\root\\";

const DRIVE_IN_BASH = /^(?:(?:\/proc)?\/cygdrive)?\/([a-z])(?:\/|$)/i;
const SHARE = /^[\\/]{2}[^\\/]+[\\/]+[^\\/]/;
const DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i;

/** Removes the `\\?\` prefix, which lifts the limit on a path's length. */
const plainForm = (path: string): string =>
  path.replace(/^[\\/]{2}[?.][\\/]UNC[\\/]/i, "\\\\").replace(/^[\\/]{2}[?.][\\/](?=[a-z]:[\\/])/i, "");

const withDrive = (path: string): string =>
  path.replace(DRIVE_IN_BASH, (_, letter: string) => `${letter.toUpperCase()}:/`);

/** Makes a typed path absolute. `/c/…` and `/tmp` are interpreted as in Git Bash. */
export function resolveOnWindows(folder: string, typed: string, own: { home: string; temp: string }): string {
  const path = plainForm(typed)
    .replace(/^~(?=[\\/]|$)/, () => own.home)
    .replace(/^\/tmp(?=\/|$)/, () => own.temp);
  return win32.resolve(folder, withDrive(path));
}

/** Resolves a command argument to a Windows path, as Git Bash would. */
export function resolveInGitBash(folder: string, word: string): string {
  const plain = plainForm(word);
  const isFromRoot = plain.startsWith("/") && !SHARE.test(plain);
  const path = isFromRoot ? win32.resolve(BASH_ROOT, `.${plain}`) : win32.resolve(folder, plain);
  if (!path.startsWith(BASH_ROOT)) return path;
  const inBash = posix.join("/", ...path.slice(BASH_ROOT.length).split("\\"));
  return DRIVE_IN_BASH.test(inBash) ? win32.resolve(withDrive(inBash)) : path;
}

/** Whether a path is on an unknown network share. Any access to it makes Windows log in to that machine as the user. */
export const isOnOtherShare = (path: string, known: readonly string[]): boolean =>
  SHARE.test(path) && !known.some((folder) => rootOf(folder) === rootOf(path));

/**
 * The name of the file that Windows really opens: it drops trailing dots and spaces, and a colon starts a stream name.
 */
export const nameOpened = (name: string): string => name.replace(/:.*/s, "").replace(/(?<=[^. ])[. ]+$/, "");

/**
 * Tells the model why a file tool must not use this path. Node would otherwise create a file that no other program can
 * open.
 */
export function findPathProblem(path: string, known: readonly string[]): string | undefined {
  if (/^\\\\[?.]\\/.test(path)) return "it names a device, not a file";
  if (isOnOtherShare(path, known)) return "it is on a network share that the user has not added with /add-dir";
  for (const name of path.slice(win32.parse(path).root.length).split("\\")) {
    if (DEVICE.test(name)) return `Windows keeps the name ${name} for a device`;
    if (/[<>:"|?*]/.test(name) || /[^ -\uffff]/.test(name))
      return 'Windows allows no control character and none of < > : " | ? * in a name';
    if (/[. ]$/.test(name)) return "Windows allows no dot or space at the end of a name";
  }
  return undefined;
}
