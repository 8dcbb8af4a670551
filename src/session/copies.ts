import { dirname } from "node:path";
import type { Left } from "../core/events/changes.ts";
import { moveSettingsTo } from "../settings/copy-settings.ts";
import type { Settings } from "../settings/settings.ts";
import { Copies, type CreateOptions } from "../snapshots/copies/copies.ts";
import type { Copy } from "../snapshots/copies/copy.ts";
import { texts } from "../snapshots/copies/texts.ts";
import { moveToTrash } from "../snapshots/copies/trash.ts";
import { MISSING, tolerate } from "../system/errors.ts";
import { findCopyPlace } from "../system/files/copy-folders.ts";
import type { Checkout } from "./checkout.ts";

/** Returns the settings for working in the named workspace copy, and creates the copy if it does not exist. */
export async function settingsInCopy(name: string, settings: Settings, options?: CreateOptions): Promise<Settings> {
  const copies = new Copies(settings);
  const existing = copies.find(name);
  if (existing) return moveSettingsTo(existing, settings);
  const { copy, release, unreadable } = await copies.create(name, options);
  release();
  const warnings = unreadable[0] ? [texts.unreadable(unreadable.length, unreadable[0])] : [];
  return { ...moveSettingsTo(copy, settings), warnings: [...settings.warnings, ...warnings] };
}

/**
 * Returns the settings of the folder that a copy was made from. If that folder is gone, uses the original workspace.
 */
export function settingsOfSource(copy: Copy, settings: Settings): Settings {
  const original = settings.original ?? settings;
  const source = findCopyPlace(copy.record.sourceTop, settings.reinsHome);
  return source ? moveSettingsTo(source, original) : original;
}

export interface NewCopy {
  /**
   * The copy's checkout. It shares the project's servers and rules, and has its own shell, sandbox, snapshots and
   * conversations.
   */
  checkout: Checkout;
  copy: Copy;
  /** The paths that could not be restored to the earlier state given in `options.past`. */
  left: Left[];
  /** Closes the checkout, and removes the copy. */
  discard(): Promise<void>;
}

/**
 * Creates a workspace copy named `prefix-N` for unattended work. Added folders are read-only there. If possible,
 * installed packages are shared through overlays instead of being copied.
 */
export async function openNewCopy(parent: Checkout, prefix: string, options?: CreateOptions): Promise<NewCopy> {
  const { settings, project, folders } = parent;
  await parent.copy?.fill();
  const copies = new Copies(settings);
  const { copy, release, unreadable, left } = await copies.create(copies.findFreeName(prefix), options);
  if (unreadable[0]) project.warnOnce(texts.unreadable(unreadable.length, unreadable[0]));
  const checkout = parent.openCopy({ ...moveSettingsTo(copy, settings), addedFolders: [] }, [...folders.added]);
  release();
  await checkout.copy?.borrow();
  const discard = async (): Promise<void> => {
    await checkout.close();
    // Only a throwaway copy loses its snapshots and conversations. Others keep them, because `reins why` traces merged
    // lines there.
    if (options?.throwaway) tolerate(MISSING, () => moveToTrash(checkout.settings.store, dirname(copy.top)));
    await copy.remove();
  };
  return { checkout, copy: checkout.copy?.files ?? copy, left, discard };
}
