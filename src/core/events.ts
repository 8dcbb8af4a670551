import type { JsonObject } from "../util/text.ts";

/** The stored format. Changing the meaning of anything in this file needs a new version and a migration. */
export const FORMAT_VERSION = 1;

/** The strictest first. */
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
  /** Always a JSON object, because endpoints refuse a history that holds anything else. */
  arguments: string;
  /** Why the model's own arguments were unusable. Such a call never runs. */
  flaw?: string;
  /** The call as the model wrote it, if it used another assistant's names. */
  original?: { name: string; arguments: string };
  /** Provider data that must travel back with the call, such as a thought signature. */
  extra?: unknown;
}

/** A figure that the endpoint did not give is absent. */
export interface Usage {
  input?: number;
  output?: number;
  /** The part of `input` that was read from the cache. */
  cached?: number;
  /** The part of `input` that was written to the cache. */
  cacheWritten?: number;
  /** The part of `output` that went on thinking. */
  reasoning?: number;
  cost?: number;
}

export interface Reply {
  text: string;
  calls: Call[];
  usage: Usage;
  reasoning?: string;
  /** The endpoint and model that wrote this. Only they get `echo` back. */
  origin?: string;
  /** Reasoning in the form it came in, where `reasoning` alone would not rebuild it. */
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
  | "internal";

export interface Failure {
  kind: FailureKind;
  /** The provider's own words. */
  message: string;
  url?: string;
  status?: number;
  proxy?: string;
  raw?: string;
  /** When the endpoint will take requests again, in milliseconds since 1970. */
  resetAt?: number;
  /** What the failed attempt used, if the endpoint said so. */
  usage?: Usage;
}

/** What undo could not bring back if a command destroyed it now. */
export interface MissingBackups {
  /** Why commands are not recorded at all, in each language. */
  off?: { en: string; zh: string };
  /** The first of `skippedCount` files that are too large or unreadable, or found no room. */
  skipped: string[];
  skippedCount: number;
  /** The number of files that were still to be copied. It is 0 since commands wait for their copies. */
  waiting: number;
}

/** How a real run differed from its rehearsal. */
export interface Differences {
  /** The rehearsal's exit code and the real one. */
  exitCodes?: [number, number];
  unforeseen: ChangedFile[];
  missing: ChangedFile[];
  otherContent: ChangedFile[];
  /** The number of further files that differ. */
  more: number;
}

/** What a rehearsal could not do, and the real run might. */
export interface Obstacle {
  kind: "network" | "socket" | "temp" | "write" | "hidden" | "rename" | "owner";
  path?: string;
}

/** What a command did in a throwaway copy. It is not sent to the model. */
export interface Rehearsal extends Pick<Changes, "files" | "total" | "diff"> {
  /** Absent if it was stopped at its time limit, or by a signal. */
  exitCode?: number;
  ms: number;
  output: string;
  obstacles: Obstacle[];
  /** In bytes, for the changed files that are binary or too large for a diff. */
  sizes?: { path: string; before: number; after: number }[];
}

/** What the user did to a hunk in the review. */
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
  | ({ about: "notCovered" } & MissingBackups)
  | { about: "imagesRefused" | "oldImagesDropped"; count: number; failure: Failure }
  /** The model `from` stayed unavailable, and requests now go to `to`. With no failure, the first model is back in use. */
  | { about: "modelSwitched"; from: string; to: string; failure?: Failure }
  | ({ about: "unlikeRehearsal" } & Differences)
  /** With no failure, the summary was interrupted. */
  | { about: "notCompacted"; failure?: Failure };

export interface Attachment {
  name: string;
  text?: string;
  /** A `data:` URL. */
  image?: string;
}

export interface UserMessage {
  text: string;
  attachments?: Attachment[];
  /** Words for the model alone, sent ahead of `text`. */
  brief?: string;
  /** Joins the turn under way instead of starting one. */
  steering?: true;
  /** The workflow step that this turn carries out, from 1. */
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
  | "gateError";

export interface Decision {
  allowed: boolean;
  by: "policy" | "user" | "nobody";
  mode: Mode;
  reason: Reason;
  /** The rules that decided, or, if none did, those that would have covered the call. */
  rules?: string[];
  /** The user saved `rules`. */
  always?: true;
  /** The command as the user rewrote it. */
  command?: string;
  /** The user's reason for saying no. */
  comment?: string;
  /** What a hook said against it. */
  objection?: string;
  sandboxed?: boolean;
  /** The user chose the sandbox for the rest of the conversation. */
  fromNowOn?: true;
  /** The hosts and folders that the user opened to the sandbox. */
  opened?: string[];
  /** The user approved it on the card of an earlier call. */
  together?: true;
}

/** What a command in the sandbox ran into. */
export type SandboxDenial =
  /** `address` is `NAME:PORT`. */
  | { kind: "host"; address: string }
  /** `folder` is what would have to be added, if that can be offered. */
  | { kind: "readOnly"; path?: string; folder?: string }
  | { kind: "protected"; path: string }
  /** It lies in the home folder or in this machine's `/tmp`. `open` is what would have to be shown, if that can be offered. */
  | { kind: "hidden"; path: string; open?: string }
  /** `[permissions] secret` forbids reading it. */
  | { kind: "forbidden"; path: string }
  /** It is read-only, because undo has no copy of it. */
  | { kind: "noCopy"; path: string }
  /** The command moved it into the private `/tmp`. When Reins exits, it goes to the folder `to`. */
  | { kind: "movedToTemp"; path: string; to: string }
  /** The command made a file that would steer a later run, and it was renamed. */
  | { kind: "setAside"; path: string; to: string }
  | { kind: "network" | "socket" };

export interface Result {
  status: Status;
  /** Exactly what the model gets. */
  text: string;
  ms?: number;
  diff?: string;
  exitCode?: number;
  count?: { unit: "lines" | "matches" | "files"; n: number };
  /** The id of the job in which the command goes on. */
  job?: number;
  masked?: true;
  walls?: SandboxDenial[];
  /** As `data:` URLs. */
  images?: string[];
  seen?: Seen;
  /** The further files of a patch. */
  alsoSeen?: Seen[];
}

/** The version of a file that the model knows, so that it cannot overwrite a newer one. */
export interface Seen {
  path: string;
  stamp: string;
  /** The first and last line of each part that it has read. Absent if it knows the whole. */
  parts?: [number, number][];
}

export interface HookResult {
  status: "ok" | "objected" | "failed" | "cancelled";
  /** What it printed. */
  text: string;
  exitCode?: number;
  /** Why it gave no answer: it hung, or could not start. */
  problem?: { en: string; zh: string };
  /** The `seq` of the message that it kept from the model. */
  withheld?: number;
  /** Files that the model knew and that it changed. The model has been told how. */
  seen?: Seen[];
}

export interface ChangedFile {
  path: string;
  change: "added" | "changed" | "removed";
  /** A tool makes it again, as with a cache, installed packages or build output. */
  tool?: true;
}

/** Only these count as "files changed". */
export const isUsersFile = ({ path, tool }: ChangedFile): boolean => !tool && !/(^|\/)\.git\//.test(path);

export interface Changes {
  /** The first of `total` files. */
  files: ChangedFile[];
  total: number;
  /** How many of the user's own files are missing from `files`. */
  unlisted?: number;
  /** Names the record in the snapshot store that undo restores from. */
  record?: string;
  /** The added folder that it is about. Absent for the workspace. */
  folder?: string;
  diff?: string;
  byCommand?: true;
  headMoved?: true;
  /** The call ran without a snapshot, so undo cannot take it back. */
  uncovered?: true;
  /** The call's command still ran when its turn ended. */
  background?: true;
  /** They were found by a later run, since Reins was killed during the command. */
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
  | "chosen"
  | "afterKill"
  | "background"
  | "gitChanged"
  | "gitPushed"
  | "gitBuiltOn"
  | "gitOutside"
  | "gitUnchecked"
  | "failed";

/** A path that an undo or a redo does not bring back. */
export interface Left {
  path: string;
  why: LeftBecause;
  /** The file that holds the version which a redo could not merge. */
  savedAs?: string;
  /** The system's words, where it failed. */
  cause?: string;
}

export type CacheBreak = "model" | "tools" | "compaction" | "undo";

export type Ending =
  | { reason: "done" | "interrupted" }
  | { reason: "limit"; cause: "steps" | "repeats" }
  | { reason: "error"; failure: Failure };

interface Compaction {
  /** Why there is no summary, if one was asked for. */
  failure?: Failure;
  /** The message that stands in for everything before `keepFrom`, bar the `pinned` messages. */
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
  /** `root` is the first conversation in a line of forks. */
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
  /** Reins's own words to the model. The newest note on a topic outlives compaction. */
  | {
      type: "note";
      text: string;
      topic?: "mode" | "instructions" | "folders" | "date" | "workspace" | "servers";
      about?: "repeats" | "leak" | "announced" | "cutOff";
      /** The added folders, on that topic. */
      folders?: string[];
      /** Where the workspace is now, on that topic. */
      workspace?: string;
    }
  | ({ type: "notice" } & Notice)
  /** A `bare` request offered no tools. */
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
  /** With `bySkill`, the calls are a skill's shell lines, and neither they nor their results enter the history. */
  | ({ type: "reply"; firstTokenMs?: number; bySkill?: true } & Reply)
  | { type: "asked"; call: string }
  | ({ type: "rehearsal"; call: string } & Rehearsal)
  | ({ type: "review" } & Remark)
  | ({ type: "decision"; call: string } & Decision)
  | ({ type: "result"; call: string; name: string } & Result)
  /** `command` is the name of a function, for a hook that is one. */
  | { type: "hook"; on: HookEvent; command: string; call?: string }
  | ({ type: "hookResult"; of: number } & HookResult)
  /** A subagent's event, which has the same `seq`. `call` is absent if the user started the subagent. */
  | { type: "child"; agent: string; call?: string; event: Event }
  /**
   * It may come after later events. `of` is the `seq` of the call's decision, or of a `hook` or `review` event.
   * A subagent's changes are logged as the conversation's own.
   */
  | ({ type: "changes"; of: number } & Changes)
  | { type: "plan"; steps: PlanStep[]; goal?: string }
  | ({ type: "compaction" } & Compaction)
  /** Takes back everything since the event `from`. `kept` lists the files that could not be restored. */
  | {
      type: "undo";
      from: number;
      kept: string[];
      record?: string;
      /** How many of `kept` the user chose to keep. */
      chosen?: number;
      /** Added folder → its own record. */
      records?: Record<string, string>;
      uncovered?: true;
      /** Only the files went back, to before this event. `from` is then the undo's own `seq`. */
      filesFrom?: number;
      /** Those files, for the model. */
      restored?: string[];
    }
  | {
      type: "redo";
      kept: string[];
      /** The `seq` of the undo that it takes back. By default, that is the last one. */
      of?: number;
      /** Later messages had followed the undo, so only these files came back. */
      restored?: string[];
    }
  | ({ type: "ended" } & Ending);

/** `at` is in milliseconds since 1970. */
export type Event = EventBody & { seq: number; at: number };
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

export const startsTurn = (event: Event): event is EventOf<"user"> & { steering?: undefined } =>
  event.type === "user" && !event.steering;

/** The event itself, whether it is the conversation's own or a subagent's. */
export const unwrapEvent = (event: Event): Event => (event.type === "child" ? event.event : event);
