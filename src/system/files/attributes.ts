import { closeSync, constants, fchmodSync, fstatSync, openSync, type PathLike } from "node:fs";
import { tolerate, UNREACHABLE } from "../errors.ts";
import { PLATFORM } from "../platform.ts";
import { loadLocks, NO_LOCKS } from "./locks.ts";

const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = constants;
/** Linux stores a file's access control list as this extended attribute. */
const ACL = "system.posix_acl_access";
/** These attributes certify the old content, so the kernel removes or recomputes them on any write. */
const BOUND_TO_CONTENT = ["security.capability", "security.ima", "security.evm"];
const UNSUPPORTED = ["ENOTSUP", "ENOSYS"];
/** The system gives these to every new file by itself. */
const SET_BY_SYSTEM = ["security.selinux", "com.apple.provenance"];

export type Attributes = Map<string, Buffer>;

/** The ACL and the extended attributes that a user or a program gave a file, by its path or its descriptor. */
export function readOwnAttributes(file: PathLike | number): Attributes {
  if (PLATFORM === "win32") return new Map();
  const all = typeof file === "number" ? tolerate(NO_LOCKS, () => readAttributes(file)) : readAttributesAt(file);
  for (const name of SET_BY_SYSTEM) all?.delete(name);
  return all ?? new Map();
}

/**
 * Gives the open file `target` the extended attributes and the ACL of the file at `source`, if there is one. `earlier`
 * supplies those that `source` lacks.
 */
export function copyAttributes(source: PathLike, target: number, earlier?: Attributes): void {
  if (PLATFORM === "win32") return;
  const current = readAttributesAt(source);
  if (!current && !earlier) return;
  const wanted = new Map([...(earlier ?? []), ...(current ?? [])]);
  const { setAttrSync, removeAttrSync } = loadLocks();
  const present = readAttributes(target);
  // A new file inherits its folder's default ACL, which the old file may not have had.
  if (present.has(ACL) && !wanted.has(ACL)) removeAttrSync(target, ACL);
  const missing = [...wanted].filter(([name, value]) => !present.get(name)?.equals(value));
  if (missing.length === 0) return;
  // Setting an attribute needs write access, which the ACL can take away. So the ACL comes last.
  fchmodSync(target, 0o600);
  missing.sort(([a], [b]) => Number(a === ACL) - Number(b === ACL));
  for (const [name, value] of missing) setAttrSync(target, name, value);
}

function readAttributesAt(path: PathLike): Map<string, Buffer> | undefined {
  const file = tolerate(UNREACHABLE, () => openSync(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK));
  if (file === undefined) return undefined;
  try {
    return fstatSync(file).isFile() ? tolerate(NO_LOCKS, () => readAttributes(file)) : undefined;
  } finally {
    closeSync(file);
  }
}

function readAttributes(file: number): Map<string, Buffer> {
  const { listAttrsSync, getAttrSync } = loadLocks();
  const attributes = new Map<string, Buffer>();
  for (const name of tolerate(UNSUPPORTED, () => listAttrsSync(file)) ?? []) {
    const value = BOUND_TO_CONTENT.includes(name) ? null : getAttrSync(file, name);
    if (value) attributes.set(name, value);
  }
  return attributes;
}
