import { posix, win32 } from "node:path";
import { rootOf } from "./paths.ts";

/** Stands for Git Bash's own `/`, which lies in no workspace. It has the form of a share, so that nothing opens it. */
export const BASH_ROOT = "\\\\git-bash\\root\\";

const DRIVE_IN_BASH = /^(?:(?:\/proc)?\/cygdrive)?\/([a-z])(?:\/|$)/i;
const SHARE = /^[\\/]{2}[^\\/]+[\\/]+[^\\/]/;
const DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i;

/** Without the `\\?\` that lifts the limit on a path's length. */
const plainForm = (path: string): string =>
  path.replace(/^[\\/]{2}[?.][\\/]UNC[\\/]/i, "\\\\").replace(/^[\\/]{2}[?.][\\/](?=[a-z]:[\\/])/i, "");

const withDrive = (path: string): string =>
  path.replace(DRIVE_IN_BASH, (_, letter: string) => `${letter.toUpperCase()}:/`);

/** A path as a person or a model wrote it, made absolute. Git Bash's `/c/…` and `/tmp` mean what they mean there. */
export function resolveOnWindows(folder: string, typed: string, own: { home: string; temp: string }): string {
  const path = plainForm(typed)
    .replace(/^~(?=[\\/]|$)/, () => own.home)
    .replace(/^\/tmp(?=\/|$)/, () => own.temp);
  return win32.resolve(folder, withDrive(path));
}

/** Where a word of a command leads in Git Bash. */
export function resolveInGitBash(folder: string, word: string): string {
  const plain = plainForm(word);
  const isFromRoot = plain.startsWith("/") && !SHARE.test(plain);
  const path = isFromRoot ? win32.resolve(BASH_ROOT, `.${plain}`) : win32.resolve(folder, plain);
  if (!path.startsWith(BASH_ROOT)) return path;
  const inBash = posix.join("/", ...path.slice(BASH_ROOT.length).split("\\"));
  return DRIVE_IN_BASH.test(inBash) ? win32.resolve(withDrive(inBash)) : path;
}

/** Merely looking at such a path makes Windows log in to that machine as the user. */
export const isOnOtherShare = (path: string, known: readonly string[]): boolean =>
  SHARE.test(path) && !known.some((folder) => rootOf(folder) === rootOf(path));

/** The file that Windows opens for a name: it drops dots and spaces at the end, and a colon begins a stream's name. */
export const nameOpened = (name: string): string => name.replace(/:.*/s, "").replace(/(?<=[^. ])[. ]+$/, "");

/** Why a file tool must not use an absolute path, for the model. Node would make a file that no other program can open. */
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
