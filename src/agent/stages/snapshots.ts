import { resolve } from "node:path";
import type { Gaps } from "../../core/events.ts";
import type { Stage } from "../../core/gate.ts";
import { isInside } from "../../core/paths.ts";
import { type Effect, mayChangeAnything, type Outcome } from "../../core/tool.ts";
import type { Step } from "../../host/snapshots/recorder.ts";
import { explainGaps } from "../../i18n/undo.ts";
import type { ConversationLog } from "../conversation-log.ts";
import type { Folder } from "../folders.ts";
import type { Services } from "../services.ts";

const MOST_NAMED = 50;

/** Records what a call changes, for undo. One stage serves all of a conversation's calls. */
export function snapshotStage({ folders, shell, settings }: Services, { id, log }: ConversationLog): Stage {
  /** The same gaps are announced once, and not before every command. */
  const announced = new Set<string>();
  return {
    async describe(effect) {
      if (!mayChangeAnything(effect)) return {};
      const all = await Promise.all(folders.recorded.map(({ recorder }) => recorder.gaps()));
      return { gaps: all.filter((gaps) => gaps !== undefined).reduce<Gaps | undefined>(joinGaps, undefined) };
    },
    async around({ effect, decision, signal }, run) {
      const stepIn = (folder: Folder): Step => ({
        conversation: id,
        seq: decision,
        report: (changes) => void log.append({ type: "changes", of: decision, folder: folder.id, ...changes }),
      });
      if (effect.kind === "write") {
        const folder = folders.recorded.find(({ workspace }) => isInside(effect.path, workspace)) ?? folders.at();
        return folder.recorder.aroundWrite(stepIn(folder), effect.path, run);
      }
      if (!mayChangeAnything(effect)) return run();

      let warning = "";
      const onGaps = (gaps: Gaps): void => {
        const kind = JSON.stringify({ ...gaps, waiting: gaps.waiting > 0 });
        if (announced.has(kind)) return;
        announced.add(kind);
        log.append({ type: "notice", about: "notCovered", ...gaps });
        warning += `\n[${explainGaps(gaps).en}]`;
      };
      const jobOf = ({ job }: Outcome): { exit?: unknown } | undefined => (job ? shell.jobs[job - 1] : undefined);
      const paths = pathsNamedBy(effect, settings.workspace);
      const record = (inner: () => Promise<Outcome>, folder: Folder) => (): Promise<Outcome> => {
        const named = paths.filter((path) => path !== folder.workspace && isInside(path, folder.workspace));
        return folder.recorder.aroundCommand({ ...stepIn(folder), signal, named, onGaps, jobOf }, inner);
      };
      const outcome = await folders.recorded.reduce(record, run)();
      return { ...outcome, text: outcome.text + warning };
    },
  };
}

const joinGaps = (a: Gaps | undefined, b: Gaps): Gaps => ({
  off: a?.off ?? b.off,
  skipped: [...(a?.skipped ?? []), ...b.skipped],
  skippedCount: (a?.skippedCount ?? 0) + b.skippedCount,
  waiting: (a?.waiting ?? 0) + b.waiting,
});

/** Only a guess, for what to copy first. */
function pathsNamedBy(effect: Effect, workspace: string): string[] {
  if (effect.kind !== "command") return [];
  const words = effect.line.match(/[^\s"'`;&|<>()=]+/g) ?? [];
  return words
    .slice(0, MOST_NAMED)
    .map((word) => resolve(effect.folder ?? workspace, word.replace(/[^/]*[*?[].*/, "")));
}
