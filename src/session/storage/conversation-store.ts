import { randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Event, EventOf } from "../../core/events.ts";
import { tolerate, UNREACHABLE } from "../../system/errors.ts";
import { readStart, readState, writePrivateFile, writeState } from "../../system/files/files.ts";
import { namesIn } from "../../system/files/paths.ts";
import { oneLine } from "../../util/format.ts";
import { UserError } from "../../util/phrase.ts";
import { isObject, tryJson } from "../../util/text.ts";
import { texts } from "../texts.ts";
import { parseLog } from "./log-file.ts";

export interface Listing {
  id: string;
  title: string;
  changedAt: number;
}

/**
 * The user's choices for a conversation in an editor. They are stored because an editor may restart Reins for each
 * request.
 */
export interface Choices {
  mode: string;
  model: string;
  effort: string;
  /** The host of the default endpoint when the choices were saved. The model id is not valid for another host. */
  host: string;
}

const CHOICES_EXTENSION = ".choices.json";
const EXTENSION = ".jsonl";
/** A conversation's name is stored in a separate file, so that listing need not read the whole log. */
const NAME_EXTENSION = ".name.json";
const CHANGES_LINE = Buffer.from('\n{"type":"changes"');
const MAX_NAME_LENGTH = 100;

export const newConversationId = (): string => randomBytes(6).toString("hex");

/** The stored conversations of one workspace. */
export class ConversationStore {
  readonly #folder: string;

  constructor(store: string) {
    this.#folder = join(store, "conversations");
  }

  pathOf(id: string): string {
    return join(this.#folder, id + EXTENSION);
  }

  /** Lists the conversations, newest first. Only the first line of each file is read. */
  list(): Listing[] {
    const names = new Set(namesIn(this.#folder));
    return this.#newestFirst().map(({ id, changedAt }) => {
      const name = names.has(id + NAME_EXTENSION) ? this.nameOf(id) : undefined;
      return { id, changedAt, title: name ?? String(this.#sessionOf(id).title ?? "") };
    });
  }

  sizeOf(id: string): number {
    return statSync(this.pathOf(id)).size;
  }

  /** The workspace in which the conversation was last used. */
  folderOf(id: string): string {
    const folders = this.read(id).flatMap((event) =>
      "workspace" in event && event.workspace ? [event.workspace] : [],
    );
    return folders.at(-1) ?? "";
  }

  /** Reads a conversation's first event. Returns an empty object if that line is damaged. */
  #sessionOf(id: string): Partial<EventOf<"session">> {
    const start = tolerate([...UNREACHABLE, "EISDIR"], () => readStart(this.pathOf(id), 4096).toString());
    const session = tryJson(start?.split("\n", 1)[0] ?? "");
    return isObject(session) ? session : {};
  }

  nameOf(id: string): string | undefined {
    return readState<{ name: string }>(join(this.#folder, id + NAME_EXTENSION)).name;
  }

  rename(id: string, name: string): void {
    writeState(join(this.#folder, id + NAME_EXTENSION), { name: oneLine(name, MAX_NAME_LENGTH) });
  }

  /** Reads the choices that an editor saved for a conversation. They may exist before the conversation is stored. */
  choicesOf(id: string): Partial<Choices> {
    return /^[\da-f]{12}$/.test(id) ? readState<Choices>(join(this.#folder, id + CHOICES_EXTENSION)) : {};
  }

  saveChoices(id: string, choices: Choices): void {
    writeState(join(this.#folder, id + CHOICES_EXTENSION), choices);
  }

  /**
   * Takes a conversation from another workspace's store. It is copied instead of moved, because its folder may be only
   * temporarily unavailable.
   */
  adopt(id: string, from: ConversationStore): void {
    writePrivateFile(this.pathOf(id), readFileSync(from.pathOf(id)));
    const name = from.nameOf(id);
    if (name) this.rename(id, name);
  }

  startingWith(prefix: string): string[] {
    return this.#ids().filter((id) => id.startsWith(prefix.trim().toLowerCase()));
  }

  /** The id that starts with `prefix`, or the newest id if there is no prefix. */
  find(prefix?: string): string {
    const wanted = prefix?.trim().toLowerCase();
    const ids = wanted
      ? this.startingWith(wanted)
      : this.#newestFirst()
          .slice(0, 1)
          .map(({ id }) => id);
    const [id, ...others] = ids;
    if (!id) throw wanted ? new UserError(texts.noSuchConversation(wanted), 2) : new UserError(texts.noConversations);
    if (others.length > 0) throw new UserError(texts.ambiguous(ids.slice(0, 5).join(", ")), 2);
    return id;
  }

  /** The newest conversation in which the user did more than apply a copy. */
  findNewestWithMessage(): string | undefined {
    const isApply = (text: unknown): boolean => String(text).startsWith("/apply ");
    const hasMessage = (id: string): boolean =>
      !isApply(this.#sessionOf(id).title) ||
      this.read(id).some((event) => event.type === "user" && !isApply(event.text));
    return this.#newestFirst().find(({ id }) => hasMessage(id))?.id;
  }

  /** Reads a conversation's events without taking its lock. */
  read(id: string): Event[] {
    return parseLog(readFileSync(this.pathOf(id)), this.pathOf(id)).events;
  }

  /**
   * The `changes` events of every conversation. Other lines are not parsed, so it is fast even for 1,000 conversations.
   */
  *allChanges(): Generator<{ id: string; event: EventOf<"changes"> }> {
    for (const id of this.#ids()) {
      const bytes = tolerate([...UNREACHABLE, "EISDIR"], () => readFileSync(this.pathOf(id))) ?? Buffer.alloc(0);
      for (let at = bytes.indexOf(CHANGES_LINE); at >= 0; at = bytes.indexOf(CHANGES_LINE, at + 1)) {
        const end = bytes.indexOf("\n", at + 1);
        const [event] = parseLog(bytes.subarray(at + 1, end < 0 ? undefined : end), this.pathOf(id)).events;
        if (event?.type === "changes") yield { id, event };
      }
    }
  }

  #ids(): string[] {
    return namesIn(this.#folder).flatMap((name) => (name.endsWith(EXTENSION) ? name.slice(0, -EXTENSION.length) : []));
  }

  #newestFirst(): Omit<Listing, "title">[] {
    const entries = this.#ids().map((id) => ({ id, stats: statSync(this.pathOf(id), { throwIfNoEntry: false }) }));
    return entries
      .flatMap(({ id, stats }) => (stats?.size ? { id, changedAt: stats.mtimeMs } : []))
      .sort((a, b) => b.changedAt - a.changedAt);
  }
}
