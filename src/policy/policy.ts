import type { Judgement, Verdict } from "../core/approval.ts";
import type { Effect } from "../core/tool.ts";
import { judgeCommand } from "./commands.ts";
import type { PolicyContext } from "./context.ts";
import { judgeFetch } from "./hosts.ts";
import { judgeInput } from "./job-input.ts";
import { judgePath, skipOtherShares } from "./paths.ts";
import { matchesWildcards, toolRule } from "./rules.ts";

/** "Deny" takes priority over "ask", and "ask" over "allow". If judging throws an error, the call is denied. */
export function judge(effect: Effect, tool: string, context: PolicyContext): Verdict {
  const { mode } = context;
  try {
    return { mode, ...judgeEffect(effect, toolRule(tool), context) };
  } catch {
    return { mode, action: "deny", reason: "gateError" };
  }
}

function judgeEffect(effect: Effect, rule: string, context: PolicyContext): Omit<Verdict, "mode"> {
  const denied = context.deny.find((each) => each.startsWith(toolRule("")) && matchesWildcards(each, rule));
  if (denied) return { action: "deny", reason: "denyRule", rules: [denied] };
  switch (effect.kind) {
    case "read":
    case "write":
      return judgePath(effect, context);
    case "command":
      return judgeCommand(effect, skipOtherShares(context));
    case "input":
      return judgeInput(effect, skipOtherShares(context));
    case "fetch":
      return judgeFetch(effect, context);
    case "external":
      return effect.readOnly ? { action: "allow", reason: "harmless" } : judgeExternal(rule, context);
    case "none":
      return { action: "allow", reason: "harmless" };
  }
}

/** An external tool is judged like a command that cannot be sandboxed. */
function judgeExternal(rule: string, { mode, allow }: PolicyContext): Judgement {
  if (mode === "full") return { action: "allow", reason: "fullMode" };
  if (mode === "plan") return { action: "ask", reason: "planMode" };
  return allow.includes(rule)
    ? { action: "allow", reason: "rule", rules: [rule] }
    : { action: "ask", reason: "noRule", rules: [rule] };
}
