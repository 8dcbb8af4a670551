import type { HookEvent } from "../../core/events/result.ts";

/** A tool of your own. */
export interface ToolDefinition<Args = Record<string, unknown>> {
  /** The tool's name: a letter, then up to 63 letters, digits, `_` or `-`. */
  name: string;
  description: string;
  /** A JSON Schema for an object. Arguments are checked against it before `handler` runs. */
  parameters?: Record<string, unknown>;
  /** Declares that the tool changes nothing. It then runs without approval, and is retried twice if it throws. */
  readOnly?: boolean;
  /** The timeout of one call, in seconds. The default is 120. */
  timeout_s?: number;
  /** Runs the tool. A returned string is sent to the model unchanged, and any other value is sent as JSON. */
  handler(args: Args, context: { signal: AbortSignal; workspace: string }): unknown;
}

/** A hook of your own. */
export interface HookDefinition {
  on: HookEvent;
  /** The tools that a `before_tool` or `after_tool` hook applies to. The default is all tools. */
  tools?: string[];
  /** The hook's timeout, in seconds. The default is 60. */
  timeout_s?: number;
  /**
   * `event` is the JSON that a command hook would get on stdin. Return a string for the model, `{ objection: "why" }`,
   * or nothing.
   */
  handler(event: Record<string, unknown>, context: { signal: AbortSignal; workspace: string }): unknown;
}
