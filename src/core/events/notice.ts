import type { Differences, MissingBackups } from "./changes.ts";
import type { Failure } from "./reply.ts";

/** Something that the user should know, and that does not end the turn. It is not sent to the model. */
export type Notice =
  | { about: "truncated"; window: number; compacting: boolean }
  | { about: "toolsIgnored" }
  /** Reins was killed during the turn. `later` names the files that changed after that. */
  | { about: "killed"; later: string[] }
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
