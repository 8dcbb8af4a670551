import type { Changes, Rehearsal, Remark } from "./events/changes.ts";
import type { Decision, Mode } from "./events/decision.ts";
import type { Notice } from "./events/notice.ts";
import type { CheckRun, Proof, Receipt } from "./events/receipt.ts";
import type { Failure, Reply, ToolSpec, Usage } from "./events/reply.ts";
import type { HookEvent, HookResult, Known, Result } from "./events/result.ts";

/** The stored format. Changing the meaning of anything here or in `events/` needs a new version and a migration. */
export const FORMAT_VERSION = 1;

export interface Attachment {
  name: string;
  text?: string;
  /** The attached image, as a `data:` URL. */
  image?: string;
}

export interface UserMessage {
  text: string;
  attachments?: Attachment[];
  /** Instructions that only the model sees. They are sent before `text`. */
  brief?: string;
  /** The path of the skill, or the name of the MCP prompt, whose text is the `brief`. */
  skill?: string;
  /** The message joins the running turn instead of starting a new one. */
  steering?: true;
  /** The number of the workflow step that this turn carries out, starting at 1. */
  step?: number;
}

export interface PlanStep {
  title: string;
  status: "todo" | "doing" | "done";
}

export type CacheBreak = "model" | "tools" | "compaction" | "undo";

/** Which limit stopped the turn. "noPrice" means that a cost limit was set but the cost is unknown. */
export type LimitCause = "steps" | "repeats" | "cost" | "noPrice" | "minutes";

/** The limits that the user has set on a conversation. */
export interface TaskLimits {
  /** The check that must pass before a turn is done. */
  until?: string;
  protect: string[];
  only: string[];
}

export type Ending =
  { reason: "done" | "interrupted" } | { reason: "limit"; cause: LimitCause } | { reason: "error"; failure: Failure };

interface Compaction {
  /** Why summarizing failed, if a summary was requested. */
  failure?: Failure;
  /** The message that replaces everything before `keepFrom`, except the `pinned` messages. */
  text: string;
  keepFrom: number;
  pinned: number[];
  summary?: string;
  /** The summary stopped at the output limit. */
  summaryCut?: true;
  usage?: Usage;
  before: number;
  after: number;
}

export type EventBody =
  /** `root` is the id of the original conversation in a chain of forks. */
  | {
      type: "session";
      id: string;
      version: number;
      workspace: string;
      title: string;
      forkedFrom?: string;
      root?: string;
    }
  | { type: "setup"; system: string; tools: ToolSpec[] }
  | { type: "mode"; mode: Mode }
  | ({ type: "user" } & UserMessage)
  /** A message from Reins to the model. The newest note on each topic is kept through compaction. */
  | {
      type: "note";
      text: string;
      topic?: "mode" | "instructions" | "folders" | "date" | "workspace" | "servers" | "limits";
      about?: "repeats" | "leak" | "announced" | "cutOff" | "falseClaim" | "stoppedEarly";
      /**
       * The sequence number of an earlier reply that had no tool calls. That reply is hidden from the model, because a
       * small model would only repeat it.
       */
      replaces?: number;
      /** The added folders, if the topic is "folders". */
      folders?: string[];
      /** The current path of the workspace, if the topic is "workspace". */
      workspace?: string;
    }
  | ({ type: "notice" } & Notice)
  | ({ type: "known" } & Known)
  /** `bare` is set if the request offered the model no tools. */
  | {
      type: "request";
      model: string;
      host: string;
      tokens: number;
      cacheBreak?: CacheBreak;
      summary?: true;
      bare?: true;
    }
  /** `change` names what was adjusted for the next attempt. */
  | { type: "retry"; failure: Failure; waitMs: number; change?: string }
  /** With `bySkill`, the calls are a skill's shell commands or the user's checks, and are left out of the history. */
  | ({ type: "reply"; firstTokenMs?: number; bySkill?: true } & Reply)
  /** What a side question or a drafted commit message cost. The request and its answer are not stored. */
  | { type: "aside"; model: string; host: string; usage: Usage }
  | { type: "asked"; call: string }
  | ({ type: "rehearsal"; call: string } & Rehearsal)
  | ({ type: "review" } & Remark)
  | ({ type: "decision"; call: string } & Decision)
  | ({ type: "result"; call: string; name: string } & Result)
  /** If the hook is a function, `command` is the function's name. */
  | { type: "hook"; on: HookEvent; command: string; call?: string }
  | ({ type: "hookResult"; of: number } & HookResult)
  /**
   * Wraps a subagent's event, and has the same sequence number as that event. `call` is absent if the user started the
   * subagent.
   */
  | { type: "child"; agent: string; call?: string; event: Event }
  /**
   * The files that a step changed. This event may be logged after events of later steps. `of` is the sequence number of
   * the call's decision, or of a `hook` or `review` event. A subagent's changes are logged in the main conversation.
   */
  | ({ type: "changes"; of: number } & Changes)
  | { type: "plan"; steps: PlanStep[]; goal?: string }
  | ({ type: "compaction" } & Compaction)
  /** Reverts everything from the event `from` onwards. `kept` lists the files that could not be restored. */
  | {
      type: "undo";
      from: number;
      kept: string[];
      record?: string;
      /** How many of the files in `kept` the user chose to keep. */
      chosen?: number;
      /** The paths that the user ticked in the preview, and the `seq` of each `changes` event that this choice covers. */
      keep?: { paths: string[]; steps: number[] };
      /** Files that a running program writes to. They were left alone, and are not in `kept`. */
      inUse?: string[];
      /**
       * Snapshot records for files that could not be restored because a program had them open. The next undo restores
       * them.
       */
      waiting?: { folder?: string; record: string }[];
      /** This undo only restored the files that an earlier undo had to skip because they were open. */
      finishes?: true;
      /** Maps each added folder to its snapshot record. */
      records?: Record<string, string>;
      uncovered?: true;
      /**
       * Set if only files were restored. They went back to their state before the event with this sequence number.
       * `from` is then the undo's own number.
       */
      filesFrom?: number;
      /** The files that were restored. The model is told about them. */
      restored?: string[];
    }
  | {
      type: "redo";
      kept: string[];
      /** The sequence number of the undo that this redo reverts. By default, that is the last undo. */
      of?: number;
      /**
       * The files that were restored. Set if messages followed the undo, in which case the redo restores only files.
       */
      restored?: string[];
    }
  | ({ type: "limits" } & TaskLimits)
  /**
   * The result of a check, such as a test run. It may be logged late. A subagent's checks go in the main conversation.
   */
  | ({ type: "check" } & CheckRun)
  | ({ type: "proof" } & Proof & Pick<CheckRun, "fileStates">)
  /** `ms` and `cost` are the turn's duration and cost. They are absent if `/verify` produced the receipt. */
  | ({ type: "receipt"; ms?: number; cost?: string } & Receipt)
  | ({ type: "ended"; killed?: true } & Ending);

/** `at` is in milliseconds since 1970. */
export type Event = EventBody & { seq: number; at: number };
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

export const startsTurn = (event: Event): event is EventOf<"user"> & { steering?: undefined } =>
  event.type === "user" && !event.steering;

/** Returns the inner event of a subagent's `child` event. Any other event is returned unchanged. */
export const unwrapEvent = (event: Event): Event => (event.type === "child" ? event.event : event);
