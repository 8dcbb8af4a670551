import pLimit from "p-limit";
import type { HookEvent, HookResult, Seen } from "../../core/events/result.ts";
import type { EventOf } from "../../core/events.ts";
import type { Outcome } from "../../core/tool.ts";
import type { Agent } from "../../session/agent.ts";
import { attachTo } from "../../session/attached.ts";
import type { StepRecorder } from "../../session/step-recorder.ts";
import { startTimeout } from "../../system/processes/timeouts.ts";
import { meansTool } from "../../tools/foreign-names.ts";
import { stampOf, statIfThere } from "../../tools/text-file.ts";
import { oneLine } from "../../util/format.ts";
import { phraseOf } from "../../util/phrase.ts";
import type { JsonObject } from "../../util/text.ts";
import { cutMiddle, messageOf } from "../../util/text.ts";
import type { Hook, HookPlace, HookRun } from "./hook.ts";
import { texts } from "./texts.ts";

export interface HookInput {
  on: HookEvent;
  /** Extra fields for the hook's input, besides those that every hook gets. */
  details?: JsonObject;
  call?: { id: string; name: string };
  /** The sequence number of the message that a `prompt` hook checks. */
  message?: number;
  /** The version of a file that the call showed to the model. It is not logged yet. */
  seen?: Seen;
}

/** The combined result of all hooks that ran for one event. */
export interface HookOutcome {
  /** The hooks' output for the model. Empty if there was none. */
  said: string;
  objection?: string;
  seen?: Seen;
}

/** The hooks of a conversation and its subagents run one at a time, so that each change can be traced to its hook. */
const queueOf = attachTo((_: StepRecorder) => pLimit(1));

const MAX_LENGTH = { output: 10_000, diff: 3000, name: 80 };
const MAX_FILES_NAMED = 20;
const MAY_OBJECT: HookEvent[] = ["prompt", "before_tool", "turn_end"];

/** Runs the hooks of one conversation, each as a step of its own that is logged and can be undone. */
export class Hooks {
  constructor(
    private readonly agent: Agent,
    readonly all: readonly Hook[],
  ) {}

  has({ on, call }: HookInput): boolean {
    return this.#matching({ on, call }).length > 0;
  }

  /** Runs the matching hooks in order, until one of them blocks the action. Does not throw on an interrupt. */
  async run(hookInput: HookInput, signal: AbortSignal): Promise<HookOutcome> {
    const said: string[] = [];
    let { seen } = hookInput;
    for (const hook of this.#matching(hookInput)) {
      const { result, report } = await queueOf(this.agent.steps)(() =>
        this.#runOne(hook, { ...hookInput, seen }, signal),
      );
      seen = result.seen?.find(({ path }) => path === seen?.path) ?? seen;
      // If a `before_tool` hook fails, the call is denied. Otherwise a broken guard would allow everything.
      const isBrokenGuard = hook.on === "before_tool" && result.status === "failed";
      if (isBrokenGuard || (result.status === "objected" && MAY_OBJECT.includes(hook.on))) {
        const objection = isBrokenGuard ? report : result.text || report;
        return { said: said.join("\n"), objection, seen };
      }
      if (report) said.push(report);
      if (result.status === "cancelled") break;
    }
    return { said: said.join("\n"), seen };
  }

