import { homedir } from "node:os";
import type { TaskLimits } from "../../core/events.ts";
import type { Agent } from "../../session/agent.ts";
import { attachTo } from "../../session/attached.ts";
import { alsoInCopies } from "../../session/copy-globs.ts";
import type { Permissions } from "../../session/permissions.ts";
import { realPath } from "../../system/files/paths.ts";
import { type PathGlob, parseGlob } from "../../util/path-globs.ts";

const states = attachTo((_: Permissions): { limits?: TaskLimits } => ({}));

/**
 * Returns a conversation's limits. They start as its stored limits. The command line's `--until` and `--only` replace
 * the stored ones, and `--protect` adds to them.
 */
export function limitsOf(agent: Agent): TaskLimits {
  const state = states(agent.permissions);
  if (state.limits) return state.limits;
  const stored = agent.conversationLog.limits;
  const { until, protect, only } = agent.checkout.settings.limits;
  return applyLimits(agent, {
    until: until ?? stored.until,
    protect: [...new Set([...stored.protect, ...protect])],
    only: only.length > 0 ? only : stored.only,
  });
}

export function changeLimits(agent: Agent, change: Partial<TaskLimits>): void {
  applyLimits(agent, { ...limitsOf(agent), ...change });
  logLimits(agent);
}

/** Stores the limits in the conversation's log, if the conversation has started. */
export function logLimits(agent: Agent): void {
  const { session, limits: stored, log } = agent.conversationLog;
  const limits = limitsOf(agent);
  const keyOf = ({ until, protect, only }: TaskLimits): string => JSON.stringify([until, protect, only]);
  if (session && keyOf(log.mask(limits)) !== keyOf(stored)) log.append({ type: "limits", ...limits });
}

function applyLimits({ permissions, checkout }: Agent, limits: TaskLimits): TaskLimits {
  const { settings, folders } = checkout;
  const parse = (globs: string[]) => globs.map((typed) => parseGlob(typed, folders.roots, realPath(homedir())));
  const widen = (globs: PathGlob[]): PathGlob[] => globs.map((glob) => alsoInCopies(glob, checkout));
  permissions.protect = widen([...settings.protect, ...parse(limits.protect)]);
  permissions.only = widen(parse(limits.only.length > 0 ? limits.only : settings.only));
  states(permissions).limits = limits;
  return limits;
}

export const hasPathLimits = ({ permissions }: Agent): boolean =>
  permissions.protect.length + permissions.only.length > 0;

/** Describes the limits for the model. Returns an empty string if there are none. */
export function describeLimits(agent: Agent): string {
  const { until } = limitsOf(agent);
  const { protect, only } = agent.permissions;
  const list = (globs: typeof protect): string => globs.map(({ typed }) => typed).join(", ");
  const lines = [
    protect.length > 0 && `These paths must not change: ${list(protect)}`,
    only.length > 0 && `Only these paths may change: ${list(only)}`,
    hasPathLimits(agent) &&
      "A change that breaks this limit is blocked or put back, also if a command makes it. If the task needs one, stop and say so.",
    until !== undefined &&
      !agent.profile &&
      `When you finish, Reins runs \`${until}\`, and sends you back if it does not pass. Do not weaken the check. If you cannot make it pass honestly, you may give up: say why.`,
  ];
  return lines.filter(Boolean).join("\n");
}
