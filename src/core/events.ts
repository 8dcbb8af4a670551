import type { JsonObject } from "../util/text.ts";
import type { CheckRun, Proof, Receipt } from "./receipt.ts";

/** The stored format. Changing the meaning of anything in this file needs a new version and a migration. */
export const FORMAT_VERSION = 1;

/** Ordered from the strictest mode to the most permissive. */
export const MODES = ["plan", "review", "ask", "auto", "full"] as const;
export type Mode = (typeof MODES)[number];

export const HOOK_EVENTS = ["start", "prompt", "before_tool", "after_tool", "turn_end", "waiting"] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export type Status = "ok" | "failed" | "denied" | "cancelled";

export interface ToolSpec {
  name: string;
  description: string;
  parameters: JsonObject;
}

export interface Call {
  id: string;
  name: string;
  /**
   * The call's arguments as JSON text. Always an object, because endpoints reject a history that contains any other
   * arguments.
   */
  arguments: string;
  /** Why the model's own arguments were unusable. Such a call never runs. */
  flaw?: string;
  /** The call as the model wrote it, if it used another assistant's names. */
  original?: { name: string; arguments: string };
  /** Provider data that must be sent back with the call, such as a thought signature. */
  extra?: unknown;
}

/** Token counts and cost of a request. A number that the endpoint did not report is absent. */
export interface Usage {
  input?: number;
  output?: number;
  /** The part of `input` that was read from the cache. */
  cached?: number;
  /** The part of `input` that was written to the cache. */
  cacheWritten?: number;
  /** The part of `output` that was spent on reasoning. */
  reasoning?: number;
  cost?: number;
}

export interface Reply {
  text: string;
  calls: Call[];
  usage: Usage;
  reasoning?: string;
  /** The endpoint and model that wrote this reply. `echo` is sent back only to the same endpoint and model. */
  origin?: string;
  /** The reasoning in the provider's original format, if it cannot be rebuilt from `reasoning`. */
  echo?: JsonObject;
  cut?: "length" | "interrupted";
  /** The endpoint marked the text as the model's refusal. */
  refused?: true;
}

export type FailureKind =
  | "key"
  | "balance"
  | "model"
  | "moderation"
  | "forbidden"
  | "path"
  | "refused"
  | "overflow"
  | "busy"
  | "server"
  | "network"
  | "stalled"
  | "dropped"
  | "empty"
  | "endless"
  | "looping"
  | "truncated"
  | "planLimit"
  | "proxy"
  | "noTools"
  | "badCalls"
  | "gaveUp"
  | "unfinished"
  | "cutOff"
  | "thoughtTooLong"
  | "hookRefused"
  | "sentBack"
  | "checkFailed"
  | "wrongAnswer"
  | "internal";

export interface Failure {
  kind: FailureKind;
  /** The provider's error message, unchanged. */
  message: string;
  url?: string;
  status?: number;
  proxy?: string;
  raw?: string;
  /** When the endpoint will take requests again, in milliseconds since 1970. */
  resetAt?: number;
  /** The token usage of the failed attempt, if the endpoint reported it. */
  usage?: Usage;
}

/** The files that have no backup, so that undo could not restore them if a command destroyed them now. */
export interface MissingBackups {
  /** Why snapshots are turned off for commands, in each language. */
  off?: { en: string; zh: string };
  /** The first few of the `skippedCount` files that are too large, are unreadable, or did not fit in the store. */
  skipped: string[];
  /** Why each file in `skipped` has no backup, in each language. */
  causes?: { en: string; zh: string }[];
  skippedCount: number;
  /** The number of files that were not yet copied. Always 0 in new events, because commands now wait for the copies. */
  waiting: number;
}

/** How the real run of a command differed from its rehearsal (a trial run in a throwaway copy). */
export interface Differences {
  /** The rehearsal's exit code and the real one. */
  exitCodes?: [number, number];
  unforeseen: ChangedFile[];
  missing: ChangedFile[];
  otherContent: ChangedFile[];
  /** The number of files that differ but are not listed. */
  more: number;
}

/** An operation that was blocked in a rehearsal, but might succeed in the real run. */
export interface Obstacle {
  kind: "network" | "socket" | "temp" | "write" | "hidden" | "rename" | "owner";
  path?: string;
}

/** What a command did in a throwaway copy. It is not sent to the model. */
export interface Rehearsal extends Pick<Changes, "files" | "total" | "diff"> {
  /** Absent if the command was stopped by its time limit or by a signal. */
  exitCode?: number;
  ms: number;
  output: string;
  obstacles: Obstacle[];
  /** The sizes in bytes of the changed files that are binary or too large for a diff. */
  sizes?: { path: string; before: number; after: number }[];
}

