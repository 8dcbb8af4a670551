import { type EventOf, isUsersFile, type OtherWriter } from "../../core/events.ts";
import type { Agent } from "../../session/agent.ts";
import { attachTo } from "../../session/attached.ts";
import type { Checkout } from "../../session/checkout.ts";
import type { ConversationLog } from "../../session/conversation-log.ts";
import { isInside } from "../../util/paths.ts";
import { listWriters, registerWriter, type Writer } from "./registry.ts";

/** Makes one conversation known as a writer, and warns it once about each other conversation that writes in its folders. */
class Writers {
  /** The folders that this conversation has changed. */
  readonly #registered = new Set<string>();
  /** The ids of the conversations that the user has been told of. */
  readonly #told = new Set<string>();

  constructor(private readonly conversationLog: ConversationLog) {}

  follow(agent: Agent): void {
    this.conversationLog.log.events.listen((event) => {
      if (event.type !== "changes" || !changesUsersWork(event)) return;
      this.#register(agent.checkout, event.folder ?? agent.checkout.settings.workspace);
      // Applying a copy is what the warning advises. The notice waits until every listener has had this event.
      if (!event.copy) queueMicrotask(() => this.warn(agent));
    });
  }

  warn({ checkout, permissions }: Agent): void {
    if (permissions.mode === "plan" || this.conversationLog.isClosed) return;
    for (const other of this.takeNews(checkout))
      this.conversationLog.log.append({ type: "notice", about: "otherWriter", ...other });
  }

  /** The other writers that the user has not been told of. The caller must tell them. */
  takeNews({ settings, folders }: Checkout): OtherWriter[] {
    const isHere = ({ folder, copy }: Writer): boolean =>
      copy === settings.copy?.top && folders.roots.some((root) => isInside(folder, root) || isInside(root, folder));
    const news: OtherWriter[] = [];
    for (const { conversation, title, pid } of listWriters(settings.reinsHome).filter(isHere)) {
      if (conversation === this.conversationLog.id || this.#told.has(conversation)) continue;
      this.#told.add(conversation);
      news.push({ conversation, title, pid: pid === process.pid ? undefined : pid });
    }
    return news;
  }

  #register({ settings, store }: Checkout, folder: string): void {
    const { id, session, closing, isClosed } = this.conversationLog;
    if (isClosed || this.#registered.has(folder)) return;
    this.#registered.add(folder);
    const title = store.nameOf(id) ?? session?.title ?? "";
    const writer = { conversation: id, title, pid: process.pid, folder, copy: settings.copy?.top };
    closing.listen(registerWriter(settings.reinsHome, writer));
  }
}

export const writersOf = attachTo((conversationLog: ConversationLog) => new Writers(conversationLog));

/** A test run that only fills a cache is no reason for a warning. */
function changesUsersWork({ files, unlisted, headMoved, uncovered }: EventOf<"changes">): boolean {
  return Boolean(headMoved || uncovered || unlisted || files.some(isUsersFile));
}
