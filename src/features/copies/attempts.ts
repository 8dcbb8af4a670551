import type { UserMessage } from "../../core/events.ts";
import { failed } from "../../core/loop.ts";
import type { Choice } from "../../session/commands/prompter.ts";
import { keyedChoice } from "../../session/commands/prompter.ts";
import type { Session } from "../../session/commands/session.ts";
import { type NewCopy, openNewCopy } from "../../session/copies.ts";
import { connectionFor } from "../../session/models.ts";
import { joined, oneLine } from "../../util/format.ts";
import { phraseOf, UserError } from "../../util/phrase.ts";
import { cutMiddle } from "../../util/text.ts";
import { textSection } from "../../views/section.ts";
import { limitsOf } from "../limits/limits.ts";
import { describeNoWork, diffOfPlan, planOrRefuse } from "./apply.ts";
import { Attempt } from "./attempt.ts";
import { AttemptBoard } from "./attempt-board.ts";
import { parseAttempts, splitTry } from "./attempt-plan.ts";
import { attemptTexts as texts } from "./attempt-texts.ts";
import { carryOut } from "./commands.ts";
import { compareAttempts, countFiles, describeVerdict, findBest } from "./comparison.ts";
import { inspectCopy } from "./listing.ts";
import { showProgress } from "./progress.ts";
import { texts as copyTexts } from "./texts.ts";

const MAX_ANSWER_LENGTH = 4000;
const APPLY_KEYS = "abcde";

export function tryTask(session: Session, argument: string): Promise<void> {
  const { attempts, task } = splitTry(argument.trim());
  return runAttempts(session, attempts, task);
}

/** Runs one task several times at once, each in a copy, and applies the one that the user or the rule chooses. */
export async function runAttempts(session: Session, count: string, typed: string, piped = ""): Promise<void> {
  const { workspace, conversation, prompter, language } = session;
  const models = parseAttempts(count);
  conversation.requireModel();
  if (conversation.mode === "plan") throw new UserError(texts.notInPlanMode, 2);
  if (!typed && !piped && !prompter.canAsk) throw new UserError(texts.noTask, 2);
  const task =
    [typed, piped].filter(Boolean).join("\n\n") || (await prompter.ask({ title: texts.whichTask[language] }));
  if (!task) return;
  const message = { text: task, attachments: await workspace.attach(typed) };
  const attempts = await prompter.during(texts.running(models.length), () =>
    conversation.exclusively((signal) => runAll(session, models, message, signal)),
  );
  if (attempts.length === 0) return session.report({ reason: "interrupted" });
  let applied: Attempt | undefined;
  try {
    applied = await (prompter.canAsk ? letUserChoose : chooseByRule)(session, attempts, task);
  } finally {
    await clearUp(session, attempts, applied);
  }
}

async function runAll(
  session: Session,
  models: (string | undefined)[],
  message: UserMessage,
  signal: AbortSignal,
): Promise<Attempt[]> {
  const { workspace, conversation, language } = session;
  const own = conversation.requireModel().connection;
  const connections = models.map((name) => (name ? connectionFor(name, own, workspace.settings) : own));
  const board = new AttemptBoard(session, workspace.mask(message.text), models.length);
  const attempts: Attempt[] = [];
  const copies: NewCopy[] = [];
  try {
    for (const [i, connection] of connections.entries()) {
      const onProgress = showProgress(texts.copying, (phrase) => board.show(i + 1, phrase[language]));
      const made = await openNewCopy(workspace.checkout, "try", { signal, onProgress });
      copies.push(made);
      attempts.push(new Attempt(i + 1, connection, made, session, board.approverFor(i + 1, made.copy)));
    }
  } catch (error) {
    board.close();
    for (const { conversation: unused } of attempts) await unused.close();
    for (const { discard } of copies) await discard();
    if (signal.aborted) return [];
    throw error;
  }
  const run = async (attempt: Attempt): Promise<void> => {
    board.follow(attempt);
    await attempt.run({ ...message, brief: briefFor(attempt, attempts) }, signal);
    board.showEnd(attempt);
  };
  await Promise.all(attempts.map(run)).finally(() => board.close());
  return attempts;
}

/**
 * Returns extra instructions for an attempt. Without them, attempts that use the same model would tend to give the same
 * result.
 */
function briefFor(attempt: Attempt, all: Attempt[]): string | undefined {
  const alike = all.filter(({ model }) => model === attempt.model);
  if (alike.length === 1) return undefined;
  const place = alike.indexOf(attempt) + 1;
  return `This is attempt ${place} of ${alike.length} at the task below. The attempts run apart, and the user keeps one, so carry out exactly one approach. If there are several good ones, or the user lists some, take number ${place}.`;
}