/** The user's action on one diff hunk in the review screen. */
export interface Remark {
  action: "revert" | "restore" | "comment";
  path: string;
  line: number;
  diff: string;
  comment?: string;
}

/** Something that the user should know, and that does not end the turn. It is not sent to the model. */
export type Notice =
  | { about: "truncated"; window: number; compacting: boolean }
  | { about: "toolsIgnored" }
  | ({ about: "otherWriter" } & OtherWriter)
  | ({ about: "putBack" } & PutBack)
  | ({ about: "jobEnded" } & JobEnd)
  | ({ about: "notCovered" } & MissingBackups)
  | { about: "imagesRefused" | "oldImagesDropped"; count: number; failure: Failure }
  /**
   * The model `from` stayed unavailable, and requests now go to `to`. If `failure` is absent, the original model is in
   * use again.
   */
  | { about: "modelSwitched"; from: string; to: string; failure?: Failure }
  | ({ about: "unlikeRehearsal" } & Differences)
  /** If `failure` is absent, the user interrupted the summary. */
  | { about: "notCompacted"; failure?: Failure };

/** Another open conversation that has changed files in the same folder. */
export interface OtherWriter {
  conversation: string;
  title: string;
  /** The process id of the other Reins. Absent if the other conversation is open in this process. */
  pid?: number;
}

export interface JobEnd {
  job: number;
  /** The sequence number of the tool result that started the job. */
  of: number;
  command: string;
  /** How the job exited. Absent if the job ended when an earlier Reins process exited. */
  exit?: { code?: number; signal?: string };
  /** The last lines that a failed job printed. */
  lastOutput?: string;
}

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

export type Reason =
  | "harmless"
  | "workspace"
  | "rule"
  | "sandbox"
  | "fullMode"
  | "planMode"
  | "reviewMode"
  | "noRule"
  | "notLiteral"
  | "variable"
  | "redirection"
  | "runsInput"
  | "tooWide"
  | "hiddenCharacters"
  | "leavesSandbox"
  | "outside"
  | "protected"
  | "secret"
  | "dangerous"
  | "noUndo"
  | "refused"
  | "denyRule"
  | "privateAddress"
  | "hook"
  | "check"
  | "gateError";

export interface Decision {
  allowed: boolean;
  by: "policy" | "user" | "nobody";
  mode: Mode;
  reason: Reason;
  /** The rules that matched the call. If none matched, the rules that would allow it. */
  rules?: string[];
  /** The user chose "always", which saved `rules` for future calls. */
  always?: true;
  /** The command as the user rewrote it. */
  command?: string;
  /** The user's reason for saying no. */
  comment?: string;
  /** The reason that a hook gave for blocking the call. */
  objection?: string;
  sandboxed?: boolean;
  /** The user chose the sandbox for the rest of the conversation. */
  fromNowOn?: true;
  /** The hosts and folders that the user allowed the sandbox to access. */
  opened?: string[];
  /** The user approved this call on the approval card of an earlier call. */
  together?: true;
}

/** An operation that the sandbox blocked or redirected. */
export type SandboxDenial =
  /** `address` is `NAME:PORT`. */
  | { kind: "host"; address: string }
  /** `folder` is the folder that the user could make writable, if that can be offered. */
  | { kind: "readOnly"; path?: string; folder?: string }
  | { kind: "protected"; path: string }
  /**
   * The path is in the home folder or in the real `/tmp`. `open` is the path that the user could make readable, if that
   * can be offered.
   */
  | { kind: "hidden"; path: string; open?: string }
  /** The `[permissions] secret` setting forbids reading the path. */
  | { kind: "forbidden"; path: string }
  /** The sandbox made the path read-only, because undo has no backup of it. */
  | { kind: "noCopy"; path: string }
  /** The command moved the path into the sandbox's private `/tmp`. When Reins exits, it is moved to the folder `to`. */
  | { kind: "movedToTemp"; path: string; to: string }
  /** The command created a file that could affect later runs, such as a settings file. Reins renamed it to `to`. */
  | { kind: "setAside"; path: string; to: string }
  | { kind: "network" | "socket" };

export interface Result {
  status: Status;
  /** The exact text that is sent to the model. */
  text: string;
  ms?: number;
  diff?: string;
  exitCode?: number;
  count?: { unit: "lines" | "matches" | "files"; n: number };
  /** The id of the background job in which the command continues to run. */
  job?: number;
  /** The id of the job whose end this result reports. */
  jobEnded?: number;
  masked?: true;
  walls?: SandboxDenial[];
  /** The images in the result, as `data:` URLs. */
  images?: string[];
  seen?: Seen;
  /** For a patch to several files, the versions of the files other than the one in `seen`. */
  alsoSeen?: Seen[];
  /** The version of each file that the call showed or wrote, taken when the call ended. */
  versions?: FileVersion[];
}

