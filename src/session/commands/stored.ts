import type { Event } from "../../core/events.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Phrase } from "../../util/phrase.ts";
import { findConversation, settingsFor, storedConversations } from "../storage/stored-conversations.ts";
import { endsInTurn } from "../unfinished-log.ts";
import type { Invocation } from "./cli-command.ts";
import { printError } from "./output.ts";

export interface Stored {
  settings: Settings;
  id: string;
  title: string;
  events: Event[];
}

/** Reads the conversation whose id was given to a command, or else the newest one. It may be open in another Reins. */
export async function readStored({ options, text, choice, language }: Invocation): Promise<Stored> {
  const prefix = text || choice.id;
  const settings = await settingsFor(options, prefix);
  const conversations = storedConversations(settings);
  const warn = (phrase: Phrase): void => printError(phrase[language]);
  const id = findConversation(settings, prefix, warn);
  let events = conversations.read(id);
  if (endsInTurn(events))
    events = await (await import("../recovery.ts")).addUnloggedChanges(id, events, settings, warn);
  const title = conversations.nameOf(id) ?? events.find((event) => event.type === "session")?.title ?? id;
  return { settings, id, title, events };
}
