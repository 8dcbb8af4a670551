/** A tool of your own. */
export interface ToolDefinition<Args = Record<string, unknown>> {
  /** A letter, then up to 63 letters, digits, `_` or `-`. */
  name: string;
  description: string;
  /** A JSON Schema for an object. Arguments are checked against it before `handler` runs. */
  parameters?: Record<string, unknown>;
  /** Changes nothing: it runs unasked, and is tried twice more if it throws. */
  readOnly?: boolean;
  /** Default 120. */
  timeout_s?: number;
  /** A string goes to the model as it is, and anything else as JSON. */
  handler(args: Args, context: { signal: AbortSignal; workspace: string }): unknown;
}
