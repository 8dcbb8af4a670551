import { join } from "node:path";
import type { Event } from "../../core/events.ts";
import { findPathGuard } from "../../policy/paths.ts";
import { Folders } from "../../session/folders.ts";
import type { Settings } from "../../settings/settings.ts";
import { readable } from "../../snapshots/change.ts";
import { toRaw } from "../../system/files/ignores.ts";
import { runGitSync } from "../../system/git/git.ts";
import { oneLine } from "../../util/format.ts";
import type { Phrase } from "../../util/phrase.ts";
import { undoTexts } from "../../views/texts/undo.ts";
import { findGitPrefix, hashNameIn, patchOf } from "./git-patch.ts";
import { netChanges } from "./net-changes.ts";
import { texts } from "./texts.ts";

export interface Patch {
  bytes: Buffer;
  notes: Phrase[];
  /** Whether the patch contains every change to the workspace's own files. */
  isWhole: boolean;
}

/** Patches get passed around, so a secret file goes into one only if the repository has it already. */
function isTracked(name: string, workspace: string): boolean {
  return runGitSync(["cat-file", "-e", `HEAD:./${name}`], { cwd: workspace }).ok;
}

/**
 * Builds a patch of all the changes of a stored conversation. No lock is taken, so the conversation may be open
 * elsewhere.
 */
export function patchFor(events: Event[], settings: Settings, warn: (phrase: Phrase) => void): Patch {
  const { workspace } = settings;
  const isPrivate = (path: string): boolean => findPathGuard(path, settings) !== undefined;
  const { parts, folders, gone, users, shared, uncovered } = netChanges(
    events,
    new Folders(settings, { isPrivate, warn }),
    "all",
    "lastStep",
  );
  // Git reads a patch's paths from the top of the repository, wherever it is run.
  const prefix = toRaw(findGitPrefix(workspace));
  const names = {
    outside: [] as string[],
    secret: [] as string[],
    withheld: [] as string[],
    mixed: [] as string[],
    gone,
  };
  const hashName = hashNameIn(workspace);
  let text = "";
  for (const { folder, files, bytesOf } of parts) {
    for (const file of files) {
      const name = (folder.prefix ?? "") + readable(file.path);
      const isWithheld = isPrivate(join(workspace, name)) && !isTracked(name, workspace);
      const patch = folder.id || isWithheld ? "" : patchOf(file, bytesOf, prefix, hashName);
      if (folder.id) names.outside.push(name);
      else if (isWithheld) names.withheld.push(name);
      if (patch === undefined) names.gone.push(name);
      if (patch && isPrivate(join(workspace, name))) names.secret.push(name);
      if (patch && file.mixed) names.mixed.push(name);
      text += patch ?? "";
    }
  }
  const about = (phrase: (list: string) => Phrase, list: string[]): Phrase[] =>
    list.length > 0 ? [phrase(oneLine(list.join(", "), 1000))] : [];
  return {
    bytes: Buffer.from(text, "latin1"),
    notes: [
      ...about(texts.foldersLeftOut, folders),
      ...about(texts.outsideLeftOut, names.outside),
      ...about(texts.goneLeftOut, names.gone),
      ...about(texts.secretsLeftOut, names.withheld),
      ...about(texts.usersLeftOut, users),
      ...about(texts.authorUnclear, shared),
      ...about(texts.holdsSecrets, names.secret),
      ...about(texts.mixedIn, names.mixed),
      ...(uncovered ? [undoTexts.uncovered] : []),
    ],
    isWhole: names.gone.length === 0 && !uncovered,
  };
}
