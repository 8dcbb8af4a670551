import type { Failure, Reply, ToolSpec } from "./events.ts";
import type { Delta } from "./log.ts";

export type Message =
  | { role: "user"; text: string; images?: string[] }
  | ({ role: "assistant" } & Reply)
  | { role: "tool"; call: string; text: string };

export interface Prompt {
  system: string;
  tools: ToolSpec[];
  messages: Message[];
}

export interface Model {
  readonly name: string;
  readonly host: string;
  /** The context window in tokens, once a refusal has revealed it. */
  readonly window?: number;
  /** One attempt. Throws `ModelError`, or the signal's reason. */
  complete(prompt: Prompt, signal: AbortSignal, onDelta: (delta: Delta) => void): Promise<Reply>;
}

export interface Remedy {
  /** How many times waiting and trying again is worth it. */
  retries?: number;
  /** The server's own wait hint. */
  waitMs?: number;
  /** The model has adjusted its requests in this way, so the next one can go at once. */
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
