import type { HookEvent } from "../../core/events.ts";

/** A tool of your own. */
export interface ToolDefinition<Args = Record<string, unknown>> {
  /** A letter, then up to 63 letters, digits, `_` or `-`. */
  name: string;
  description: string;
  /** A JSON Schema for an object. Arguments are checked against it before `handler` runs. */
  parameters?: Record<string, unknown>;
  /** Declares that the tool changes nothing. It then runs without approval, and is retried twice if it throws. */
  readOnly?: boolean;
  /** Default 120. */
  timeout_s?: number;
  /** A string goes to the model as it is, and anything else as JSON. */
  handler(args: Args, context: { signal: AbortSignal; workspace: string }): unknown;
}

/** A hook of your own. */
export interface HookDefinition {
  on: HookEvent;
  /** For `before_tool` and `after_tool`. By default every tool. */
  tools?: string[];
  /** Default 60. */
  timeout_s?: number;
  /** `event` is what a command gets on stdin. Return a string for the model, `{ objection: "why" }`, or nothing. */
  handler(event: Record<string, unknown>, context: { signal: AbortSignal; workspace: string }): unknown;
}
