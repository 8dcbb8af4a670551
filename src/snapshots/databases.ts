import type { Change } from "./change.ts";
import { groupOf } from "./describe.ts";
import { isFile, stateOf } from "./entry.ts";
import type { Mirror } from "./mirror.ts";

// An SQLite database and its sidecar files only make sense together, so they are recorded and restored as a set.

export const SIDECAR_SUFFIXES = ["-wal", "-shm", "-journal"];
const SIDECAR = /-(wal|shm|journal)$/;

/** The database that a sidecar file belongs to. Any other path is returned unchanged. */
export const mainFileOf = (path: string): string => path.replace(SIDECAR, "");

/** Whether this is SQLite's shared-memory file. SQLite rebuilds that file, and even a reader writes to it. */
export const isSharedMemory = (path: string): boolean => path.endsWith("-shm");

export const isPlainFileChange = (change: Change): boolean =>
  change.from === undefined && groupOf(change) === undefined;

/** Finds the databases for which `changes` include a sidecar file, such as a `-wal` file. Returns their main files. */
export function findDatabases(changes: Change[]): Set<string> {
  const paths = new Set(changes.filter(isPlainFileChange).map(({ path }) => path));
  const sidecars = [...paths].filter((path) => SIDECAR.test(path));
  return new Set(sidecars.map(mainFileOf).filter((path) => paths.has(path)));
}

/** Adds the unchanged files of each changed database, as changes whose two states are equal. */
export async function completeDatabases(changes: Change[], mirror: Mirror): Promise<Change[]> {
  const { tree } = mirror;
  const exists = (path: string): boolean => isFile(tree.entryAt(path));
  const changed = new Set(changes.map(({ path }) => path));
  const isOnlyRead = ({ path, before, after }: Change): boolean =>
    isSharedMemory(path) && before !== "" && after !== "" && exists(`${mainFileOf(path)}-wal`);
  const written = changes.filter((change) => !isOnlyRead(change));
  const mainFiles = new Set(written.filter(isPlainFileChange).map(({ path }) => mainFileOf(path)));
  const unchanged = [...mainFiles]
    .flatMap((path) => [path, `${path}-wal`, `${path}-journal`])
    .filter((path) => !changed.has(path) && exists(path))
    .filter((path) => exists(`${mainFileOf(path)}-wal`) || changed.has(`${mainFileOf(path)}-wal`));
  await mirror.copy(unchanged.flatMap((path) => tree.wanting(path)));
  const companions = unchanged.map((path) => {
    const state = stateOf(tree.entryAt(path));
    return { path, before: state, after: state };
  });
  return [...written, ...companions];
}
