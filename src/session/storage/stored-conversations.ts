import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { moveSettingsTo } from "../../settings/copy-settings.ts";
import { loadSettings, type Options, type Settings } from "../../settings/settings.ts";
import { findCopyPlace } from "../../system/files/copy-folders.ts";
import { namesIn, realPath, storeOf } from "../../system/files/paths.ts";
import { toOrigin } from "../../util/copy-paths.ts";
import { isInside } from "../../util/paths.ts";
import { type Phrase, UserError } from "../../util/phrase.ts";
import { texts } from "../texts.ts";
import { ConversationStore, type Listing } from "./conversation-store.ts";
import { followMovedWorkspace } from "./moved-workspace.ts";

interface Elsewhere {
  id: string;
  conversations: ConversationStore;
  /** The conversations' workspace folder. Absent if it no longer exists. */
  workspace?: string;
  began: string;
}

/**
 * Gives read-only access to a workspace's conversations. It takes no lock and loads none of the tools, so it is quick.
 */
export function storedConversations(settings: Settings): Pick<ConversationStore, "list" | "read" | "nameOf"> {
  followMovedWorkspace(settings);
  return new ConversationStore(settings.store);
}

export const storedChoices = ({ store }: Settings): Pick<ConversationStore, "choicesOf" | "saveChoices"> =>
  new ConversationStore(store);

/** The stored conversations of `folder`, or of every workspace that is still there. */
export function conversationsIn({ reinsHome, store }: Settings, folder?: string): (Listing & { folder: string })[] {
  const stores = folder
    ? [storeOf(reinsHome, realPath(folder))]
    : namesIn(dirname(store)).map((name) => join(dirname(store), name));
  return stores.flatMap((path) => {
    const conversations = new ConversationStore(path);
    const listings = conversations.list();
    const where = folder ?? (listings[0] && conversations.folderOf(listings[0].id));
    return where && existsSync(where) ? listings.map((listing) => ({ ...listing, folder: where })) : [];
  });
}

/** The settings for opening a conversation. If it belongs to a parent folder or to a copy, that folder's settings are used. */
export async function settingsFor(options: Options, prefix?: string): Promise<Settings> {
  const settings = await loadSettings(options);
  if (options.worktree !== undefined) {
    const { Copies } = await import("../../snapshots/copies/copies.ts");
    return moveSettingsTo(new Copies(settings).get(options.worktree), settings);
  }
  const workspace = options.workspace === undefined ? elsewhere(settings, prefix)?.workspace : undefined;
  if (!workspace) return settings;
  const original = toOrigin(workspace, findCopyPlace(workspace, settings.reinsHome));
  return [workspace, original].some((folder) => isInside(settings.workspace, folder))
    ? loadSettings({ ...options, workspace })
    : settings;
}

/**
 * Finds the id that starts with `prefix`, or the newest. A conversation whose folder no longer exists, for example
 * after a move to another disk, is copied to this workspace.
 */
export function findConversation(
  settings: Settings,
  prefix: string | undefined,
  warn: (phrase: Phrase) => void,
): string {
  followMovedWorkspace(settings);
  const own = new ConversationStore(settings.store);
  const found = elsewhere(settings, prefix);
  if (!found) return own.find(prefix);
  if (found.workspace) throw new UserError(texts.belongsTo(found.id, found.workspace), 2);
  own.adopt(found.id, found.conversations);
  warn(texts.adopted(found.id, found.began));
  return found.id;
}

function elsewhere(settings: Settings, prefix?: string): Elsewhere | undefined {
  if (!prefix?.trim()) return undefined;
  followMovedWorkspace(settings);
  const { store } = settings;
  if (new ConversationStore(store).startingWith(prefix).length > 0) return undefined;
  const found = namesIn(dirname(store)).flatMap((name) => {
    const conversations = new ConversationStore(join(dirname(store), name));
    return conversations.startingWith(prefix).map((id) => ({ id, conversations }));
  });
  const ids = new Set(found.map(({ id }) => id));
  if (ids.size > 1) throw new UserError(texts.ambiguous([...ids].slice(0, 5).join(", ")), 2);
  // If the folder was renamed several times, the conversation has several copies. The largest is the newest.
  const [newest] = found.sort((a, b) => b.conversations.sizeOf(b.id) - a.conversations.sizeOf(a.id));
  if (!newest) return undefined;
  const began = newest.conversations.folderOf(newest.id);
  return { ...newest, began, workspace: existsSync(began) ? began : undefined };
}