/** The version of a file that the model last saw. It is tracked so that the model can be told when the file changes. */
export interface FileVersion {
  path: string;
  /** A value that changes whenever the file changes. Empty if the file does not exist. */
  stamp: string;
  /** The id of a stored copy of the file's text, if there is such a copy. */
  text?: string;
  /** The model learned of this version only from a note saying that someone else had changed the file. */
  byOthers?: true;
}

/** A detached HEAD has no `branch`, and a new repository has no `commit`. */
export interface GitHead {
  branch?: string;
  commit?: string;
}

/**
 * Facts that the model learned outside tool results, recorded so that it is not told twice. This record is not sent to
 * the model.
 */
export interface Known {
  files?: FileVersion[];
  head?: GitHead;
  /** The sequence number of the newest `changes` event that the model has been told about. */
  changes?: number;
  /** The jobs that the model knows have ended. Each is the sequence number of the tool result that started the job. */
  jobs?: number[];
  /** A running job whose start is missing from the model's history, for example after an undo. */
  adoptedJob?: { id: number; line: string };
}

/** The version of a file that the model has read. It is tracked so that the model cannot overwrite a newer version. */
export interface Seen {
  path: string;
  stamp: string;
  /** The first and last line of each range that the model has read. Absent if it has read the whole file. */
  parts?: [number, number][];
}

export interface HookResult {
  status: "ok" | "objected" | "failed" | "cancelled";
  /** The hook's output. */
  text: string;
  exitCode?: number;
  /** Why the hook gave no result: it timed out, or could not start. */
  problem?: { en: string; zh: string };
  /** The sequence number of the user message that the hook blocked from reaching the model. */
  withheld?: number;
  /** Files that the model had read and the hook then changed. The model has been sent the diff. */
  seen?: Seen[];
}

export interface ChangedFile {
  path: string;
  change: "added" | "changed" | "removed";
  /** The file is generated, so a tool can create it again. Examples are caches, installed packages and build output. */
  tool?: true;
}

/** Whether a file counts in "files changed". Generated files and the contents of `.git` do not. */
export const isUsersFile = ({ path, tool }: ChangedFile): boolean => !tool && !/(^|\/)\.git\//.test(path);

export interface Changes {
  /** The first few changed files. `total` counts all of them. */
  files: ChangedFile[];
  total: number;
  /** How many of the user's own files are missing from `files`. */
  unlisted?: number;
  /** The id of the snapshot record that undo restores from. */
  record?: string;
  /** The added folder that contains these files. Absent for the workspace. */
  folder?: string;
  diff?: string;
  byCommand?: true;
  /** Set if the step merged changes from a copy of the workspace. The value is the workspace's path in that copy. */
  copy?: string;
  headMoved?: true;
  /** The call ran without a snapshot, so undo cannot revert it. */
  uncovered?: true;
  /** The call's command was still running when its turn ended. */
  background?: true;
  /** Reins was killed during the command, and found these changes when it next started. */
  killed?: true;
}

export type LeftBecause =
  | "changedSince"
  | "noCopy"
  | "toolFolder"
  | "mayBeOnlyCopy"
  | "tooLargeToKeep"
  | "cannotMoveBack"
  | "movedIn"
  | "otherWriter"
  | "otherWorktree"
  | "inUse"
  | "stillOpen"
  | "chosen"
  | "afterKill"
  | "background"
  | "gitChanged"
  | "gitPushed"
  | "gitBuiltOn"
  | "gitOutside"
  | "gitUnchecked"
  | "failed";

/** A path that an undo or a redo did not restore. */
export interface Left {
  path: string;
  why: LeftBecause;
  /** The file that holds the version which a redo could not merge. */
  savedAs?: string;
  /** The operating system's error message, if restoring the path failed. */
  cause?: string;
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

/** Changes that Reins reverted because they broke the `protect` or `only` limit. */
export interface PutBack {
  /** The first few reverted files. `total` counts all of them. */
  files: string[];
  total: number;
  /** The files that could not be put back. */
  failed: string[];
  /** The folder where the changed versions were saved before the files were reverted. */
  keptIn?: string;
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
  | ({ type: "ended" } & Ending);

/** `at` is in milliseconds since 1970. */
export type Event = EventBody & { seq: number; at: number };
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

export const startsTurn = (event: Event): event is EventOf<"user"> & { steering?: undefined } =>
  event.type === "user" && !event.steering;

/** Returns the inner event of a subagent's `child` event. Any other event is returned unchanged. */
export const unwrapEvent = (event: Event): Event => (event.type === "child" ? event.event : event);
