import { type Language, UserError } from "../../i18n/phrase.ts";
import { screen as screenTexts } from "../../i18n/screen.ts";
import type { Session } from "../../session/session.ts";
import type { Review } from "../../views/review.ts";
import { texts } from "./texts.ts";

export async function showDiff({ conversation, prompter, screen, language }: Session, argument: string): Promise<void> {
  const scope = argument.toLowerCase() || "all";
  if (scope !== "turn" && scope !== "all") throw new UserError(texts.badScope, 2);
  const review = await conversation.changes(scope);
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
  session.report(await prompter.during(screenTexts.working, () => conversation.reviewChanges(branch, language)));
}
