import type { EventOf, Left } from "../core/events.ts";
import { moveSettingsTo } from "../settings/copy-settings.ts";
import type { Settings } from "../settings/settings.ts";
import { Copies, type CreateOptions } from "../snapshots/copies/copies.ts";
import type { Copy } from "../snapshots/copies/copy.ts";
import type { Past } from "../snapshots/copies/take-back.ts";
import { texts } from "../snapshots/copies/texts.ts";
import { findCopyPlace } from "../system/files/copy-folders.ts";
import { removeTree } from "../system/files/trees.ts";
import type { Checkout } from "./checkout.ts";

/** Logged steps, oldest first, in the form that a copy takes back. Those in added folders are not part of a copy. */
export function toPast(steps: EventOf<"changes">[], { folders }: Checkout): Past {
  const { store } = folders.at();
  const records = steps.flatMap(({ record, folder }) => (record && folder === undefined ? record : []));
  return { store, steps: records.map((record) => ({ changes: store.record(record), byCommand: false })) };
}

/** The settings for work in the copy of that name, which is made if there is none. */
export async function settingsInCopy(name: string, settings: Settings, options?: CreateOptions): Promise<Settings> {
  const copies = new Copies(settings);
  const existing = copies.find(name);
  if (existing) return moveSettingsTo(existing, settings);
  const { copy, release, unreadable } = await copies.create(name, options);
  release();
  const warnings = unreadable[0] ? [texts.unreadable(unreadable.length, unreadable[0])] : [];
  return { ...moveSettingsTo(copy, settings), warnings: [...settings.warnings, ...warnings] };
}

/** For work in a copy: the settings of the folder that it was copied from, or of the original if that is gone. */
export function settingsOfSource(copy: Copy, settings: Settings): Settings {
  const original = settings.original ?? settings;
  const source = findCopyPlace(copy.record.sourceTop, settings.reinsHome);
  return source ? moveSettingsTo(source, original) : original;
}

export interface NewCopy {
  /** It shares the project, with its servers and rules, and has its own shell, sandbox, snapshots and conversations. */
  checkout: Checkout;
  copy: Copy;
  /** What `options.past` could not restore. */
  left: Left[];
  /** Closes the checkout, and removes the copy. */
  discard(): Promise<void>;
}

/** Makes a copy named `prefix-N` for work that nobody watches. It can read the added folders, but not change them.
 * Where it can, it borrows the installed packages in place of copying them. */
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
    await copy.remove();
    // Otherwise its snapshots and conversations stay, because `reins why` follows applied lines into them.
    if (options?.throwaway) await removeTree(checkout.settings.store, new AbortController().signal);
  };
  return { checkout, copy: checkout.copy?.files ?? copy, left, discard };
}
