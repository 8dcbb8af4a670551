import { HOOK_EVENTS, type HookEvent, type HookResult, type SandboxDenial } from "../../core/events/result.ts";
import { untilAborted } from "../../core/tool.ts";
import type { Shell } from "../../sandbox/shell.ts";
import { explainSandboxDenials } from "../../sandbox/texts.ts";
import type { HookConfig } from "../../settings/config-schema.ts";
import { isFile, resolveTyped } from "../../system/platform.ts";
import { finished } from "../../system/processes/processes.ts";
import { describeDenial } from "../../tools/denial-notes.ts";
import { holdsCredentials } from "../../util/credentials.ts";
import { folded } from "../../util/paths.ts";
import { UserError } from "../../util/phrase.ts";
import type { JsonObject } from "../../util/text.ts";
import { isObject } from "../../util/text.ts";
import type { HookDefinition } from "../plugins/definition.ts";
import { texts } from "./texts.ts";

type Trigger = Pick<HookDefinition, "on" | "tools" | "timeout_s">;

/** A command or a function that runs at some moment of a turn. */
export interface Hook {
  on: HookEvent;
  tools?: string[];
  seconds: number;
  name: string;
  run(event: JsonObject, signal: AbortSignal, place: HookPlace): Promise<HookRun>;
}

export interface HookRun extends HookResult {
  /** The model's version of `problem`, which is worded for the user. This version is not logged. */
  problemForModel?: string;
}

export interface HookPlace {
  workspace: string;
  shell: Shell;
  /** Whether the model's commands run in the sandbox. A function hook always runs inside Reins. */
  sandboxed: boolean;
}

const DEFAULT_TIMEOUT_S = 60;
const OBJECTION_EXIT_CODE = 2;
/** The shell's codes for a program that it cannot find or run. */
const NOT_RUN_EXIT_CODES = [126, 127];
const NOT_RUN_NOTE = "its program was not found, or cannot be run";
const HOW_TO_UNBLOCK =
  "To run a hook outside the sandbox, the user must set outside_sandbox = true for it in their own config.toml";

const triggerOf = ({ on, tools, timeout_s = DEFAULT_TIMEOUT_S }: Trigger): Omit<Hook, "name" | "run"> => ({
  on,
  tools,
  seconds: timeout_s,
});

function describeBlocked(denials: SandboxDenial[]): Pick<HookRun, "problem" | "problemForModel"> {
  return {
    problem: texts.blocked(explainSandboxDenials(denials)),
    problemForModel: [...denials.map(describeDenial), HOW_TO_UNBLOCK].join(" "),
  };
}

export function commandHook(config: HookConfig): Hook {
  const { command, folder, outside_sandbox } = config;
  const run: Hook["run"] = async (event, signal, { shell, sandboxed }) => {
    const running = await shell.start(command, {
      sandboxed: sandboxed && !outside_sandbox,
      folder,
      variables: { REINS_FILE: typeof event.path === "string" ? event.path : "" },
      input: `${JSON.stringify(event)}\n`,
    });
    const { code } = await finished(running, signal);
    const text = running.output.take().trim();
    const walls = running.walls(text);
    const blocked = walls.length > 0 ? describeBlocked(walls) : undefined;
    if (code === 0) return { status: "ok", text, ...blocked };
    if (code === OBJECTION_EXIT_CODE) return { status: "objected", text, exitCode: code, ...blocked };
    const notRun = NOT_RUN_EXIT_CODES.includes(code ?? 0)
      ? { problem: texts.notRun, problemForModel: NOT_RUN_NOTE }
      : undefined;
    return { status: "failed", text, exitCode: code, ...(blocked ?? notRun) };
  };
  return { ...triggerOf(config), name: command, run };
}

/**
 * The scripts in the home folder that a hook's command names. The sandbox must be able to read them to start the hook.
 */
export function listHookFiles({ command }: HookConfig, reinsHome: string): string[] {
  const expanded = command.replace(/\$\{?REINS_HOME\}?/g, () => reinsHome).replace(/\$\{?HOME\}?/g, "~");
  const words = expanded.replace(/["']/g, "").match(/(?<![^\s=;&|(])~?\/[^\s;&|<>()]+/g) ?? [];
  const paths = words.map((word) => resolveTyped("/", word));
  return paths.filter((path) => isFile(path) && !holdsCredentials(folded(path).split("/")));
}

export function functionHook(definition: HookDefinition): Hook {
  const { on, handler, tools = [], timeout_s = DEFAULT_TIMEOUT_S } = definition;
  const isValid = HOOK_EVENTS.includes(on) && typeof handler === "function" && Array.isArray(tools) && timeout_s > 0;
  if (!isValid) throw new UserError(texts.badDefinition(HOOK_EVENTS.join(", ")));
  const run: Hook["run"] = async (event, signal, { workspace }) => {
    const answer = await untilAborted(
      Promise.resolve(definition.handler(structuredClone(event), { signal, workspace })),
      signal,
    );
    if (isObject(answer) && answer.objection) return { status: "objected", text: String(answer.objection) };
    return { status: "ok", text: typeof answer === "string" ? answer : "" };
  };
  return { ...triggerOf(definition), name: `${handler.name || "handler"}()`, run };
}
