import type { JsonObject } from "../../core/events.ts";
import type { CheckedCall, Stage } from "../../core/gate.ts";
import type { Hooks } from "../hooks.ts";

/** Runs the `before_tool` and `after_tool` hooks, and adds what they say to the call's result. */
export function hookStage(hooks: Hooks): Stage {
  const saidBefore = new Map<string, string>();
  return {
    async object(checked, signal) {
      const { call } = checked;
      const { said, objection } = await hooks.run({ on: "before_tool", call, details: detailsOf(checked) }, signal);
      if (said) saidBefore.set(call.id, said);
      return objection;
    },
    async around(allowed, run) {
      const { call, effect, signal } = allowed;
      const outcome = await run();
      const { status = "ok", text, exitCode } = outcome;
      // A command that failed has still run, while any other tool has then done nothing.
      const hasRun = status === "ok" || (status === "failed" && effect.kind === "command");
      if (!hasRun) return outcome;
      const details = { ...detailsOf(allowed), result: { status, text, exitCode } };
      const { said, seen } = await hooks.run({ on: "after_tool", call, details, seen: outcome.seen }, signal);
      return { ...outcome, seen, text: said ? `${text}\n${said}` : text };
    },
    after(outcome, { id }) {
      const said = saidBefore.get(id);
      saidBefore.delete(id);
      return said ? { ...outcome, text: `${outcome.text}\n${said}` } : outcome;
    },
  };
}

const detailsOf = ({ call, args, effect }: CheckedCall): JsonObject => ({
  tool: call.name,
  args,
  path: "path" in effect ? effect.path : undefined,
});
