import { join } from "node:path";
import { type ChangedFile, type Changes, isUsersFile } from "../core/events/changes.ts";
import { unifiedDiff } from "../system/diff/diff.ts";
import { decodeIfText } from "../util/binary.ts";
import { compareText } from "../util/text.ts";
import { type Change, hashIn, holdsData, kindOf, readable, type State } from "./change.ts";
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

function kindOfChange(existed: boolean, exists: boolean): ChangedFile["change"] {
  if (!existed) return "added";
  return exists ? "changed" : "removed";
}

/**
 * Lists the changed files. A git folder, a generated folder, a build output folder or a renamed folder is listed as one
 * entry that ends in a slash.
 */
export function changedFiles(changes: Change[], prefix = ""): ChangedFile[] {
  const files = new Map<string, ChangedFile["change"]>();
  const add = (path: string, change: ChangedFile["change"]): void => {
    const earlier = files.get(path);
    files.set(path, earlier ? kindOfChange(earlier !== "added", change !== "removed") : change);
  };
  const wholes = new Map(
    changes.filter((change) => change.path === groupOf(change)).map((change) => [change.path, change]),
  );
  for (const change of changes) {
    const { path, from, before, after } = change;
    if (from === undefined && before === after) continue;
    const group = groupOf(change);
    if (from !== undefined) {
      const slash = kindOf(after) === "folder" ? "/" : "";
      add(from + slash, "removed");
      add(path + slash, "added");
    } else if (group !== undefined) {
      const whole = wholes.get(group);
      files.set(`${group}/`, whole ? kindOfChange(whole.before !== "", whole.after !== "") : "changed");
    } else if (change.output) files.set(change.output, "changed");
    else if (touchesFile(change)) add(path, kindOfChange(holdsData(before), holdsData(after)));
  }
  const ofTools = new Set(changes.flatMap(({ tool, output }) => (tool === undefined ? (output ?? []) : `${tool}/`)));
  const ofGit = new Set(changes.flatMap(({ git }) => (git === undefined ? [] : `${git}/`)));
  // The user's own files come first, since the log keeps only the start of the list.
  const rankOf = (path: string): number => 2 * Number(ofTools.has(path)) + Number(ofGit.has(path));
  return [...files]
    .sort(([a], [b]) => rankOf(a) - rankOf(b) || compareText(a, b))
    .map(([path, change]) => ({ path: prefix + readable(path), change, ...(ofTools.has(path) && { tool: true }) }));
}

/** The summary of a step that is stored in the log. File tools need no diff here, because their result has one. */
export function summarize(changes: Change[], describer: Describer, withDiff = false): Changes {
  const files = changedFiles(changes, describer.prefix);
  const shown = withDiff
    ? changes.filter((change) => touchesFile(change) && !groupOf(change) && !change.output).slice(0, LOGGED.diffs)
    : [];
  return {
    files: files.slice(0, LOGGED.files),
    total: files.length,
    unlisted: files.length > LOGGED.files ? files.slice(LOGGED.files).filter(isUsersFile).length : undefined,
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
