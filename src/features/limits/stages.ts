import pLimit from "p-limit";
import type { EventOf } from "../../core/events.ts";
import type { Stage } from "../../core/gate.ts";
import { mayChangeAnything } from "../../core/tool.ts";
import { onlyReads } from "../../policy/reads-only.ts";
import type { Agent } from "../../session/agent.ts";
import { attachTo } from "../../session/attached.ts";
import type { RunningAgent, Stages } from "../../session/stages.ts";
import type { StepRecorder } from "../../session/step-recorder.ts";
import { HOW_TO_LEAVE } from "../../tools/denial-notes.ts";
import { nameCheck } from "../receipt/state.ts";
import { budgetOf } from "./budget.ts";
import { describeLimits, hasPathLimits, limitsOf, logLimits } from "./limits.ts";
import { texts } from "./texts.ts";
import { UntilCheck } from "./until.ts";

const LIMITS_HOLD = "The user's limits forbid that, also outside the sandbox. Do not try another way.";
const NO_LIMITS = "The user has lifted the limits on this task.";

/**
 * The steps whose changes have not been checked against the limits yet. A conversation shares them with its subagents.
 */
const uncheckedOf = attachTo((_: StepRecorder) => ({ steps: [] as EventOf<"changes">[], inTurn: pLimit(1) }));

export function createLimitStages(agent: RunningAgent): Stages {
  const { conversationLog, project, profile } = agent;
  const budget = budgetOf(project);
  const until = profile ? undefined : new UntilCheck(agent);
  if (!profile) {
    limitsOf(agent);
    budget.follow(agent);
    conversationLog.log.events.listen((event) => {
      if (event.type === "changes" && event.byCommand && hasPathLimits(agent))
        uncheckedOf(agent.steps).steps.push(event);
    });
  }
  const enforceAndTell = async (): Promise<void> => {
    const text = await enforce(agent);
    if (text) conversationLog.log.append({ type: "note", text });
  };
  return {
    call: createCallStage(agent),
    wrapShell: (shell) => ({
      async start(line, start) {
        if (!start.sandboxed || !hasPathLimits(agent)) return shell.start(line, start);
        const { listReadOnly } = await import("./paths.ts");
        return shell.start(line, { ...start, readOnly: listReadOnly(agent) });
      },
    }),
    notes() {
      const text = describeLimits(agent) || (conversationLog.history.standing.has("limits") ? NO_LIMITS : "");
      return text ? [{ topic: "limits", text }] : [];
    },
    turn: {
      async begin() {
        if (!until) return;
        const command = limitsOf(agent).until;
        if (command !== undefined) nameCheck(agent, command);
        logLimits(agent);
        until.begin();
      },
      async beforeRequest() {
        await enforceAndTell();
        await budget.throwIfSpent();
      },
      conclude: async (turn) => until?.conclude(turn),
      async finish(ending, turn) {
        await enforceAndTell();
        return until?.finish(ending, turn) ?? ending;
      },
    },
  };
}

function createCallStage(agent: Agent): Stage {
  let checkedPatterns: unknown;
  return {
    /** Denies a call that may change files if snapshots are off, because forbidden changes could not be reverted. */
    async object({ effect }) {
      if (!hasPathLimits(agent) || !mayChangeAnything(effect) || (effect.kind === "command" && onlyReads(effect.line)))
        return undefined;
      const { recorded } = agent.checkout.folders;
      await Promise.all(recorded.map(({ recorder }) => recorder.warm()));
      if (recorded.every(({ recorder }) => recorder.tree)) return undefined;
      agent.project.warnOnce(texts.noSnapshots);
      return "Snapshots are off in this folder, so the user's limits on paths cannot be enforced on a command.";
    },
    async around({ effect }, run) {
      if (!hasPathLimits(agent)) return run();
      if (effect.kind !== "read" && checkedPatterns !== agent.permissions.protect) {
        checkedPatterns = agent.permissions.protect;
        await (await import("./paths.ts")).warnOfUnmatched(agent);
      }
      if (!mayChangeAnything(effect)) return run();
      // First revert any forbidden changes that a hook just made, so that the command does not see them.
      const before = await enforce(agent);
      const outcome = await run();
      const { isForbidden } = await import("./paths.ts");
      const isByLimits = outcome.walls?.some(
        (denial) => denial.kind === "protected" && isForbidden(agent, denial.path),
      );
      const text = isByLimits ? outcome.text.replace(HOW_TO_LEAVE, LIMITS_HOLD) : outcome.text;
      return { ...outcome, text: [text, before, await enforce(agent)].filter(Boolean).join("\n") };
    },
  };
}

/** Reverts the changes of the latest steps that break the path limits. Returns a message for the model, or "". */
async function enforce(agent: Agent): Promise<string> {
  if (!hasPathLimits(agent)) return "";
  const { steps, inTurn } = uncheckedOf(agent.steps);
  return inTurn(async () => {
    await agent.checkout.folders.settled();
    const told: (string | undefined)[] = [];
    for (const step of steps.splice(0).reverse()) told.push(await (await import("./put-back.ts")).putBack(agent, step));
    return told.filter(Boolean).join("\n");
  });
}
