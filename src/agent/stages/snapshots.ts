import { resolve } from "node:path";
import type { Changes, Gaps } from "../../core/events.ts";
import type { Stage } from "../../core/gate.ts";
import { isInside } from "../../core/paths.ts";
import { type Effect, mayChangeAnything } from "../../core/tool.ts";
import { explainGaps } from "../../i18n/undo.ts";
import type { ConversationLog } from "../conversation-log.ts";
import type { Services } from "../services.ts";

const MOST_NAMED = 50;

/** Records what a call changes, for undo. One stage serves all of a conversation's calls. */
export function snapshotStage({ recorder, shell, settings }: Services, { id, log }: ConversationLog): Stage {
  /** The same gaps are announced once, and not before every command. */
  let announced = "";
  return {
    describe: async (effect) => (mayChangeAnything(effect) ? { gaps: await recorder.gaps() } : {}),
    async around({ effect, decision, signal }, run) {
      const report = (changes: Changes): void => void log.append({ type: "changes", of: decision, ...changes });
      const step = { conversation: id, seq: decision, report };
      if (effect.kind === "write") return recorder.aroundWrite(step, effect.path, run);
      if (!mayChangeAnything(effect)) return run();

      let warning = "";
      const onGaps = (gaps: Gaps): void => {
        const kind = JSON.stringify({ ...gaps, waiting: gaps.waiting > 0 });
        if (kind === announced) return;
        announced = kind;
        log.append({ type: "notice", about: "notCovered", ...gaps });
        warning = `\n[${explainGaps(gaps).en}]`;
      };
      const jobsBefore = shell.jobs.length;
      const stillRuns =
        effect.kind === "command" && effect.background
          ? () => shell.jobs[jobsBefore]?.exit === undefined && shell.jobs.length > jobsBefore
          : undefined;
      const named = pathsNamedBy(effect, settings.workspace);
      const outcome = await recorder.aroundCommand({ ...step, signal, named, onGaps, stillRuns }, run);
      return { ...outcome, text: outcome.text + warning };
    },
  };
}

/** Only a guess, for what to copy first. */
function pathsNamedBy(effect: Effect, workspace: string): string[] {
  const words = effect.kind === "command" ? (effect.line.match(/[^\s"'`;&|<>()=]+/g) ?? []) : [];
  const paths = words.slice(0, MOST_NAMED).map((word) => resolve(workspace, word.replace(/[^/]*[*?[].*/, "")));
  return paths.filter((path) => path !== workspace && isInside(path, workspace));
}
