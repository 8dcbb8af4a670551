import { mayChangeUsersFiles } from "../../core/events/changes.ts";
import type { OtherWriter } from "../../core/events/notice.ts";
import type { Agent } from "../../session/agent.ts";
import { attachTo } from "../../session/attached.ts";
import type { Checkout } from "../../session/checkout.ts";
import type { ConversationLog } from "../../session/conversation-log.ts";
import { isTopOfDisk, overlaps } from "../../util/paths.ts";
import { listWriters, registerWriter, type Writer } from "./registry.ts";

/**
 * Records that a conversation changes files, and warns once about each other conversation that changes the same
 * folders.
 */
class Writers {
  /** The folders that this conversation has changed. */
  readonly #registered = new Set<string>();
  /** The ids of the other conversations that the user has already been warned about. */
  readonly #told = new Set<string>();

  constructor(private readonly conversationLog: ConversationLog) {}

  follow(agent: Agent): void {
    this.conversationLog.log.events.listen((event) => {
      if (event.type !== "changes" || !(event.headMoved || mayChangeUsersFiles(event))) return;
      // An edit of a file outside the workspace does not make this conversation a writer in every folder of the disk.
      if (event.folder && isTopOfDisk(event.folder)) return;
      this.#register(agent.checkout, event.folder ?? agent.checkout.settings.workspace);
      // Do not warn about merging a copy, which is what the warning recommends. The warning waits until every listener
      // has received this event.
      if (!event.copy) queueMicrotask(() => this.warn(agent));
    });
  }

  warn({ checkout, permissions }: Agent): void {
    if (permissions.mode === "plan" || this.conversationLog.isClosed) return;
    for (const other of this.takeNews(checkout))
      this.conversationLog.log.append({ type: "notice", about: "otherWriter", ...other });
  }

  /** Returns the other writing conversations that the user has not been warned about, and marks them as reported. */
  takeNews({ settings, folders }: Checkout): OtherWriter[] {
    const isHere = ({ folder, copy }: Writer): boolean =>
      copy === settings.copy?.top && folders.roots.some((root) => overlaps(folder, root));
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
