import { join } from "node:path";
import { classifyChange } from "../../core/events/changes.ts";
import type { Flag, Receipt, ReceiptFile } from "../../core/events/receipt.ts";
import type { Event } from "../../core/events.ts";
import type { Folder, Folders } from "../../session/folders.ts";
import { readable } from "../../snapshots/change.ts";
import type { Net } from "../../snapshots/net.ts";
import { signedLines } from "../../system/diff/hunks.ts";
import { isBinary } from "../../util/binary.ts";
import { netChanges, type Span } from "../changes/net-changes.ts";
import { findUncounted } from "./file-kinds.ts";
import type { FileDiff } from "./flags/diff.ts";
import { findFlags } from "./flags/flags.ts";

type FolderChange = Net & { folder: Folder };

const DIFF_TIMEOUT_MS = { shared: 1000, least: 20 };
const MAX_COMPARED_BYTES = 2 * 2 ** 20;
const MAX_IGNORED_NAMED = 50;

/**
 * Builds the part of a receipt that describes changed files. It uses the snapshots, so it covers changes from any
 * source.
 */
export function describeChanges(
  log: Event[],
  folders: Folders,
  scope: Span,
): Pick<Receipt, "files" | "flags" | "ignored" | "incomplete"> {
  const net = netChanges(log, folders, scope, scope === "turn" ? "lastStep" : "now");
  const files: ReceiptFile[] = [];
  const ignored = [...net.folders];
  const compared = net.parts.map((part) => ({ part, diffs: compareFiles(part) }));
  for (const { part, diffs } of compared) {
    const ignoredPaths = findUncounted(
      part.files.map(({ path }) => path),
      part.folder.workspace,
    );
    for (const [i, diff] of diffs.entries()) {
      if (ignoredPaths.has(part.files[i]?.path ?? "")) ignored.push(diff.path);
      else files.push(...describeFile(diff));
    }
  }
  return {
    files,
    // Search ignored files too, because an ignored file can still switch a test off.
    flags: findFlags(compared.flatMap(({ diffs }) => diffs)),
    ignored: ignored.length > 0 ? ignored.slice(0, MAX_IGNORED_NAMED) : undefined,
    incomplete: net.uncovered || net.gone.length > 0 || undefined,
  };
}

export const findNetFlags = (parts: FolderChange[]): Flag[] => findFlags(parts.flatMap(compareFiles));

export function compareFiles({ files, folder, bytesOf }: FolderChange): FileDiff[] {
  const { prefix = "", workspace, isPrivate } = folder;
  const deadline = performance.now() + DIFF_TIMEOUT_MS.shared;
  return files.map(({ path, from, before, after }) => {
    const isSecret = isPrivate(join(workspace, readable(path)));
    const [old, now] = [before, after].map((state) => (isSecret ? undefined : readLines(bytesOf(state))));
    const timeout = Math.max(DIFF_TIMEOUT_MS.least, deadline - performance.now());
    return {
      path: prefix + readable(path),
      from: from === undefined ? undefined : prefix + readable(from),
      change: classifyChange(Boolean(before), Boolean(after)),
      lines: old && now && signedLines(old, now, timeout),
    };
  });
}

function readLines(bytes: Buffer | undefined): string[] | undefined {
  if (!bytes || bytes.length > MAX_COMPARED_BYTES || isBinary(bytes)) return undefined;
  if (bytes.length === 0) return [];
  const text = bytes.toString().replace(/^\uFEFF|\r?\n$/g, "");
  return text.split(/\r?\n/);
}

function describeFile({ path, from, change, lines }: FileDiff): ReceiptFile[] {
  const count = (sign: string): number | undefined => lines?.filter((line) => line.sign === sign).length;
  const size = { added: count("+"), removed: count("-") };
  if (from === undefined) return [{ path, change, ...size }];
  return [
    { path: from, change: "removed" },
    { path, change: "added", from, ...size },
  ];
}
