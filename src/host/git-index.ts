import { createHash } from "node:crypto";

const HEADER_BYTES = 12;
/** Times, device and inode, which a mere `git status` rewrites. Then come the mode, the owner and the size. */
const MODE_AT = 24;
const STAT_BYTES = 40;
const EXTENDED = 0x4000;

export interface GitIndex {
  /** Raw, from the top of the working tree. */
  paths: string[];
  /** The same for two indexes that stage the same things. */
  digest: string;
}

/** Read here, so that git need not be installed. Undefined for bytes that are no index of versions 2 to 4. */
export function readGitIndex(bytes: Buffer): GitIndex | undefined {
  if (bytes.length < HEADER_BYTES || bytes.toString("latin1", 0, 4) !== "DIRC") return undefined;
  // Only the repository's configuration says which hash it uses.
  return readEntries(bytes, 20) ?? readEntries(bytes, 32);
}

function readEntries(bytes: Buffer, hashBytes: number): GitIndex | undefined {
  const compressed = bytes.readUInt32BE(4) === 4;
  const digest = createHash("sha1");
  const paths: string[] = [];
  let at = HEADER_BYTES;
  for (let left = bytes.readUInt32BE(8); left > 0; left--) {
    const flagsAt = at + STAT_BYTES + hashBytes;
    if (flagsAt + 4 > bytes.length) return undefined;
    const flags = bytes.readUInt16BE(flagsAt);
    let nameAt = flagsAt + (flags & EXTENDED ? 4 : 2);
    digest.update(bytes.subarray(at + MODE_AT, at + MODE_AT + 4)).update(bytes.subarray(at + STAT_BYTES, nameAt));
    let shared = "";
    if (compressed) {
      // How much to drop from the end of the path before, as a number of variable length.
      let dropped = -1;
      for (let more = true; more && nameAt < bytes.length; nameAt++) {
        dropped = ((dropped + 1) << 7) | (bytes.readUInt8(nameAt) & 0x7f);
        more = bytes.readUInt8(nameAt) >= 0x80;
      }
      const previous = paths.at(-1) ?? "";
      shared = previous.slice(0, previous.length - dropped);
    }
    const end = bytes.indexOf(0, nameAt);
    const path = shared + bytes.toString("latin1", nameAt, end);
    if (end < 0 || Math.min(path.length, 0xfff) !== (flags & 0xfff)) return undefined;
    paths.push(path);
    at = compressed ? end + 1 : at + ((end - at + 8) & ~7);
  }
  // In a split index, the entries mean something only together with this extension.
  if (bytes.toString("latin1", at, at + 4) === "link") digest.update(bytes.subarray(at));
  return { paths, digest: digest.update(paths.join("\0")).digest("hex") };
}

export function stageTheSame(one?: Buffer, other?: Buffer): boolean {
  const digest = one && readGitIndex(one)?.digest;
  return Boolean(digest && other && digest === readGitIndex(other)?.digest);
}
