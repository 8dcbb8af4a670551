import type { ChangedFile } from "../../core/events/changes.ts";
import { applyCopy, planApply } from "../../session/apply-copy.ts";
import type { Checkout } from "../../session/checkout.ts";
import type { Conversation } from "../../session/conversation.ts";
import type { Copy } from "../../snapshots/copies/copy.ts";
import { readApplications } from "../../snapshots/copies/journal.ts";
import { changesPackageList, type MergePlan } from "../../snapshots/copies/merge.ts";
import { changedFiles, diffOf } from "../../snapshots/describe.ts";
import type { LineRange } from "../../system/diff/transplant.ts";
import { compose, type Language, UserError } from "../../util/phrase.ts";
import { CHANGES } from "../../views/texts/trace.ts";
import { texts } from "./texts.ts";

const MAX_DIFF_LENGTH = 2_000_000;
const MAX_NAMED = { conflicts: 50, toModel: 50, output: 20 };

/** Plans the merge of a copy. Throws an error that lists the conflicts, if there are any. */
export async function planOrRefuse(copy: Copy, checkout: Checkout, signal?: AbortSignal): Promise<MergePlan> {
  if (checkout.settings.copy?.top === copy.top) throw new UserError(texts.notIntoItself(copy.name), 2);
  const plan = await planApply(copy, checkout, signal);
  const { conflicts } = plan;
  if (conflicts.length === 0) return plan;
  const explain = (language: Language): string[] => [
    texts.conflicts(copy.name, conflicts.length)[language],
    ...indent(
      conflicts.map(
        ({ path, kind, lines }) => `${path}: ${texts.conflictKinds[kind][language]}${describeLines(lines, language)}`,
      ),
      MAX_NAMED.conflicts,
      language,
    ),
    texts.howToResolve(copy.top)[language],
  ];
  throw new UserError(compose((language) => explain(language).join("\n")));
}

function describeLines(lines: LineRange[], language: Language): string {
  if (lines.length === 0) return "";
  const ranges = lines.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`));
  return texts.atLines(nameSome(ranges, MAX_NAMED.conflicts, language))[language];
}

/**
 * Whether the merge has anything to do. A merge that was interrupted must still be completed, even if no file is left
 * to change.
 */
export const hasWork = (copy: Copy, plan: MergePlan): boolean =>
  plan.changes.length > 0 || readApplications(copy).some(({ done }) => !done);

/** Merges a copy in a turn of its own, so that one undo reverts it. `text` is shown as that turn's message. */
export function applyAsTurn(
  copy: Copy,
  plan: MergePlan,
  { agent }: Conversation,
  text: string,
  more = "",
): ChangedFile[] {
  const { conversationLog, checkout } = agent;
  const paths = changedFiles(plan.changes).map(({ path }) => path);
  const named = indent(paths, MAX_NAMED.toModel, "en").join("\n");
  const brief = `Reins has already carried out the user's command below. It merged work from a copy of the workspace into these files:\n${named}${more}`;
  conversationLog.begin(checkout.settings.workspace, text);
  const { seq } = conversationLog.addMessage({ text, brief });
  try {
    applyCopy(copy, plan, agent, seq);
    conversationLog.log.append({ type: "ended", reason: "done" });
    return changedFiles(plan.changes);
  } catch (error) {
    conversationLog.log.append({ type: "ended", reason: "interrupted" });
    conversationLog.log.append({
      type: "note",
      text: "That merge failed, and those files are as they were before it.",
    });
    throw error;
  }
}

/** Lists the files that a merge would change, one per line, and then what the merge leaves out. */
export function describePlan(copy: Copy, plan: MergePlan, language: Language, maxNamed: number): string[] {
  const files = changedFiles(plan.changes);
  const lines = files.map(({ path, change }) => {
    const note = plan.merged.has(path) ? ` (${texts.merged[language]})` : "";
    return `${CHANGES[change]} ${path}${note}`;
  });
  const { output, packages } = plan.theirs.left;
  const notes = [
    plan.leftOut.length > 0 && texts.leftOut(nameSome(plan.leftOut, maxNamed, language)),
    output.length > 0 && texts.outputStays(nameSome(output, Math.min(maxNamed, MAX_NAMED.output), language)),
    packages.length > 0 && texts.packagesChanged(nameSome(packages, maxNamed, language)),
    changesPackageList(plan) && texts.packagesStay,
    copy.hasOwnCommits && texts.commitsStay,
  ];
  return [...indent(lines, maxNamed, language), ...notes.flatMap((note) => (note ? note[language] : []))];
}

/**
 * Returns the diff of a planned merge, with paths relative to `from`. Secrets are masked, and files that need approval
 * to read are left out.
 */
export async function diffOfPlan(
  plan: Pick<MergePlan, "changes" | "read">,
  checkout: Checkout,
  from = checkout.settings.workspace,
): Promise<string> {
  const { secrets } = checkout.project;
  await secrets.search();
  return secrets.mask(diffOf(plan.changes, { ...checkout.folders.at(), workspace: from }, MAX_DIFF_LENGTH, plan.read));
}

/** Says that a merge has nothing to do, and names what it leaves in the copy. */
export const describeNoWork = (copy: Copy, plan: MergePlan, language: Language): string =>
  [texts.nothingToApply(copy.name)[language], ...describePlan(copy, plan, language, MAX_NAMED.output)].join("\n");

export const nameSome = (paths: string[], most: number, language: Language): string =>
  shorten(paths, most, language).join(", ");

const indent = (lines: string[], most: number, language: Language): string[] =>
  shorten(lines, most, language).map((line) => `  ${line}`);

function shorten(lines: string[], most: number, language: Language): string[] {
  const more = lines.length > most ? [texts.more(lines.length - most)[language]] : [];
  return [...lines.slice(0, most), ...more];
}
