import { ConversationStore } from "../host/conversation-store.ts";
import type { Settings } from "../settings/settings.ts";

/** A workspace's conversations, to read only. It takes no lock and loads none of the tools, so it is quick. */
export const storedConversations = ({ store }: Settings): Pick<ConversationStore, "list" | "find" | "read"> =>
  new ConversationStore(store);
