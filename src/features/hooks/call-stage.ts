import type { CheckedCall, Stage } from "../../core/gate.ts";
import type { JsonObject } from "../../util/text.ts";
import type { Hooks } from "./hooks.ts";

/** Runs the `before_tool` and `after_tool` hooks, and adds what they say to the call's result. */
export function hookStage(hooks: Hooks): Stage {
  const saidBefore = new Map<string, string[]>();
  return {
    async object(checked, signal) {
      const { call } = checked;
      const { said, objection } = await hooks.run({ on: "before_tool", call, details: detailsOf(checked) }, signal);
      if (said) saidBefore.set(call.id, [...(saidBefore.get(call.id) ?? []), said]);
      return objection;
    },
    async around({ effect, parts, signal }, run) {
      let outcome = await run();
      const { status = "ok", text, exitCode } = outcome;
      // A failed command has still run, but any other tool that fails has done nothing.
      const hasRun = status === "ok" || (status === "failed" && effect.kind === "command");
      if (!hasRun) return outcome;
      for (const part of parts) {
        // Skip deleted files, because a formatter or a linter cannot run on them.
        if (part.effect.kind === "write" && part.args.delete) continue;
        const details = detailsOf(part);
        // A call with several parts reports one file in `seen`, and the others in `alsoSeen`.
        const other = outcome.alsoSeen?.find(({ path }) => path === details.path);
        const { said, seen } = await hooks.run(
          {
            on: "after_tool",
            call: part.call,
            details: { ...details, result: { status, text, exitCode } },
            seen: other ?? outcome.seen,
          },
          signal,
        );
        const alsoSeen = outcome.alsoSeen?.map((each) => (each === other ? (seen ?? each) : each));
        outcome = addHookOutput(other ? { ...outcome, alsoSeen } : { ...outcome, seen }, said);
      }
      return outcome;
    },
    after(outcome, { id }) {
      const said = saidBefore.get(id)?.join("\n");
      saidBefore.delete(id);
      return addHookOutput(outcome, said);
    },
  };
}

const addHookOutput = <Result extends { text: string }>(outcome: Result, said: string | undefined): Result =>
  said ? { ...outcome, text: `${outcome.text}\n${said}` } : outcome;

const detailsOf = ({ call, args, effect }: CheckedCall): JsonObject => ({
  tool: call.name,
  args,
  path: "path" in effect ? effect.path : undefined,
});