async function chooseByRule(session: Session, attempts: Attempt[], task: string): Promise<Attempt | undefined> {
  const { conversation, prompter, language } = session;
  const { until } = limitsOf(conversation.agent);
  const endings = attempts.flatMap(({ finished }) => finished ?? []);
  prompter.say(compareAttempts(attempts, until !== undefined, language), until === undefined ? "plain" : "progress");
  const interrupted = endings.find(({ reason }) => reason === "interrupted");
  if (interrupted) return void session.report(interrupted);
  if (until === undefined) {
    prompter.say(texts.noRule, "progress");
    if (endings[0] && endings.every(({ reason }) => reason !== "done")) session.report(endings[0]);
    return undefined;
  }
  const best = findBest(attempts, true);
  prompter.say(best ? texts.chosen(best.number) : texts.nonePassed, "progress");
  if (best) await applyAttempt(session, best, task, "progress");
  session.report(best?.finished ?? endings.find(({ reason }) => reason === "limit") ?? failed("checkFailed", until));
  return best;
}

async function letUserChoose(session: Session, attempts: Attempt[], task: string): Promise<Attempt | undefined> {
  const { conversation, prompter, language } = session;
  const hasUntil = limitsOf(conversation.agent).until !== undefined;
  const table = compareAttempts(attempts, hasUntil, language);
  const best = findBest(attempts, hasUntil);
  const withChanges = attempts.filter((attempt) => countFiles(attempt) > 0);
  const choices: Choice<{ see?: Attempt; apply?: Attempt }>[] = [
    ...attempts.map((see) => {
      const choice = keyedChoice(language, texts.see(see.number), { see }, String(see.number));
      return { ...choice, note: joined([choice.note, oneLine(see.finished?.answer ?? "")]) };
    }),
    ...withChanges.map((apply) => {
      const choice = keyedChoice(
        language,
        texts.applyOne(apply.number),
        { apply },
        APPLY_KEYS.charAt(apply.number - 1),
      );
      return {
        ...choice,
        note: joined([choice.note, describeVerdict(apply, language), apply === best && texts.best[language]]),
      };
    }),
    keyedChoice(language, texts.applyNone, {}, "n"),
  ];
  let selected = attempts.indexOf(best ?? (attempts[0] as Attempt));
  for (;;) {
    const { see, apply } =
      (await prompter.pick({ title: texts.applyWhich[language], text: table, choices, selected })) ?? {};
    if (see) {
      await showAttempt(session, see);
      selected = choices.findIndex(({ value }) => value.apply === see);
      continue;
    }
    if (session.screen) prompter.say(table, "plain");
    if (!apply) return undefined;
    try {
      await applyAttempt(session, apply, task, "ok");
      return apply;
    } catch (error) {
      prompter.say(phraseOf(error), "failed");
    }
  }
}

async function showAttempt(
  { prompter, language }: Session,
  { number, model, finished, changes, made }: Attempt,
): Promise<void> {
  const diff = changes ? await diffOfPlan(changes, made.checkout, made.copy.top) : "";
  const sections = [
    textSection(texts.answer[language], finished?.answer ?? ""),
    { title: texts.diff[language], text: diff, isDiff: true },
  ];
  await prompter.page(
    `${texts.attempt(number)[language]} · ${model}`,
    sections.filter(({ text }) => text),
  );
}

async function applyAttempt(session: Session, attempt: Attempt, task: string, tone: "ok" | "progress"): Promise<void> {
  const { copy } = attempt.made;
  const plan = await planOrRefuse(copy, session.workspace.checkout);
  if (plan.changes.length === 0) return session.prompter.say(describeNoWork(copy, plan, session.language), tone);
  const answer = cutMiddle(attempt.finished?.answer ?? "", MAX_ANSWER_LENGTH);
  await carryOut(session, copy, plan, {
    text: `/try ${task}`,
    more: `\nThe attempt that was chosen reported:\n${answer}`,
    tone,
  });
}

/**
 * Cleans up after the attempts. Unapplied copies are removed only if the user agrees. Copies that stay lose the
 * installed packages that they did not change.
 */
async function clearUp(session: Session, attempts: Attempt[], applied: Attempt | undefined): Promise<void> {
  const { prompter, language, terminal } = session;
  const { reinsHome } = session.workspace.settings;
  let kept: Attempt[] = [];
  for (const attempt of attempts) {
    // Looking through a large copy is slow, and is needed only if the copy might be removed unasked.
    const isUnapplied = attempt !== applied && countFiles(attempt) > 0;
    if (isUnapplied || (await inspectCopy(attempt.made.copy, reinsHome)).holdsWork) kept.push(attempt);
  }
  const isPartlyApplied = applied !== undefined && kept.includes(applied);
  if (kept.length > 0 && prompter.canAsk) {
    const choices = [keyedChoice(language, copyTexts.remove, true, "y"), keyedChoice(language, texts.keep, false, "k")];
    if (
      await prompter.pick({
        title: texts.removeQuestion(kept.length)[language],
        choices,
        selected: applied && !isPartlyApplied ? 0 : 1,
      })
    )
      kept = [];
  }
  for (const attempt of attempts) await (kept.includes(attempt) ? attempt.made.copy.shrink() : attempt.made.discard());
  if (applied && kept.includes(applied))
    prompter.say(texts.keptRest(applied.made.copy.name, applied.made.copy.top), "progress");
  const names = kept.filter((attempt) => attempt !== applied).map(({ made }) => made.copy.name);
  if (names.length > 0) prompter.say(texts.kept(names, terminal ? "/apply" : "reins apply"), "progress");
}
