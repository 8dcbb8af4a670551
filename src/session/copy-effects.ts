import type { Effect } from "../core/tool.ts";
import type { PolicyContext } from "../policy/context.ts";
import type { Copy } from "../snapshots/copies/copy.ts";
import { resolveInCopy } from "../system/files/copy-folders.ts";
import { entriesIn } from "../system/files/paths.ts";
import { movePath } from "../util/copy-paths.ts";

const toSource = (path: string, { top, record }: Copy): string => movePath(path, top, record.sourceTop);
const fromSource = (path: string, { top, record }: Copy): string => movePath(path, record.sourceTop, top);

/** What a call in a copy does, in the paths of the folder that was copied. Rules and cards know only those. */
export function asInSource<Kind extends Effect>(effect: Kind, copy: Copy | undefined): Kind {
  if (!copy) return effect;
  if (effect.kind === "read" || effect.kind === "write")
    return { ...effect, path: toSource(effect.path, copy), named: toSource(effect.named, copy) };
  return effect.kind === "command" && effect.folder ? { ...effect, folder: toSource(effect.folder, copy) } : effect;
}

/** For judging such an effect: the policy speaks in the source's paths, and is shown the copy's files. */
export const lookInto = (copy: Copy): Partial<PolicyContext> => ({
  realPath: (path) => toSource(resolveInCopy(fromSource(path, copy), copy), copy),
  entriesIn: (folder) => entriesIn(fromSource(folder, copy)),
});
