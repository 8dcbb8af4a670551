import { join } from "node:path";
import { type ChangedFile, type Changes, classifyChange, isUsersFile, joinRenames } from "../core/events/changes.ts";
import { unifiedDiff } from "../system/diff/diff.ts";
import { decodeIfText } from "../util/binary.ts";
import { compareText } from "../util/text.ts";
import { type Change, hashIn, holdsData, readable, type State } from "./change.ts";
import { listNetPaths, type NetPath } from "./net-paths.ts";
import type { SnapshotStore } from "./store.ts";

export interface Describer {
  workspace: string;
  /** A prefix for each path that is shown. */
  prefix?: string;
  store: SnapshotStore;
  /** Files whose content must stay out of the log. */
  isPrivate(path: string): boolean;
}

const MAX_DIFFED_BYTES = 500_000;
/** How long computing minimal diffs may block the screen: a total for all files, and a minimum for each file. */
const DIFF_TIMEOUT_MS = { shared: 300, least: 10 };
const LOGGED = { files: 200, diffs: 30, characters: 60_000 };

export const groupOf = ({ git, tool }: Change): string | undefined => git ?? tool;

/** Whether the change is to one of `paths`, which are raw, but otherwise written as `changedFiles` lists them. */
export function isAmong(change: Change, paths: ReadonlySet<string>): boolean {
  if (paths.size === 0) return false;
  const { path, from = path, output } = change;
  return [path, `${path}/`, from, `${from}/`, `${groupOf(change)}/`, output ?? path].some((name) => paths.has(name));
}

export const mayBeAfterKill = ({ doubt, removedLate }: Change): boolean =>
  doubt === "afterKill" || removedLate === true;

/** Whether a change affects a file. Folders are left out, because users think of them as part of their files. */
export const touchesFile = ({ before, after, from }: Change): boolean =>
  from === undefined && before !== after && (holdsData(before) || holdsData(after));

/** One row of a list of changed files. Only `file` has paths as they are shown. */
interface DescribedPath extends NetPath {
  file: ChangedFile;
}

/**
 * Lists the net effect of changes. A rename is one row. So is a git folder, a generated folder, a build output folder
 * or a renamed folder, and its path ends in a slash.
 */
export function describeNetPaths(changes: Change[], prefix = ""): DescribedPath[] {
  const isGrouped = (change: Change): boolean => change.from === undefined && Boolean(groupOf(change) ?? change.output);
  const own = listNetPaths(changes.filter((change) => !isGrouped(change)));
  const rows = [...own, ...listGroups(changes.filter(isGrouped))];
  const ofTools = new Set(changes.flatMap(({ tool, output }) => (tool === undefined ? (output ?? []) : `${tool}/`)));
  const ofGit = new Set(changes.flatMap(({ git }) => (git === undefined ? [] : `${git}/`)));
  const pathOf = ({ old = "", now = old }: NetPath): string => now;
  // The user's own files come first, since the log keeps only the start of the list.
  const rankOf = (row: NetPath): number => 2 * Number(ofTools.has(pathOf(row))) + Number(ofGit.has(pathOf(row)));
  rows.sort((a, b) => rankOf(a) - rankOf(b) || compareText(pathOf(a), pathOf(b)));
  return rows.map((row) => {
    const { old, now, isRenamed } = row;
    const change = classifyChange(old !== undefined && !isRenamed, now !== undefined);
    const file: ChangedFile = { path: prefix + readable(pathOf(row)), change };
    if (isRenamed) file.from = prefix + readable(old ?? "");
    if (ofTools.has(pathOf(row))) file.tool = true;
    return { ...row, file };
  });
}

function listGroups(changes: Change[]): NetPath[] {
  const groups = new Map<string, NetPath>();
  const seenWhole = new Set<string>();
  for (const change of changes) {
    if (change.before === change.after) continue;
    const group = groupOf(change);
    const path = group === undefined ? (change.output ?? "") : `${group}/`;
    const row = groups.get(path) ?? { old: path, now: path, names: [group ?? path] };
    groups.set(path, row);
    if (change.path !== group) continue;
    if (!seenWhole.has(path) && change.before === "") row.old = undefined;
    row.now = change.after === "" ? undefined : path;
    seenWhole.add(path);
  }
  return [...groups.values()].filter(({ old, now }) => old ?? now);
}

/** Lists the changed files as the log stores them: a rename's new path is followed by its old path, as removed. */
export function changedFiles(changes: Change[], prefix = ""): ChangedFile[] {
  return describeNetPaths(changes, prefix).flatMap(({ file }): ChangedFile[] =>
    file.from === undefined ? [file] : [file, { path: file.from, change: "removed" }],
  );
}

const countOwn = (files: ChangedFile[]): number => joinRenames(files).filter(isUsersFile).length;

/** The summary of a step that is stored in the log. File tools need no diff here, because their result has one. */
export function summarize(changes: Change[], describer: Describer, withDiff = false): Changes {
  const files = changedFiles(changes, describer.prefix);
  const shown = withDiff
    ? changes.filter((change) => touchesFile(change) && !groupOf(change) && !change.output).slice(0, LOGGED.diffs)
    : [];
  return {
    files: files.slice(0, LOGGED.files),
    total: files.length,
    unlisted: files.length > LOGGED.files ? countOwn(files) - countOwn(files.slice(0, LOGGED.files)) : undefined,
    diff: diffOf(shown, describer, LOGGED.characters) || undefined,
  };
}

/** The diffs of the text files among `changes`, as many as fit in `limit` characters. `read` finds contents not yet stored. */
export function diffOf(
  changes: Change[],
  { workspace, prefix = "", store, isPrivate }: Describer,
  limit: number,
  read = (id: string, most: number): Buffer | undefined => store.objects.read(id, most),
): string {
  const textOf = (state: State): string | undefined => {
    const id = hashIn(state);
    if (id) return decodeIfText(read(id, MAX_DIFFED_BYTES));
    return holdsData(state) ? undefined : "";
  };
  const deadline = performance.now() + DIFF_TIMEOUT_MS.shared;
  let diffs = "";
  for (const change of changes) {
    if (!touchesFile(change) || groupOf(change) || isPrivate(join(workspace, readable(change.path)))) continue;
    const before = textOf(change.before);
    const after = textOf(change.after);
    if (before === undefined || after === undefined) continue;
    const timeoutMs = Math.max(DIFF_TIMEOUT_MS.least, deadline - performance.now());
    const diff = unifiedDiff(prefix + readable(change.path), before, after, timeoutMs);
    if (diffs.length + diff.length <= limit) diffs += diff;
  }
  return diffs;
}
