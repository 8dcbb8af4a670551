// Completes the log of a conversation whose Reins was killed.

import { isUsersFile } from "../core/events/changes.ts";
import type { Notice } from "../core/events/notice.ts";
import { type Event, type EventBody, type EventOf, unwrapEvent } from "../core/events.ts";
import { findPathGuard } from "../policy/paths.ts";
import type { Settings } from "../settings/settings.ts";
import { recoverChanges, removeDrafts } from "../snapshots/recovery.ts";
import type { OpenStep } from "../snapshots/step-files.ts";
import { hasCode, UNWRITABLE } from "../system/errors.ts";
import { formatNames } from "../util/format.ts";
import type { Phrase } from "../util/phrase.ts";
import { argumentsOf } from "../views/calls.ts";
import { explainNotice } from "../views/texts/notices.ts";
import type { ConversationLog } from "./conversation-log.ts";
import { type Folder, Folders } from "./folders.ts";
import { ConversationStore } from "./storage/conversation-store.ts";
import { LogFile, OpenElsewhere } from "./storage/log-file.ts";
import { endsInKill } from "./unfinished-log.ts";

type RecoveredChanges = Extract<EventBody, { type: "changes" }>;

const MAX_FILES_NAMED = 30;

/** Logs what the interrupted calls had changed, and tells the user and the model. An interrupted undo stays open. */
export async function recoverCalls(conversationLog: ConversationLog, folders: Folders): Promise<void> {
  const { log } = conversationLog;
  for (const path of conversationLog.folders) await folders.at(path).recorder.verify();
  for (const { folder, step } of conversationLog.openSteps(folders)) {
    if (step.kind === "write") removeDrafts(step, folder.workspace);
    const changes = await findUnloggedChanges(step, folder, conversationLog.read());
    if (changes) log.append(changes);
    if (step.kind !== "restore") folder.store.steps.end(step);
  }
  const events = conversationLog.read();
  if (!hasUnreportedKill(events)) return;
  const recovered = listSinceEnd(events).filter(isChanges);
  const text = describeForModel(recovered);
  if (text) log.append({ type: "note", text });
  log.append({ type: "notice", ...describeKill(recovered) });
}

/**
 * Adds what an unfinished turn's interrupted calls had changed to a stored conversation's events. Its file is not
 * changed, so that reading an old conversation does not make it the newest.
 */
export async function addUnloggedChanges(
  id: string,
  events: Event[],
  settings: Settings,
  warn: (phrase: Phrase) => void,
): Promise<Event[]> {
  if (isOpenElsewhere(new LogFile(new ConversationStore(settings.store).pathOf(id), warn))) return events;
  const folders = new Folders(settings, { isPrivate: (path) => findPathGuard(path, settings) !== undefined, warn });
  const added = events.flatMap((event) => (event.type === "note" ? (event.folders ?? []) : []));
  const paths = new Set([undefined, ...added, ...events.filter(isChanges).map(({ folder }) => folder)]);
  const { seq: lastSeq, at } = events.at(-1) as Event;
  const recovered: EventOf<"changes">[] = [];
  for (const path of paths) {
    const folder = folders.at(path);
    for (const step of folder.store.steps.open().filter(({ conversation }) => conversation === id)) {
      const changes = await findUnloggedChanges(step, folder, events);
      // The diff is left out, because only the log masks secrets.
      if (changes) recovered.push({ ...changes, diff: undefined, seq: lastSeq + recovered.length + 1, at });
    }
  }
  warn(explainNotice(describeKill(recovered)));
  return [...events, ...recovered];
}

const isChanges = (event: Event): event is EventOf<"changes"> => event.type === "changes";

const listSinceEnd = (events: Event[]): Event[] => events.slice(events.findLastIndex(({ type }) => type === "ended"));

function isOpenElsewhere(file: LogFile): boolean {
  try {
    file.claim();
    return false;
  } catch (error) {
    // Recovery stores snapshots, so a home that cannot be written counts as taken too.
    if (error instanceof OpenElsewhere || hasCode(error, UNWRITABLE)) return true;
    throw error;
  } finally {
    file.close();
  }
}

async function findUnloggedChanges(
  step: OpenStep,
  folder: Folder,
  events: Event[],
): Promise<RecoveredChanges | undefined> {
  const isLogged = events.filter(isChanges).some((event) => event.of === step.seq && event.folder === folder.id);
  if (step.kind === "restore" || isLogged) return undefined;
  const changes = await recoverChanges(step, folder, findCommandLine(events, step.seq));
  return { type: "changes", of: step.seq, folder: folder.id, ...changes };
}

/** The command line that the decision with this sequence number allowed. */
function findCommandLine(log: Event[], seq: number): string | undefined {
  const events = log.map(unwrapEvent).filter((event) => event.seq <= seq);
  const decision = events.find((event) => event.seq === seq);
  if (decision?.type !== "decision") return undefined;
  const calls = events.flatMap((event) => (event.type === "reply" ? event.calls : []));
  const call = calls.findLast(({ id }) => id === decision.call);
  const line = decision.command ?? (call && argumentsOf(call).command);
  return typeof line === "string" ? line : undefined;
}

function hasUnreportedKill(events: Event[]): boolean {
  const isReport = (event: Event): boolean => event.type === "notice" && event.about === "killed";
  return endsInKill(events) && !listSinceEnd(events).some(isReport);
}

function describeKill(recovered: EventOf<"changes">[]): Extract<Notice, { about: "killed" }> {
  const later = recovered.flatMap(({ afterKill = [] }) => afterKill);
  return { about: "killed", later };
}

function describeForModel(recovered: EventOf<"changes">[]): string {
  const list = (names: string[]): string => formatNames(names.slice(0, MAX_FILES_NAMED), names.length);
  const files = recovered.flatMap((changes) => changes.files.filter(isUsersFile));
  const own = files.map(({ path, change }) => `${path} (${change})`);
  const { later } = describeKill(recovered);
  const lines = [
    own.length > 0 && `Reins was killed while your last call ran. By then, the call had changed: ${list(own)}`,
    later.length > 0 && `These files changed after Reins was killed, so they may be the user's work: ${list(later)}`,
  ];
  return lines.filter(Boolean).join("\n");
}
