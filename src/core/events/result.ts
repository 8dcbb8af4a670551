export type Status = "ok" | "failed" | "denied" | "cancelled";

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

/** The version of a file that the model has read. It is tracked so that the model cannot overwrite a newer version. */
export interface Seen {
  path: string;
  stamp: string;
  /** The first and last line of each range that the model has read. Absent if it has read the whole file. */
  parts?: [number, number][];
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

/** A detached HEAD has no `branch`, and a new repository has no `commit`. */
export interface GitHead {
  branch?: string;
  commit?: string;
}

export const HOOK_EVENTS = ["start", "prompt", "before_tool", "after_tool", "turn_end", "waiting"] as const;

export type HookEvent = (typeof HOOK_EVENTS)[number];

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
