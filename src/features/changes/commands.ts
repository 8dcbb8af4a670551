import type { Session } from "../../session/commands/session.ts";
import { type Language, UserError } from "../../util/phrase.ts";
import type { Review } from "../../views/review.ts";
import { common } from "../../views/texts/common.ts";
import { listChanges } from "./actions.ts";
import { runReview } from "./code-review.ts";
import { texts } from "./texts.ts";

export async function showDiff({ conversation, prompter, screen, language }: Session, argument: string): Promise<void> {
  const scope = argument.toLowerCase() || "all";
  if (scope !== "turn" && scope !== "all") throw new UserError(texts.badScope, 2);
  const review = await listChanges(conversation, scope);
  if (review.files.length + review.notes.length === 0)
    return prompter.flash(scope === "turn" ? texts.noChangesInTurn : texts.noChanges);
  if (screen) return screen.review(review, scope);
  prompter.say(formatReview(review, language));
}

function formatReview({ files, notes }: Review, language: Language): string {
  const parts = files.flatMap(({ path, compare }) => {
    const comparison = compare();
    const hunks = comparison.hunks.map(({ diff }) => diff.replace(/\n$/, "")).filter(Boolean);
    return [`--- ${path}\n+++ ${path}`, ...comparison.notes.map((note) => note[language]), ...hunks];
  });
  return [...parts, ...notes.map((note) => note[language])].join("\n");
}

export async function reviewChanges(session: Session, branch: string): Promise<void> {
  const { conversation, prompter, language } = session;
  if (/\s/.test(branch)) throw new UserError(texts.badBranch, 2);
  session.report(await prompter.during(common.working, () => runReview(conversation, branch, language)));
}
