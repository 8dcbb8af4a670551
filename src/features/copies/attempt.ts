import type { Approver } from "../../core/approval.ts";
import { type Event, type EventOf, type UserMessage, unwrapEvent } from "../../core/events.ts";
import { failed } from "../../core/loop.ts";
import { listEventsInEffect } from "../../core/undone.ts";
import { findUnapplied } from "../../session/apply-copy.ts";
import type { Session } from "../../session/commands/session.ts";
import type { Conversation } from "../../session/conversation.ts";
import type { NewCopy } from "../../session/copies.ts";
import { Spending } from "../../session/spending.ts";
import type { Finished } from "../../session/stages.ts";
import { newConversationId } from "../../session/storage/conversation-store.ts";
import { LogFile } from "../../session/storage/log-file.ts";
import type { Workspace } from "../../session/workspace.ts";
import type { Connection } from "../../settings/connection.ts";
import type { CopyChanges } from "../../snapshots/copies/merge.ts";
import { phraseOf } from "../../util/phrase.ts";
import { changeLimits, limitsOf } from "../limits/limits.ts";

/**
 * The event types that an attempt inherits from the conversation. The others concern files and checks in the original
 * workspace.
 */
const INHERITED: Event["type"][] = ["setup", "user", "note", "reply", "result", "plan", "compaction", "ended"];

/** One attempt at a task: a conversation of its own, in a copy of its own. */
export class Attempt {
  readonly spending: Spending;
  requests = 0;
  ms = 0;
  finished?: Finished;
  receipt?: EventOf<"receipt">;
  changes?: CopyChanges;
  readonly conversation: Conversation;
  readonly #workspace: Workspace;

  /** An attempt starts with the session's history, mode and limits. */
  constructor(
    readonly number: number,
    readonly connection: Connection,
    readonly made: NewCopy,
    { workspace, conversation: previous }: Session,
    approve: Approver | undefined,
  ) {
    this.#workspace = workspace.openCopy(made.checkout);
    this.conversation = this.#workspace.open({ id: inheritHistory(previous, made) }, { approve, previous });
    this.conversation.connect(connection);
    this.conversation.agent.permissions.sandboxChosen = previous.sandboxChosen;
    changeLimits(this.conversation.agent, limitsOf(previous.agent));
    this.spending = new Spending(workspace.settings.config.prices);
    this.conversation.events.listen((event) => {
      this.spending.apply(event);
      if (event.type === "receipt") this.receipt = event;
      if (unwrapEvent(event).type === "request") this.requests++;
    });
  }

  get model(): string {
    return this.connection.endpoint.model;
  }

  /** Runs the attempt. This never throws, so that an error in one attempt does not lose the results of the others. */
  async run(message: UserMessage, signal: AbortSignal): Promise<void> {
    const interrupt = (): void => this.conversation.interrupt();
    const startedAt = performance.now();
    signal.addEventListener("abort", interrupt);
    try {
      await this.#workspace.load();
      this.finished = signal.aborted ? { reason: "interrupted", answer: "" } : await this.conversation.send(message);
      this.ms = performance.now() - startedAt;
      // End the attempt's servers and jobs now, so that nothing changes its files after they have been compared.
      await this.#workspace.close();
      this.changes = await findUnapplied(this.made.copy, this.#workspace.settings.reinsHome);
      await this.spending.priced;
    } catch (error) {
      this.finished = { ...failed("internal", phraseOf(error).en), answer: "" };
      await this.#workspace.close();
    } finally {
      signal.removeEventListener("abort", interrupt);
    }
  }
}

/**
 * Stores the conversation so far as a new one in the copy, and returns its id. Returns undefined if the conversation is
 * empty.
 */
function inheritHistory(previous: Conversation, { checkout }: NewCopy): string | undefined {
  if (!previous.session) return undefined;
  const id = newConversationId();
  const file = new LogFile(checkout.store.pathOf(id), checkout.project.warn);
  const { root } = previous.agent.conversationLog;
  file.append({ ...previous.session, id, root, forkedFrom: previous.id, workspace: checkout.settings.workspace });
  for (const event of listEventsInEffect(previous.read())) if (INHERITED.includes(event.type)) file.append(event);
  file.close();
  return id;
}
