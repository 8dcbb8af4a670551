export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** Nothing is there. A file may stand where the path has a folder. */
export const MISSING = ["ENOENT", "ENOTDIR"];
/** On Windows, a program that has a file open can keep all others out. */
const LOCKED = process.platform === "win32" ? ["EBUSY"] : [];
/** Missing, locked, not this user's to see, or a path that can lead nowhere. */
export const UNREACHABLE = [...MISSING, ...LOCKED, "EACCES", "EPERM", "ELOOP", "ENAMETOOLONG"];
export const UNWRITABLE = [...UNREACHABLE, "EROFS"];

export const hasCode = (error: unknown, codes: string[]): boolean => codes.includes(codeOf(error) ?? "");

/** Undefined if `work` fails with one of these codes. Any other error, such as a full disk, is thrown. */
export function tolerate<Value>(codes: string[], work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (hasCode(error, codes)) return undefined;
    throw error;
  }
}
