import { join } from "node:path";
import type { Agent } from "../../session/agent.ts";
import type { Folder } from "../../session/folders.ts";
import { readable } from "../../snapshots/change.ts";
import { listOwnNodes } from "../../snapshots/file-states.ts";
import { likelyOutputOf } from "../../snapshots/folders.ts";
import type { Node } from "../../snapshots/node.ts";
import { findGlob } from "../../util/path-globs.ts";
import { limitsOf } from "./limits.ts";
import { texts } from "./texts.ts";

/**
 * Each read-only path needs its own mount. Paths beyond this number stay writable, and changes to them are reverted
 * afterwards.
 */
const MAX_READ_ONLY = 300;

export const placeIn = ({ workspace }: Folder, raw: string): string => join(workspace, readable(raw));

export function isForbidden({ permissions: { protect, only } }: Agent, path: string): boolean {
  return findGlob(protect, path) !== undefined || (only.length > 0 && !findGlob(only, path));
}

/**
 * What the sandbox makes read-only: each protected file or folder, and then the files outside `only`.
 * A folder outside `only` stays writable, since tests and builds put their caches and output there.
 */
export function listReadOnly(agent: Agent): string[] {
  const { protect, only } = agent.permissions;
  const fixed: string[] = [];
  const outside: string[] = [];
  const isOutsideOnly = (node: Node, path: string): boolean =>
    only.length > 0 && !likelyOutputOf(node.path) && !findGlob(only, path);
  const visit = (folder: Folder, parent: Node | undefined): void => {
    for (const [name, node] of parent?.children ?? []) {
      if (!node.entry || name === ".git" || fixed.length >= MAX_READ_ONLY) continue;
      const path = placeIn(folder, node.path);
      if (findGlob(protect, path)) fixed.push(path);
      else if (outside.length <= MAX_READ_ONLY && isOutsideOnly(node, path)) outside.push(path);
    }
  };
  for (const folder of agent.checkout.folders.recorded) visit(folder, folder.recorder.tree?.root);
  return [...fixed, ...outside].slice(0, MAX_READ_ONLY);
}

/** Warns about a pattern that matches no file, because a misspelt pattern would protect nothing. */
export async function warnOfUnmatched(agent: Agent): Promise<void> {
  const { recorded } = agent.checkout.folders;
  await Promise.all(recorded.map(({ recorder }) => recorder.warm()));
  const paths = recorded.flatMap((folder) =>
    (folder.recorder.tree ? listOwnNodes(folder.recorder.tree) : []).map(({ path }) => placeIn(folder, path)),
  );
  const own = agent.permissions.protect.filter(({ typed }) => limitsOf(agent).protect.includes(typed));
  for (const glob of own) if (!paths.some(glob.matches)) agent.project.warnOnce(texts.matchesNothing(glob.typed));
}
