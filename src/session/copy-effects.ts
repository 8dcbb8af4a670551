import type { Effect } from "../core/tool.ts";
import type { PolicyContext } from "../policy/context.ts";
import type { Copy } from "../snapshots/copies/copy.ts";
import { resolveInCopy } from "../system/files/copy-folders.ts";
import { entriesIn } from "../system/files/paths.ts";
import { movePath } from "../util/copy-paths.ts";

const toSource = (path: string, { top, record }: Copy): string => movePath(path, top, record.sourceTop);
const fromSource = (path: string, { top, record }: Copy): string => movePath(path, record.sourceTop, top);

/**
 * Translates the paths of a call in a workspace copy to those of the original folder, which rules and approval cards
 * use.
 */
export function asInSource<Kind extends Effect>(effect: Kind, copy: Copy | undefined): Kind {
  if (!copy) return effect;
  if (effect.kind === "read" || effect.kind === "write")
    return { ...effect, path: toSource(effect.path, copy), named: toSource(effect.named, copy) };
  return effect.kind === "command" && effect.folder ? { ...effect, folder: toSource(effect.folder, copy) } : effect;
}

/** Lets the policy look up the copy's files while it judges a call by the original folder's paths. */
export const lookInto = (copy: Copy): Partial<PolicyContext> => ({
  realPath: (path) => toSource(resolveInCopy(fromSource(path, copy), copy), copy),
  entriesIn: (folder) => entriesIn(fromSource(folder, copy)),
});
