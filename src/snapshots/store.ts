import { hash } from "node:crypto";
import { readlinkSync, type Stats, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tolerate, UNREACHABLE } from "../system/errors.ts";
import { formatState, makePrivateFolder, readState } from "../system/files/files.ts";
import { namesIn, statsAt } from "../system/files/paths.ts";
import { UserError } from "../util/phrase.ts";
import { AttributeStore } from "./attribute-store.ts";
import { type Change, fileState, folderState, hashIn, listedState, type State } from "./change.ts";
import { ObjectStore } from "./objects.ts";
import { StepFiles } from "./step-files.ts";
import { texts } from "./texts.ts";

const DEFAULT_CAP_MB = 4096;
const MAX_QUIET_MS = 86_400_000;

/**
 * Returns the state of a path. `hashOf` is called only for a regular file, and may return undefined to skip hashing.
 */
export function stateAt(path: string | Buffer, stats: Stats | undefined, hashOf: () => string | undefined): State {
  if (!stats) return "";
  if (stats.isDirectory()) return folderState(stats.mode);
  if (stats.isSymbolicLink()) return `link ${tolerate(UNREACHABLE, () => readlinkSync(path, "latin1")) ?? ""}`;
  const id = stats.isFile() ? tolerate(UNREACHABLE, hashOf) : undefined;
  return id ? fileState(stats.mode, id) : listedState(stats);
}

const checksum = (changes: unknown): string => hash("sha256", JSON.stringify(changes)).slice(0, 16);

/** Everything that undo stores, outside the workspace: file contents, records of changes, and the running steps. */
export class SnapshotStore {
  readonly objects: ObjectStore;
  readonly attributes: AttributeStore;
  readonly steps: StepFiles;
  readonly largestFile: number;
  readonly recordsFolder: string;
  readonly listingsFolder: string;
  readonly unmergedFolder: string;

  constructor(
    readonly folder: string,
    capMb = DEFAULT_CAP_MB,
  ) {
    this.objects = new ObjectStore(join(folder, "objects"), capMb * 2 ** 20);
    this.attributes = new AttributeStore(join(folder, "attributes"));
    this.steps = new StepFiles(folder);
    this.largestFile = this.objects.largestFile;
    this.recordsFolder = join(folder, "records");
    this.listingsFolder = join(folder, "listings");
    this.unmergedFolder = join(folder, "unmerged");
  }

  /** Copies the file at `path` into the store if there is room, and returns its state. */
  capture(path: string | Buffer): State {
    const stats = statsAt(path);
    const fits = stats && stats.size <= this.largestFile && this.objects.hasRoom(stats.size);
    const state = stateAt(path, stats, () => (fits ? this.objects.putFileSync(path) : undefined));
    const id = hashIn(state);
    if (id) this.attributes.save(path, id);
    return state;
  }

  /**
   * Whether no record other than the `known` ones has been saved since `time`. It is false if one may have been
   * deleted.
   */
  isQuietSince(time: number, known: ReadonlySet<string | undefined>): boolean {
    const mayBePruned = Date.now() - time > MAX_QUIET_MS || (statsAt(this.folder)?.birthtimeMs ?? Infinity) > time;
    if (mayBePruned) return false;
    const ids = namesIn(this.recordsFolder).map((name) => name.replace(".json", ""));
    return ids.every((id) => known.has(id) || !(Number.parseInt(id, 10) >= time));
  }

  /**
   * Stores a list of changes and returns its id. The id contains the time, for pruning, and a checksum, because a
   * damaged path or mode could not be detected otherwise.
   */
  saveRecord(changes: Change[]): string {
    const id = `${Date.now()}-${checksum(changes)}`;
    makePrivateFolder(this.recordsFolder);
    // The file needs no draft, because nothing refers to it until it is whole.
    writeFileSync(this.recordPath(id), formatState({ changes }), { mode: 0o600 });
    return id;
  }

  /** Reads a stored list of changes. Throws if the record no longer exists or is damaged. */
  record(id: string): Change[] {
    const changes = this.findRecord(id);
    if (!changes) throw new UserError(texts.snapshotDamaged(this.folder));
    return changes;
  }

  findRecord(id: string): Change[] | undefined {
    try {
      const { changes } = readState<{ changes: Change[] }>(this.recordPath(id));
      return changes && id.endsWith(checksum(changes)) ? changes : undefined;
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }

  recordPath(id: string): string {
    return join(this.recordsFolder, `${id}.json`);
  }
}
