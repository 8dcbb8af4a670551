import type { RunningAgent, Stages } from "../../session/stages.ts";
import { resolveTyped } from "../../system/platform.ts";
import { toCopy } from "../../util/copy-paths.ts";

/** What work in a copy needs. The model may think while the packages are being copied, but its calls wait for them. */
export function createCopyStages({ checkout: { copy, settings } }: RunningAgent): Stages {
  if (!copy) return {};
  const wait = (): Promise<undefined> => copy.fill().then(() => undefined);
  return {
    turn: settings.config.hooks?.length ? { prepare: wait } : undefined,
    call: {
      before(_tool, { path, cwd }) {
        for (const [typed, isWhole] of [
          [path, true],
          [cwd, false],
        ] as const)
          if (typeof typed === "string")
            copy.bringOut(toCopy(resolveTyped(settings.workspace, typed), copy.files), isWhole);
      },
      async object({ effect }) {
        await wait();
        if (effect.kind !== "write" || !copy.isBorrowed(effect.path)) return undefined;
        return "in this copy of the workspace, installed packages can be changed only by a command.";
      },
    },
    // A rehearsal would not see borrowed packages, and so would mislead.
    wrapApprover: (approve) => (request, signal) =>
      approve(copy.view.borrowed ? { ...request, rehearse: undefined, rehearseFirst: undefined } : request, signal),
  };
}
