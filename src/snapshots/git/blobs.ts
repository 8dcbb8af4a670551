import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { runGitSync } from "../../system/git/git.ts";
import type { ScanEntry } from "../entry.ts";
import type { ObjectStore } from "../objects.ts";
import { type ScratchPlan, withScratchRepository } from "./scratch.ts";

const MAX_BATCH_BYTES = 32 * 2 ** 20;
const SHA256_CONFIG = "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n";

/** Fills in the entries' content from git's blobs. `lostObjects` are the git objects that the same step deleted. */
export function copyFromBlobs(
  entries: ScanEntry[],
  commonFolder: string,
  lostObjects: ScratchPlan["overlay"],
  objects: ObjectStore,
): void {
  withScratchRepository({ commonFolder, refsOf: [], overlay: lostObjects }, objects, (scratch) => {
    writeFileSync(join(scratch, "HEAD"), "ref: refs/heads/main\n");
    if (entries[0]?.blob?.length === 64) writeFileSync(join(scratch, "config"), SHA256_CONFIG);
    for (const batch of inBatches(entries)) copyBatch(batch, scratch, objects);
  });
}

function* inBatches(entries: ScanEntry[]): Generator<ScanEntry[]> {
  let batch: ScanEntry[] = [];
  let bytes = 0;
  for (const entry of entries) {
    batch.push(entry);
    bytes += entry.size;
    if (bytes < MAX_BATCH_BYTES) continue;
    yield batch;
    batch = [];
    bytes = 0;
  }
  if (batch.length > 0) yield batch;
}

function copyBatch(entries: ScanEntry[], gitFolder: string, objects: ObjectStore): void {
  const input = entries.map(({ blob }) => `${blob}\n`).join("");
  const { ok, stdout } = runGitSync(["cat-file", "--batch=%(objectsize)"], { cwd: gitFolder, gitFolder, input });
  if (!ok) return;
  let start = 0;
  for (const entry of entries) {
    const headerEnd = stdout.indexOf("\n", start);
    const size = Number(stdout.toString("latin1", start, headerEnd));
    start = headerEnd + 1;
    if (Number.isNaN(size)) continue;
    const bytes = withLineEnds(stdout.subarray(start, start + size), entry.size);
    start += size + 1;
    if (bytes) entry.content = objects.put(bytes);
  }
}

/** Git may store LF for a file that has CRLF. The file's size tells which it had. */
function withLineEnds(blob: Buffer, size: number): Buffer | undefined {
  if (blob.length === size) return blob;
  const converted = Buffer.from(blob.toString("latin1").replace(/\r?\n/g, "\r\n"), "latin1");
  return converted.length === size ? converted : undefined;
}
