import { randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Event } from "../core/events.ts";
import { isObject, tryJson } from "../core/text.ts";
import { UserError } from "../i18n/phrase.ts";
import { stored } from "../i18n/stored.ts";
import { tolerate, UNREACHABLE } from "./errors.ts";
import { readStart } from "./files.ts";
import { parseLog } from "./log-file.ts";
import { namesIn } from "./paths.ts";

export interface Listing {
  id: string;
  title: string;
  changedAt: number;
}

const EXTENSION = ".jsonl";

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

  /** Newest first. Only the first line of each file is read. */
  list(): Listing[] {
    return this.#newestFirst().map((entry) => ({
      ...entry,
      title: tolerate([...UNREACHABLE, "EISDIR"], () => titleOf(this.pathOf(entry.id))) ?? "",
    }));
  }

  /** The id that `prefix` starts, or the newest. */
  find(prefix?: string): string {
    const wanted = prefix?.trim().toLowerCase();
    const ids = wanted
      ? this.#ids().filter((id) => id.startsWith(wanted))
      : this.#newestFirst()
          .slice(0, 1)
          .map(({ id }) => id);
    const [id, ...others] = ids;
    if (!id) throw wanted ? new UserError(stored.noSuchConversation(wanted), 2) : new UserError(stored.noConversations);
    if (others.length > 0) throw new UserError(stored.ambiguous(ids.slice(0, 5).join(", ")), 2);
    return id;
  }

  /** Reading needs no lock. */
  read(id: string): Event[] {
    return parseLog(readFileSync(this.pathOf(id)), this.pathOf(id)).events;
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

function titleOf(path: string): string {
  const session = tryJson(readStart(path, 4096).toString().split("\n", 1)[0] ?? "");
  return isObject(session) ? String(session.title ?? "") : "";
}
