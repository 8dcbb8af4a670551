import type { JsonObject } from "../../util/text.ts";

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