  #matching({ on, call }: HookInput): Hook[] {
    const isFor = (tools?: string[]): boolean => !tools || !call || tools.some((tool) => meansTool(tool, call.name));
    return this.all.filter((hook) => hook.on === on && isFor(hook.tools));
  }

  async #runOne(
    hook: Hook,
    hookInput: HookInput,
    signal: AbortSignal,
  ): Promise<{ result: HookResult; report: string }> {
    const { project, checkout, conversationLog, steps, permissions, profile } = this.agent;
    const { workspace } = checkout.settings;
    const { log } = conversationLog;
    const { on, call, message } = hookInput;
    const common = { on, workspace, conversation: conversationLog.id, mode: permissions.mode, agent: profile?.name };
    const event = { ...common, ...hookInput.details };
    const { seq } = log.append({ type: "hook", on, command: hook.name, call: call?.id });
    const known = [...conversationLog.seen.all(), ...(hookInput.seen ? [hookInput.seen] : [])].filter(isCurrent);

    let result: HookRun = { status: "cancelled", text: "" };
    const run = async (): Promise<Outcome> => {
      // Hooks use the sandbox, because they may run code that the model wrote. A `waiting` hook does not: it needs the
      // desktop to notify the user.
      const sandboxed = permissions.commandsAreSandboxed && on !== "waiting";
      if (sandboxed) await project.secrets.search();
      result = await runInTime(hook, event, signal, { workspace, shell: checkout.shell, sandboxed });
      return { text: "" };
    };
    const effect = { kind: "command", line: hook.name } as const;
    const recorded = (): Promise<unknown> =>
      steps.record({ effect, seq, signal }, run).catch((error) => {
        if (!signal.aborted) throw error;
      });
    const changes = signal.aborted ? [] : await steps.changesDuring(seq, recorded);
    await project.secrets.search();

    const seen = known.filter((each) => !isCurrent(each)).flatMap(refreshStamp);
    const isStopped = result.status === "objected" || result.status === "cancelled";
    result = {
      ...result,
      text: cutMiddle(log.mask(result.text), MAX_LENGTH.output),
      withheld: isStopped ? message : undefined,
      seen: seen.length > 0 ? seen : undefined,
    };
    const { problemForModel: _, ...logged } = result;
    log.append({ type: "hookResult", of: seq, ...logged });
    return { result, report: reportOf(hook, result, changes) };
  }
}

async function runInTime(hook: Hook, event: JsonObject, signal: AbortSignal, place: HookPlace): Promise<HookRun> {
  const late = new AbortController();
  const cancelTimeout = startTimeout(hook.seconds * 1000, () => late.abort());
  const result = await hook
    .run(event, AbortSignal.any([signal, late.signal]), place)
    .catch(
      (error): HookRun => ({ status: "failed", text: "", problem: phraseOf(error), problemForModel: messageOf(error) }),
    );
  cancelTimeout();
  if (signal.aborted) return { status: "cancelled", text: result.text };
  if (!late.signal.aborted) return result;
  const problemForModel = `it was stopped after ${hook.seconds} s (timeout_s)`;
  return { status: "failed", text: result.text, problem: texts.timedOut(hook.seconds), problemForModel };
}

function isCurrent({ path, stamp }: Seen): boolean {
  const stats = statIfThere(path);
  return stats !== undefined && stampOf(stats) === stamp;
}

function refreshStamp(seen: Seen): Seen[] {
  const stats = statIfThere(seen.path);
  return stats ? [{ ...seen, stamp: stampOf(stats) }] : [];
}

/**
 * Builds the hook's report for the model. It includes a diff, so that the model's next edit matches a file that the
 * hook reformatted.
 */
function reportOf(hook: Hook, result: HookRun, changes: EventOf<"changes">[]): string {
  const { status, text, exitCode, problemForModel } = result;
  const files = changes.flatMap((each) => each.files).flatMap(({ path, tool }) => (tool ? [] : path));
  const more = files.length > MAX_FILES_NAMED ? ", and more" : "";
  const facts = [
    problemForModel ?? (exitCode ? `exit code ${exitCode}` : ""),
    status === "objected" && !exitCode && "it objects",
    files.length > 0 && `it changed ${files.slice(0, MAX_FILES_NAMED).join(", ")}${more}`,
  ].filter(Boolean);
  if (status === "cancelled" || (status === "ok" && !text && facts.length === 0)) return "";
  const diff = cutMiddle(changes.map((each) => each.diff ?? "").join(""), MAX_LENGTH.diff).trimEnd();
  const name = oneLine(hook.name, MAX_LENGTH.name);
  const heading = `[The user's hook \`${name}\` ran${facts.map((fact) => `; ${fact}`).join("")}]`;
  return [heading, text, diff].filter(Boolean).join("\n");
}
