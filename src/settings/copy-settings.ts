import { delimiter, dirname } from "node:path";
import { storeOf } from "../system/files/paths.ts";
import { type CopyPlace, toCopy, toOrigin } from "../util/copy-paths.ts";
import type { PathGlob } from "../util/path-globs.ts";

interface Movable {
  workspace: string;
  copy?: CopyPlace;
  original?: Movable;
  reinsHome: string;
  store: string;
  addedFolders: string[];
  files: string[];
  secret: PathGlob[];
  protect: PathGlob[];
  env: NodeJS.ProcessEnv;
}

/** Adapts the settings to a workspace copy. Trust, rules and configuration still come from the original. */
export function moveSettingsTo<Settings extends Movable>(
  { name, top, originTop }: CopyPlace,
  settings: Settings,
): Settings {
  const copy = { name, top, originTop };
  const move = (path: string): string => toCopy(toOrigin(path, settings.copy), copy);
  const widen = (glob: PathGlob): PathGlob => ({
    ...glob,
    matches: (path) => glob.matches(path) || glob.matches(toOrigin(path, copy)),
  });
  const workspace = move(settings.workspace);
  // Stop git from searching above the copy. Otherwise a copy with no repository could find the user's real one.
  const ceilings = [dirname(top), dirname(originTop)].join(delimiter);
  const gitStaysInside = { GIT_CEILING_DIRECTORIES: ceilings, GIT_DIR: undefined, GIT_WORK_TREE: undefined };
  return {
    ...settings,
    copy,
    original: settings.original ?? settings,
    workspace,
    store: storeOf(settings.reinsHome, workspace),
    addedFolders: settings.addedFolders.map(move),
    files: [...settings.files, ...settings.files.map(move)],
    secret: settings.secret.map(widen),
    protect: settings.protect.map(widen),
    env: { ...settings.env, ...gitStaysInside, GIT_INDEX_FILE: undefined, GIT_COMMON_DIR: undefined },
  };
}
