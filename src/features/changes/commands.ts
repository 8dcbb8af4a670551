import type { Session } from "../../session/commands/session.ts";
import { type Language, type Phrase, UserError } from "../../util/phrase.ts";
import type { Review } from "../../views/review.ts";
import { common } from "../../views/texts/common.ts";
import { listChanges } from "./actions.ts";
import { runReview } from "./code-review.ts";
import { texts } from "./texts.ts";

export async function showDiff({ conversation, prompter, screen, language }: Session, argument: string): Promise<void> {
  if (/\s/.test(argument)) throw new UserError(texts.badScope, 2);
  const word = argument.toLowerCase() || "all";
  const scope = word === "turn" || word === "all" ? word : { branch: word === "uncommitted" ? "" : argument };
  const review = await listChanges(conversation, scope);
  if (review.files.length + review.notes.length === 0) return prompter.flash(explainEmpty(review, word));
  if (screen) return screen.review(review, word === "turn" ? word : "all");
  prompter.say(formatReview(review, language));
}

function explainEmpty({ branch }: Review, word: string): Phrase {
  if (branch !== undefined) return branch ? texts.sameAs(branch) : texts.nothingUncommitted;
  return word === "turn" ? texts.noChangesInTurn : texts.noChanges;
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
