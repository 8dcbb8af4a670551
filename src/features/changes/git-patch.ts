import { createHash } from "node:crypto";
import { deflateSync } from "node:zlib";
import { kindOf, modeOf, type State } from "../../snapshots/change.ts";
import type { Net, NetFile } from "../../snapshots/net.ts";
import { hunksOf, hunkText } from "../../system/diff/hunks.ts";
import { runGitSync } from "../../system/git/git.ts";
import { findRepository } from "../../system/git/repository.ts";
import { isBinary } from "../../util/binary.ts";
import { wayTo } from "../../util/paths.ts";

const BASE85 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const BYTES_A_LINE = 52;

export const GIT_LINK_MODE = "120000";

/** The folder's path from the top of its repository, ending in a slash. Empty at the top, and outside a repository. */
export function findGitPrefix(folder: string): string {
  const way = wayTo(folder, findRepository(folder)?.root ?? folder);
  return way && way !== "." ? `${way}/` : "";
}

/**
 * Returns one file's part of a patch that `git apply` accepts forwards and in reverse. Undefined if a version is not
 * stored.
 */
export function patchOf(file: NetFile, bytesOf: Net["bytesOf"], prefix: string, hashName: string): string | undefined {
  const { before, after } = file;
  const path = prefix + file.path;
  const from = prefix + (file.from ?? file.path);
  // Git cannot express a file that becomes a link as a single change.
  if (before && after && (kindOf(before) === "link") !== (kindOf(after) === "link")) {
    const removal = patchOf({ path: from, before, after: "" }, bytesOf, "", hashName);
    const addition = patchOf({ path, before: "", after }, bytesOf, "", hashName);
    return removal && addition && removal + addition;
  }
  const header = [`diff --git ${quoted(`a/${from}`)} ${quoted(`b/${path}`)}`, ...modeLines(before, after)];
  if (from !== path) header.push(`rename from ${quoted(from)}`, `rename to ${quoted(path)}`);
  const headerOnly = header.length > 1 ? `${header.join("\n")}\n` : "";
  if (before === after) return headerOnly;
  const old = bytesOf(before);
  const now = bytesOf(after);
  if (!old || !now) return undefined;
  if (old.equals(now)) return headerOnly;

  const mode = before && after && gitMode(before) === gitMode(after) ? ` ${gitMode(after)}` : "";
  header.push(`index ${blobId(before, old, hashName)}..${blobId(after, now, hashName)}${mode}`);
  if (isBinary(old) || isBinary(now)) return `${header.join("\n")}\nGIT binary patch\n${literal(now)}${literal(old)}`;
  // Git needs a tab after a file name that contains spaces, to mark where the name ends.
  const name = (state: State, full: string): string =>
    state ? quoted(full) + (full.includes(" ") ? "\t" : "") : "/dev/null";
  header.push(`--- ${name(before, `a/${from}`)}`, `+++ ${name(after, `b/${path}`)}`);
  return `${header.join("\n")}\n${hunksOf(old, now).map(hunkText).join("")}`;
}

export function gitMode(state: State): string {
  if (kindOf(state) === "link") return GIT_LINK_MODE;
  return modeOf(state) & 0o100 ? "100755" : "100644";
}

function modeLines(before: State, after: State): string[] {
  if (!before) return [`new file mode ${gitMode(after)}`];
  if (!after) return [`deleted file mode ${gitMode(before)}`];
  return gitMode(before) === gitMode(after) ? [] : [`old mode ${gitMode(before)}`, `new mode ${gitMode(after)}`];
}

function quoted(name: string): string {
  const escaped = name.replace(/[^ -~]|["\\]/g, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return escaped === name ? name : `"${escaped}"`;
}

function blobId(state: State, bytes: Buffer, hashName: string): string {
  const id = createHash(hashName).update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
  return state ? id : "0".repeat(id.length);
}

/** The hash algorithm of the repository around `folder`. `git apply` checks the hash of a binary file. */
export function hashNameIn(folder: string): string {
  const { stdout } = runGitSync(["rev-parse", "--show-object-format"], { cwd: folder });
  return stdout.toString().trim() === "sha256" ? "sha256" : "sha1";
}

/** Git's binary format: each line starts with a letter for its length, followed by the bytes in git's base 85. */
function literal(bytes: Buffer): string {
  const packed = deflateSync(bytes);
  const lines = [`literal ${bytes.length}`];
  for (let start = 0; start < packed.length; start += BYTES_A_LINE) {
    const piece = packed.subarray(start, start + BYTES_A_LINE);
    const padded = Buffer.concat([piece], Math.ceil(piece.length / 4) * 4);
    let line = BASE85.charAt(9 + piece.length);
    for (let at = 0; at < padded.length; at += 4) {
      const word = padded.readUInt32BE(at);
      for (let power = 4; power >= 0; power--) line += BASE85[Math.floor(word / 85 ** power) % 85];
    }
    lines.push(line);
  }
  return `${lines.join("\n")}\n\n`;
}
