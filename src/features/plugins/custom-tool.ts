import { setTimeout as sleep } from "node:timers/promises";
import { backoff } from "../../core/request.ts";
import { type Outcome, type Tool, untilAborted } from "../../core/tool.ts";
import { startTimeout } from "../../system/processes/timeouts.ts";
import type { CopyPlace } from "../../util/copy-paths.ts";
import { UserError } from "../../util/phrase.ts";
import type { JsonObject } from "../../util/text.ts";
import { isObject, messageOf } from "../../util/text.ts";
import type { ToolDefinition } from "./definition.ts";
import { texts } from "./texts.ts";

const TIMEOUT_S = 120;
/** A call that keeps reporting progress may run for this many times its timeout, which is an hour by default. */
const MAX_TIMEOUTS_WITH_PROGRESS = 30;
const READ_ONLY_RETRIES = 2;

/** A permanent failure, which a retry would not fix. */
export class ToolError extends Error {}

export interface HandlerContext {
  signal: AbortSignal;
  workspace: string;
  /** Present if the workspace is a copy. */
  copy?: CopyPlace;
  /** Shows the call's progress, and restarts its timeout. */
  onProgress(text: string): void;
}

type Place = Pick<HandlerContext, "workspace" | "copy">;
type Definition = Omit<ToolDefinition, "handler"> & { handler(args: JsonObject, context: HandlerContext): unknown };

/** Whether a schema is plain JSON. A Zod schema also has the type "object", but it is code. */
function isData(schema: JsonObject): boolean {
  if ("~standard" in schema && "parse" in schema) return false;
  try {
    return Boolean(JSON.stringify(structuredClone(schema)));
  } catch {
    // The schema contains a function or a cycle. The caller reports that.
    return false;
  }
}

const asText = (value: unknown): Outcome => ({
  text: typeof value === "string" ? value : (JSON.stringify(value) ?? ""),
});

/** Turns the definition of a plugin, a declared tool or an MCP tool into a tool like any other. */
export function customTool(definition: Definition, workspace: string, outcomeOf = asText): Tool<JsonObject> {
  const { name, description, parameters = { type: "object" }, handler, timeout_s: seconds = TIMEOUT_S } = definition;
  const readOnly = definition.readOnly === true;
  const checks = {
    name: typeof name === "string" && /^[a-z][\w-]{0,63}$/i.test(name),
    description: typeof description === "string",
    parameters: isObject(parameters) && (parameters.type ?? "object") === "object" && isData(parameters),
    handler: typeof handler === "function",
    timeout_s: seconds > 0 && seconds <= 86_400,
  };
  const wrong = (Object.keys(checks) as (keyof typeof checks)[]).find((field) => !checks[field]);
  if (wrong) throw new UserError(texts.badField(String(name), wrong, texts.expected[wrong]));

  const call = async (
    args: JsonObject,
    place: Place,
    outer: AbortSignal,
    show: (text: string) => void,
  ): Promise<unknown> => {
    const timeout = new AbortController();
    const startedAt = performance.now();
    const giveUp = (): void => timeout.abort(new ToolError(`${name} timed out after ${seconds} s.`));
    let cancelTimeout = startTimeout(seconds * 1000, giveUp);
    const onProgress = (text: string): void => {
      show(text);
      if (performance.now() - startedAt > seconds * 1000 * MAX_TIMEOUTS_WITH_PROGRESS) return;
      cancelTimeout();
      cancelTimeout = startTimeout(seconds * 1000, giveUp);
    };
    const signal = AbortSignal.any([outer, timeout.signal]);
    const work = async (): Promise<unknown> =>
      handler(structuredClone(args), { signal, workspace: place.workspace, copy: place.copy, onProgress });
    return untilAborted(work(), signal).finally(() => cancelTimeout());
  };
  return {
    name,
    description,
    parameters,
    readOnly,
    // Use the conversation's own workspace, which may be a copy, so that its calls stay there.
    prepare: (args, place: Place = { workspace }) => ({
      effect: { kind: "external", tool: name, args, readOnly },
      async run({ signal, show }) {
        for (let retries = 0; ; retries++) {
          try {
            return outcomeOf(await call(args, place, signal, show));
          } catch (error) {
            if (signal.aborted || !readOnly || error instanceof ToolError) throw error;
            if (retries === READ_ONLY_RETRIES) throw new Error(`${messageOf(error)} (tried ${retries + 1} times)`);
            await sleep(backoff(retries + 1), undefined, { signal });
          }
        }
      },
    }),
  };
}
