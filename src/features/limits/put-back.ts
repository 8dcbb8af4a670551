import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import type { EventOf } from "../../core/events.ts";
import type { Outcome } from "../../core/tool.ts";
import type { Agent } from "../../session/agent.ts";
import type { Folder } from "../../session/folders.ts";
import { type Change, hashIn, holdsData, readable, type State } from "../../snapshots/change.ts";
import { computeNetChanges } from "../../snapshots/net.ts";
import { Applier } from "../../snapshots/restore/apply.ts";
import { Disk } from "../../snapshots/restore/view.ts";
import { makePrivateFolder } from "../../system/files/files.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { findGlob } from "../../util/path-globs.ts";
import { isForbidden, placeIn } from "./paths.ts";
import { takeBackCommits } from "./take-back-commits.ts";

const MAX_FILES_NAMED = 30;

/**
 * Reverts the changes of a command, a hook or an external tool that break the path limits. Returns a message for the
 * model.
 */
export async function putBack(agent: Agent, step: EventOf<"changes">): Promise<string | undefined> {
  const folder = agent.checkout.folders.at(step.folder);
  const recorded = folder.store.findRecord(step.record ?? "") ?? [];
  const aboutFiles = await putBackFiles(agent, step, planPutBack(agent, folder, recorded));
  const aboutCommits = await takeBackCommits(agent, folder, recorded, step.of);
  const sentences = [aboutFiles, aboutCommits].filter(Boolean);
  return sentences.length > 0 ? `[${sentences.join(" ")} Do not try another way.]` : undefined;
}

async function putBackFiles(agent: Agent, step: EventOf<"changes">, changes: Change[]): Promise<string | undefined> {
  if (changes.length === 0) return undefined;
  const { checkout, conversationLog, steps } = agent;
  const folder = checkout.folders.at(step.folder);

  const keptIn = join(folder.store.unmergedFolder, `put-back-${step.record}`);
  const kept = changes.filter(({ before }) => holdsData(before));
  let left = new Set<string>();
  const write = async (): Promise<Outcome> => {
    for (const { path } of kept) {
      const copy = join(keptIn, readable(path));
      makePrivateFolder(dirname(copy));
      cpSync(placeIn(folder, path), copy, { verbatimSymlinks: true });
    }
    const applied = new Applier(toRaw(folder.workspace), folder.store, false).apply(changes, 0, () => {});
    left = new Set(applied.left.map(({ path }) => path));
    return { text: "" };
  };
  const paths = changes.map(({ path }) => placeIn(folder, path));
  const effect = { kind: "write", path: paths[0] ?? "", named: paths[0] ?? "" } as const;
  // Record the revert as part of the same step. It ignores interrupts, so that it is never left half done.
  await steps.record({ effect, paths, seq: step.of, signal: new AbortController().signal }, write);
  await checkout.folders.settled();

  const names = changes.map(({ path }) => ({
    name: (folder.prefix ?? "") + readable(path),
    isLeft: left.has(path) || left.has(readable(path)),
  }));
  const list = (isLeft: boolean): string[] => names.flatMap((each) => (each.isLeft === isLeft ? each.name : []));
  const notice = {
    about: "putBack",
    files: list(false).slice(0, MAX_FILES_NAMED),
    total: list(false).length,
    failed: list(true).slice(0, MAX_FILES_NAMED),
    keptIn: kept.length > 0 ? keptIn : undefined,
  } as const;
  conversationLog.log.append({ type: "notice", ...notice });
  const sentences = [
    notice.total > 0 && `The limits on this task forbid changes to ${notice.files.join(", ")}, so Reins put that back.`,
    notice.failed.length > 0 && `The limits forbid your changes to ${notice.failed.join(", ")}. Restore those files.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/**
 * Chooses the files to revert. Caches, installed packages and build output may change, except build output that is
 * protected by name.
 */
function planPutBack(agent: Agent, folder: Folder, recorded: Change[]): Change[] {
  const isProtected = (path: string): boolean =>
    findGlob(agent.permissions.protect, placeIn(folder, path)) !== undefined;
  const own = recorded
    .filter(({ doubt }) => doubt !== "otherWriter")
    .map((change) => (change.output && isProtected(change.path) ? { ...change, output: undefined } : change));
  const disk = new Disk(toRaw(folder.workspace), folder.store);
  const { files, bytesOf } = computeNetChanges(own, disk, "lastStep");
  const forbids = (path: string): boolean => isForbidden(agent, placeIn(folder, path));
  const wanted = new Map<string, State>();
  for (const { path, from, before } of files) {
    if (forbids(path)) wanted.set(path, from === undefined ? before : "");
    if (from !== undefined && (forbids(from) || forbids(path))) wanted.set(from, before);
  }
  return [...wanted].flatMap(([path, after]) => {
    // The content of a renamed file may be only on the disk.
    const bytes = hashIn(after) && bytesOf(after);
    if (bytes) folder.store.objects.put(bytes);
    const before = disk.at(path).state;
    return before === after ? [] : { path, before, after };
  });
}
