import type { Failure, Notice, Reply, ToolSpec } from "./events.ts";
import type { Delta } from "./log.ts";

export type Message =
  | { role: "user"; text: string; images?: string[] }
  | ({ role: "assistant" } & Reply)
  | { role: "tool"; call: string; text: string; failed?: true; images?: string[] };

export interface Prompt {
  system: string;
  tools: ToolSpec[];
  messages: Message[];
  /** The replies from this index on were given to an earlier part of this very prompt, so their usage measures it. */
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
  /** One attempt. Throws `ModelError`, or the signal's reason. */
  complete(prompt: Prompt, signal: AbortSignal, listener: Listener): Promise<Reply>;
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

const written = new WeakMap<ToolSpec[], string>();

/** It is needed several times a step, and a list of tools is never changed, only replaced. */
export function toolsAsJson(tools: ToolSpec[]): string {
  const json = written.get(tools) ?? JSON.stringify(tools);
  written.set(tools, json);
  return json;
}
