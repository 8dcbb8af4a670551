import type { Mode } from "../core/events/decision.ts";
import type { TaskLimits, UserMessage } from "../core/events.ts";
import { type Event, type EventOf, FORMAT_VERSION } from "../core/events.ts";
import { History } from "../core/history.ts";
import { Channel, Log } from "../core/log.ts";
import { SeenFiles } from "../core/seen.ts";
import { listEventsInEffect } from "../core/undone.ts";
import type { OpenStep, StepId } from "../snapshots/step-files.ts";
import { collapseSpaces } from "../util/format.ts";
import type { Phrase } from "../util/phrase.ts";
import { clip } from "../util/text.ts";
import type { Checkout } from "./checkout.ts";
import type { Folder, Folders } from "./folders.ts";
import { findLastModel, type UsedModel } from "./resumed-model.ts";
import { newConversationId } from "./storage/conversation-store.ts";
import { LogFile } from "./storage/log-file.ts";
import { texts } from "./texts.ts";
import { closeUnfinishedWork, endsInKill, markInheritedSteps } from "./unfinished-log.ts";

/** Which conversation to work in. With neither `id` nor `newest`, a new one. */
export interface ConversationChoice {
  id?: string;
  newest?: boolean;
  /** With `newest`, a conversation that only applied a copy counts too. There is nothing in it to go on with. */
  includesApply?: boolean;
  fork?: boolean;
  /** The id for a new conversation, if an earlier run already reported that id but stored no events. */
  newId?: string;
}

/** A conversation's event log, the file that stores it, and the model's history built from it. */
export class ConversationLog {
  history = new History();
  seen = new SeenFiles();
  session?: EventOf<"session">;
  /** The mode that the conversation was last in. */
  mode: Mode;
  /** The model that was in use when the conversation was stored. */
  readonly lastModel?: UsedModel;
  /** The limits that were last set. An undo does not lift them. */
  limits: TaskLimits;
  /** Every folder that the conversation has worked in. Undefined means the workspace. */
  readonly folders = new Set<string | undefined>([undefined]);
  /** The events read when the log was opened, kept until the first read or append so that the file is parsed once. */
  #opening?: Event[];
  readonly #followers: { create(): Fold; state: Fold }[] = [];
  /** Reins was killed during the last turn or step, so the log may lack its changes. */
  wasKilled = false;
  isClosed = false;
  /** Fires once when the conversation closes, so that features can release what they hold. */
  readonly closing = new Channel<void>();

