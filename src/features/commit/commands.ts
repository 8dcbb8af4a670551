import { ModelError } from "../../core/model.ts";
import { listChoices } from "../../session/commands/prompter.ts";
import type { Session } from "../../session/commands/session.ts";
import { runStoppable } from "../../session/commands/stoppable.ts";
import { oneLine } from "../../util/format.ts";
import { compose, UserError } from "../../util/phrase.ts";
import { withoutQuotes } from "../../util/shell-words.ts";
import { common } from "../../views/texts/common.ts";
import { summarizeFailure } from "../../views/texts/failures.ts";
import { draftMessage } from "./draft.ts";
import { commitAsTurn } from "./make-commit.ts";
import { type CommitPlan, planCommit } from "./plan.ts";
import { CommitTarget } from "./repository.ts";
import { texts } from "./texts.ts";

const listNames = (paths: Iterable<string>): string => oneLine([...new Set(paths)].sort().join(", "), 500);

export async function commitChanges(session: Session, typed: string): Promise<void> {
  const { conversation, prompter } = session;
  const { agent } = conversation;
  const plan = await runStoppable(session, common.working, (signal) =>
    planCommit(agent, new CommitTarget(agent.checkout, signal)),
  );
  if (!plan) return;
  reportLeftOut(session, plan);
  if (plan.entangled.size > 0 && !(await settleEntangled(session, plan, typed))) return;
  if (plan.unclear.length > 0 && !(await settleUnclear(session, plan, typed))) return;
  if (plan.versions.size === 0)
    throw new UserError(plan.unclear.length > 0 ? texts.notCommitted : texts.nothingToCommit);
  const message = readTypedMessage(typed) || (await askForMessage(session, plan));
  if (!message) return prompter.flash(texts.notCommitted);

  const result = await runStoppable(session, texts.committing, (signal) => commitAsTurn(agent, plan, message, signal));
  if (!result) return;
  if (!result.isMade) {
    const hint = agent.permissions.commandsAreSandboxed ? texts.failedInSandbox : texts.failed;
    throw new UserError(compose((language) => `${result.output}\n${hint[language]}`));
  }
  prompter.say(result.output, "plain");
  prompter.say(texts.committed, "ok", true);
  if (result.stagedConflicts.length > 0) prompter.say(texts.stagedStays(listNames(result.stagedConflicts)), "warning");
}

/** Removes `-m` and the quotes around a commit message. People type them out of habit from `git commit`. */
const readTypedMessage = (typed: string): string => withoutQuotes(typed.trim().replace(/^-m\s+/, ""));

function reportLeftOut({ prompter }: Session, { leftOut, uncovered }: CommitPlan): void {
  for (const why of new Set(leftOut.map((each) => each.why))) {
    const paths = leftOut.filter((each) => each.why === why).map(({ path }) => path);
    prompter.say(texts.leftOut[why](listNames(paths)), why === "ignored" ? "info" : "warning");
  }
  if (uncovered) prompter.say(texts.uncovered, "warning");
}

/**
 * Asks what to do with files that mix the conversation's changes with the user's uncommitted lines. Returns false if
 * the user cancels.
 */
async function settleEntangled({ prompter, language }: Session, plan: CommitPlan, typed: string): Promise<boolean> {
  const problem = texts.entangled(listNames(plan.entangled.keys()));
  if (typed || !prompter.canAsk) throw new UserError(compose((each) => `${problem[each]}\n${texts.howToChoose[each]}`));
  const choices = listChoices(["leaveOutFiles", "commitWhole"], texts, language);
  const answer = await prompter.pick({ title: texts.entangledQuestion[language], text: problem[language], choices });
  if (answer === "commitWhole")
    for (const versions of plan.entangled.values())
      for (const [path, version] of versions) plan.versions.set(path, version);
  return answer !== undefined;
}

/** Leaves out the changes that may be someone else's, unless the user chooses them. Returns false if the user cancels. */
async function settleUnclear({ prompter, language }: Session, plan: CommitPlan, typed: string): Promise<boolean> {
  const reasons = [...new Set(plan.unclear.map(({ why }) => why))].map((why) =>
    texts.unclear[why](listNames(plan.unclear.flatMap((file) => (file.why === why ? file.path : [])))),
  );
  if (typed || !prompter.canAsk) {
    for (const reason of reasons) prompter.say(texts.notIncluded(reason), "warning");
    prompter.say(texts.howToInclude, "info");
    return true;
  }
  const text = reasons.map((reason) => reason[language]).join("\n");
  const choices = listChoices(["leaveOutChanges", "commitWhole"], texts, language);
  const answer = await prompter.pick({ title: texts.entangledQuestion[language], text, choices });
  if (answer === "commitWhole") for (const { path, current } of plan.unclear) plan.versions.set(path, current);
  return answer !== undefined;
}

async function askForMessage(session: Session, plan: CommitPlan): Promise<string | undefined> {
  const { conversation, prompter, language } = session;
  const title = texts.messageFor(plan.versions.size, listNames(plan.versions.keys()))[language];
  if (!prompter.canAsk) throw new UserError(texts.needsMessage, 2);
  const draft = await runStoppable(session, texts.drafting, (signal) =>
    draftMessage(conversation, plan, new CommitTarget(conversation.agent.checkout, signal), signal),
  ).catch((error) => {
    if (!(error instanceof ModelError)) throw error;
    prompter.say(texts.noDraft(summarizeFailure(error.failure)), "warning");
    return "";
  });
  if (draft === undefined) return undefined;
  // In `--plain` a draft cannot be edited in place, so offer a separate choice to accept it.
  if (draft && session.frontEnd === "plain") {
    const choices = listChoices(["accept", "edit"], texts, language);
    const answer = await prompter.pick({ title, text: draft, choices });
    if (answer !== "edit") return answer && draft;
  }
  return prompter.ask({ title, initial: draft, multiline: true });
}
