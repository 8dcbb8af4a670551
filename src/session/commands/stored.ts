import type { Event } from "../../core/events.ts";
import type { Settings } from "../../settings/settings.ts";
import { findConversation, settingsFor, storedConversations } from "../storage/stored-conversations.ts";
import type { Invocation } from "./cli-command.ts";
import { printError } from "./output.ts";

export interface Stored {
  settings: Settings;
  id: string;
  title: string;
  events: Event[];
}

/** The conversation that a command is about: the one named after it, or the newest. It may be open elsewhere. */
export async function readStored({ options, text, choice, language }: Invocation): Promise<Stored> {
  const prefix = text || choice.id;
  const settings = await settingsFor(options, prefix);
  const conversations = storedConversations(settings);
  const id = findConversation(settings, prefix, (phrase) => printError(phrase[language]));
  const events = conversations.read(id);
  const title = conversations.nameOf(id) ?? events.find((event) => event.type === "session")?.title ?? id;
  return { settings, id, title, events };
}