  private constructor(
    readonly id: string,
    private readonly file: Pick<LogFile, "append" | "read" | "close" | "saved">,
    past: Event[],
    readonly log: Log,
  ) {
    this.session = past.find((event) => event.type === "session");
    this.mode = past.findLast((event) => event.type === "mode")?.mode ?? "ask";
    this.limits = past.findLast((event) => event.type === "limits") ?? { protect: [], only: [] };
    this.lastModel = findLastModel(past);
    this.#fold(past);
    for (const event of past) this.#noteFolders(event);
    this.log.events.listen((event) => {
      this.#opening = undefined;
      file.append(event);
      if (event.type === "limits") this.limits = event;
      this.#noteFolders(event);
      if (event.type === "undo" || event.type === "redo") this.#fold(this.read());
      else {
        this.history.apply(event);
        this.seen.apply(event);
        for (const { state } of this.#followers) state.apply(event);
      }
    });
  }

  /** Opens a log. If `source` is given, that stored conversation is continued or forked. */
  static open(
    { project: { storage, secrets, warn }, store, settings, folders }: Checkout,
    source: string | undefined,
    fork: boolean,
    newId = newConversationId(),
  ): ConversationLog {
    const id = source && !fork ? source : newId;
    const file = new LogFile(store.pathOf(id), warn);
    let past: Event[] = [];
    if (source) past = fork ? copyIntoFork(store.read(source), source, id, file) : claimAndRead(file, warn);
    const lastSeq = past.reduce((last, { seq }) => Math.max(last, seq), 0);
    const opened = new ConversationLog(id, file, past, new Log(lastSeq, secrets));
    const stop = opened.log.events.listen((event) => past.push(event));
    const stepsOf = (conversation: string): StepId[] => opened.openSteps(folders, conversation).map(({ step }) => step);
    const isQuietSince = (time: number, known: ReadonlySet<string | undefined>): boolean =>
      [...opened.folders].every((path) => folders.at(path).store.isQuietSince(time, known));
    closeUnfinishedWork(opened, past, { listSteps: () => stepsOf(id), isQuietSince }, fork);
    if (fork && source) markInheritedSteps(opened.log, past, stepsOf(source));
    stop();
    opened.wasKilled = source !== undefined && !fork && (endsInKill(past) || stepsOf(id).length > 0);
    opened.#opening = past;
    // Cleaning up old data waits for the first reply, so that it never delays the first request.
    opened.log.events.listen(({ type }) => {
      if (type !== "reply") return;
      storage.use(settings.workspace);
      storage.sweepIfDue();
    });
    return opened;
  }

  /** Creates a subagent's log. Its events are stored inside this log, and it cannot be resumed separately. */
  child(agent: string, call: string | undefined): ConversationLog {
    const within = {
      append: (event: Event) => void this.log.append({ type: "child", agent, call, event }),
      read: () => ({ events: [], damaged: 0 }),
      close() {},
      saved: false,
    };
    const child = new ConversationLog(this.id, within, [], this.log.child());
    child.session = this.session;
    child.mode = this.mode;
    return child;
  }

  get saved(): boolean {
    return this.file.saved;
  }

  /** The id under which large results are stored. Forks share it, because their histories contain those paths. */
  get root(): string {
    return this.session?.root ?? this.id;
  }

  /** Starts storing the conversation. This is called only once it has content, so that empty ones are not stored. */
  begin(workspace: string, firstWords: string): void {
    if (this.session) return;
    const title = clip(collapseSpaces(this.log.mask(firstWords).slice(0, 1000)), 100);
    this.session = this.log.append({
      type: "session",
      id: this.id,
      version: FORMAT_VERSION,
      workspace,
      title,
    }) as EventOf<"session">;
  }

  addMessage({ text, brief, attachments, ...rest }: UserMessage): EventOf<"user"> {
    const attached = attachments?.map((each) => ({ ...each, text: each.text?.toWellFormed() }));
    return this.log.append({
      type: "user",
      text: text.toWellFormed(),
      brief: brief?.toWellFormed(),
      ...rest,
      ...(attached?.length && { attachments: attached }),
    }) as EventOf<"user">;
  }

  noteMode(mode: Mode): void {
    if (!this.session || mode === this.mode) return;
    this.mode = mode;
    this.log.append({ type: "mode", mode });
  }

  /**
   * Builds a feature's state from the events that have not been undone, and keeps it current. An undo or a redo
   * rebuilds it.
   */
  follow<State extends Fold>(create: () => State): () => State {
    const follower = { create, state: foldEvents(create(), listEventsInEffect(this.#opening ?? this.read())) };
    this.#followers.push(follower);
    return () => follower.state;
  }

  read(): Event[] {
    const events = this.#opening ?? this.file.read().events;
    this.#opening = undefined;
    return events;
  }

  /** The steps that are running, or that were interrupted when Reins was killed, oldest first. */
  openSteps(folders: Folders, conversation = this.id): { folder: Folder; step: OpenStep }[] {
    for (const step of folders.at().store.steps.open())
      if (step.kind === "write" && step.conversation === conversation)
        for (const path of step.otherFolders ?? []) this.folders.add(path);
    const all = [...this.folders].flatMap((path) => {
      const folder = folders.at(path);
      return folder.store.steps.open().map((step) => ({ folder, step }));
    });
    return all.filter(({ step }) => step.conversation === conversation).sort((a, b) => a.step.seq - b.step.seq);
  }

  close(): void {
    if (!this.isClosed) this.closing.emit();
    this.isClosed = true;
    this.file.close();
  }

  #fold(events: Event[]): void {
    this.history = History.of(events);
    const inEffect = listEventsInEffect(events);
    this.seen = foldEvents(new SeenFiles(), inEffect);
    for (const follower of this.#followers) follower.state = foldEvents(follower.create(), inEffect);
  }

  #noteFolders(event: Event): void {
    if (event.type === "note") for (const folder of event.folders ?? []) this.folders.add(folder);
    if (event.type === "changes") this.folders.add(event.folder);
  }
}

function claimAndRead(file: LogFile, warn: (phrase: Phrase) => void): Event[] {
  file.claim();
  try {
    const { events, damaged } = file.read();
    if (damaged > 0) warn(texts.damagedLines(damaged));
    return events;
  } catch (error) {
    file.close();
    throw error;
  }
}

function copyIntoFork(events: Event[], forkedFrom: string, id: string, file: LogFile): Event[] {
  const copies = events.map((event) =>
    event.type === "session" ? { ...event, id, forkedFrom, root: event.root ?? forkedFrom } : event,
  );
  for (const event of copies) file.append(event);
  return copies;
}

interface Fold {
  apply(event: Event): void;
}

function foldEvents<State extends Fold>(state: State, events: Event[]): State {
  for (const event of events) state.apply(event);
  return state;
}
