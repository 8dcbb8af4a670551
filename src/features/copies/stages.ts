import { onlyReads } from "../../policy/reads-only.ts";
import type { RunningAgent, Stages } from "../../session/stages.ts";
import { resolveTyped } from "../../system/platform.ts";
import { namesOrigin, toCopy } from "../../util/copy-paths.ts";

/**
 * The stages for working in a workspace copy. Requests may start while packages are being copied, but tool calls wait
 * until that is done.
 */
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
        const { top, originTop } = copy.files;
        const mayChangeOrigin =
          effect.kind === "command" && namesOrigin(effect.line, copy.files) && !onlyReads(effect.line);
        if (mayChangeOrigin && !(await copy.view.check()))
          return `${originTop} is the user's original folder, and you work in a copy at ${top}. Use a relative path.`;
        if (effect.kind !== "write") return undefined;
        if (copy.isBorrowed(effect.path))
          return "in this copy of the workspace, installed packages can be changed only by a command.";
        const { noteWrite } = await import("../../snapshots/copies/written.ts");
        noteWrite(copy.files, effect.path);
        return undefined;
      },
    },
    // Do not offer a rehearsal if packages are shared through overlays. It would not see them, so its result would
    // mislead.
    wrapApprover: (approve) => (request, signal) =>
      approve(copy.view.borrowed ? { ...request, rehearse: undefined, rehearseFirst: undefined } : request, signal),
  };
}
