import type { Notice } from "./events/notice.ts";
import type { Failure, Reply, ToolSpec } from "./events/reply.ts";
import type { Delta } from "./log.ts";

export type Message =
  | { role: "user"; text: string; images?: string[] }
  | ({ role: "assistant" } & Reply)
  | { role: "tool"; call: string; text: string; failed?: true; images?: string[] };

export interface Prompt {
  system: string;
  tools: ToolSpec[];
  messages: Message[];
  /** Replies from this index on were generated from a prefix of this prompt, so their reported usage applies to it. */
  measuredFrom?: number;
}

export interface Listener {
  onDelta(delta: Delta): void;
  onNotice(notice: Notice): void;
}

export interface Model {
  readonly name: string;
  readonly host: string;
  /** The context window in tokens, once it is known. */
  readonly window?: number;
  /** Makes one request, without retrying. Throws `ModelError`, or the abort reason if `signal` aborts. */
  complete(prompt: Prompt, signal: AbortSignal, listener: Listener): Promise<Reply>;
  /** Returns the fallback model to use after a failure that retries did not fix, if there is such a model. */
  fallBack?(failure: Failure): Model | undefined;
}

export interface Remedy {
  /** How many times to wait and retry. */
  retries?: number;
  /** The delay that the server asked for. */
  waitMs?: number;
  /** Describes how the request was adjusted after the failure. The next attempt needs no delay. */
  change?: string;
}

export class ModelError extends Error {
  constructor(
    readonly failure: Failure,
    readonly remedy: Remedy = {},
  ) {
    super(failure.message);
  }
}

const toolsJsonCache = new WeakMap<ToolSpec[], string>();

/**
 * Serializes the tool list. The result is cached, because each step needs it several times and a tool list is never
 * modified in place.
 */
export function toolsAsJson(tools: ToolSpec[]): string {
  const json = toolsJsonCache.get(tools) ?? JSON.stringify(tools);
  toolsJsonCache.set(tools, json);
  return json;
}

/** The shortest time for which the large providers keep a prompt cached. */
export const CACHE_LIFETIME_MS = 5 * 60_000;
