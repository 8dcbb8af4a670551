import { HOOK_EVENTS, type HookEvent, type HookResult, type JsonObject } from "../core/events.ts";
import { isObject } from "../core/text.ts";
import { untilAborted } from "../core/tool.ts";
import { Output } from "../host/output.ts";
import { shellArgv } from "../host/platform.ts";
import { finished, type Processes } from "../host/processes.ts";
import { hooks as phrases } from "../i18n/hooks.ts";
import { UserError } from "../i18n/phrase.ts";
import type { HookDefinition } from "./definition.ts";

type Trigger = Pick<HookDefinition, "on" | "tools" | "timeout_s">;

/** A command or a function that runs at some moment of a turn. */
export interface Hook {
  on: HookEvent;
  tools?: string[];
  seconds: number;
  name: string;
  run(event: JsonObject, signal: AbortSignal): Promise<HookResult>;
}

const USUAL_SECONDS = 60;
const OBJECTS = 2;
/** The shell's codes for a program that it cannot find or run. */
const NOT_RUN = [126, 127];

const triggerOf = ({ on, tools, timeout_s = USUAL_SECONDS }: Trigger): Omit<Hook, "name" | "run"> => ({
  on,
  tools,
  seconds: timeout_s,
});

export function commandHook(
  { command, ...trigger }: Trigger & { command: string },
  { workspace, env, processes }: { workspace: string; env: NodeJS.ProcessEnv; processes: Processes },
): Hook {
  const run: Hook["run"] = async (event, signal) => {
    const output = new Output();
    const running = await processes.start({
      argv: shellArgv(command),
      cwd: workspace,
      env: { ...env, PWD: workspace, REINS_FILE: typeof event.path === "string" ? event.path : "" },
      input: `${JSON.stringify(event)}\n`,
      onStdout: (chunk) => output.add(chunk),
    });
    const { code } = await finished(running, signal);
    const text = output.take().trim();
    if (code === 0) return { status: "ok", text };
    if (code === OBJECTS) return { status: "objected", text, exitCode: code };
    const problem = NOT_RUN.includes(code ?? 0) ? phrases.notRun : undefined;
    return { status: "failed", text, exitCode: code, problem };
  };
  return { ...triggerOf(trigger), name: command, run };
}

export function functionHook(definition: HookDefinition, workspace: string): Hook {
  const { on, handler, tools = [], timeout_s = USUAL_SECONDS } = definition;
  const isValid = HOOK_EVENTS.includes(on) && typeof handler === "function" && Array.isArray(tools) && timeout_s > 0;
  if (!isValid) throw new UserError(phrases.badDefinition(HOOK_EVENTS.join(", ")));
  const run: Hook["run"] = async (event, signal) => {
    const answer = await untilAborted(
      Promise.resolve(definition.handler(structuredClone(event), { signal, workspace })),
      signal,
    );
    if (isObject(answer) && answer.objection) return { status: "objected", text: String(answer.objection) };
    return { status: "ok", text: typeof answer === "string" ? answer : "" };
  };
  return { ...triggerOf(definition), name: `${handler.name || "handler"}()`, run };
}
