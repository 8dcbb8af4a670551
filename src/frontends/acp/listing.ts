import { type ListSessionsRequest, type ListSessionsResponse, RequestError } from "@agentclientprotocol/sdk";
import { conversationsIn } from "../../session/storage/stored-conversations.ts";
import type { Settings } from "../../settings/settings.ts";
import type { Language } from "../../util/phrase.ts";
import { texts } from "./texts.ts";

const PAGE = 100;

/**
 * Lists one page of sessions. The cursor is the last entry's time and id, so that a new conversation does not shift the
 * pages.
 */
export function listSessions(
  { cwd, cursor }: ListSessionsRequest,
  settings: Settings,
  language: Language,
): ListSessionsResponse {
  const [, time = Infinity, after = ""] = /^([\d.]+) (\S+)$/.exec(cursor ?? "") ?? [];
  if (cursor && !after) throw RequestError.invalidParams(undefined, texts.badCursor[language]);
  const rest = conversationsIn(settings, cwd ?? undefined)
    .filter(({ id, changedAt }) => changedAt < Number(time) || (changedAt === Number(time) && id > after))
    .sort((a, b) => b.changedAt - a.changedAt || (a.id < b.id ? -1 : 1));
  const last = rest.length > PAGE ? rest[PAGE - 1] : undefined;
  return {
    sessions: rest.slice(0, PAGE).map(({ id, folder, title, changedAt }) => ({
      sessionId: id,
      cwd: folder,
      title,
      updatedAt: new Date(changedAt).toISOString(),
    })),
    nextCursor: last && `${last.changedAt} ${last.id}`,
  };
}
