export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** The path does not exist. ENOTDIR means that one of its parents is a file. */
export const MISSING = ["ENOENT", "ENOTDIR"];
/** On Windows, a program that has a file open can block all other access to it. */
const LOCKED = process.platform === "win32" ? ["EBUSY"] : [];
/** The path is missing, locked, not accessible to this user, or invalid. */
export const UNREACHABLE = [...MISSING, ...LOCKED, "EACCES", "EPERM", "ELOOP", "ENAMETOOLONG"];
export const UNWRITABLE = [...UNREACHABLE, "EROFS"];
export const DISK_FULL = ["ENOSPC", "EDQUOT"];

export const hasCode = (error: unknown, codes: string[]): boolean => codes.includes(codeOf(error) ?? "");

/**
 * Runs `work`, and returns undefined if it fails with one of these error codes. Any other error, such as a full disk,
 * is thrown.
 */
export function tolerate<Value>(codes: string[], work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (hasCode(error, codes)) return undefined;
    throw error;
  }
}
