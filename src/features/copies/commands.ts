import type { Choice, Tone } from "../../session/commands/prompter.ts";
import { keyedChoice, MAX_NAMED } from "../../session/commands/prompter.ts";
import type { Session } from "../../session/commands/session.ts";
import { settingsInCopy, settingsOfSource } from "../../session/copies.ts";
import type { Workspace } from "../../session/workspace.ts";
import { Copies } from "../../snapshots/copies/copies.ts";
import type { Copy } from "../../snapshots/copies/copy.ts";
import type { MergePlan } from "../../snapshots/copies/merge.ts";
import { texts as copyTexts } from "../../snapshots/copies/texts.ts";
import { changedFiles } from "../../snapshots/describe.ts";
import { UserError } from "../../util/phrase.ts";
import { applyAsTurn, describeNoWork, describePlan, diffOfPlan, hasWork, planOrRefuse } from "./apply.ts";
import { inspectCopy } from "./listing.ts";
import { showProgress } from "./progress.ts";
import { texts } from "./texts.ts";

export async function worktree(session: Session, typed: string): Promise<void> {
  const name = typed.trim();
  return name ? workIn(session, name) : manageCopies(session);
}

/** Opens the workspace in the named copy, and creates the copy if it does not exist. */
async function openWorktree({ workspace, prompter }: Session, name: string): Promise<Workspace> {
  const { first } = workspace;
  const onProgress = showProgress(copyTexts.copying(name), (phrase) => prompter.flash(phrase));
  await first.checkout.copy?.fill();
  const settings = await settingsInCopy(name, { ...first.settings, warnings: [] }, { onProgress });
  for (const warning of settings.warnings) prompter.say(warning, "warning");
  return first.openAt(settings);
}

async function workIn(session: Session, name: string): Promise<void> {
  const { terminal } = session;
  if (!terminal) throw new UserError(texts.needsTerminal, 2);
  const workspace = await openWorktree(session, name);
  const next = terminal.switchTo({}, workspace);
  next.prompter.say(texts.workingIn(name, workspace.settings.workspace, "/apply"));
}

async function manageCopies(session: Session): Promise<void> {
  const { prompter, language, workspace, terminal } = session;
  const choices: Choice<Copy | "original">[] = await listAsChoices(session);
  if (!prompter.canAsk) return prompter.say(choices.map(({ label, note }) => `${label}  ${note}`).join("\n"), "plain");
  const canGoBack = terminal && workspace !== workspace.first;
  if (canGoBack) choices.unshift({ label: texts.original[language], value: "original" });
  const copy = await prompter.pick({ title: texts.copies[language], choices });
  if (copy === "original") return terminal?.switchTo({}, workspace.first).prompter.say(texts.backInOriginal);
  if (!copy) return;
  const action = await prompter.pick({
    title: copy.name,
    text: copy.top,
    choices: [
      ...(terminal ? [keyedChoice(language, texts.open, "open", "w")] : []),
      keyedChoice(language, texts.apply, "apply", "a"),
      keyedChoice(language, texts.remove, "remove", "r"),
    ],
  });
  if (action === "open") await workIn(session, copy.name);
  if (action === "apply") await applyNamed(session, copy.name);
  if (action === "remove") await removeCopy(session, copy);
}

async function removeCopy(session: Session, copy: Copy): Promise<void> {
  const { prompter, language, workspace } = session;
  const { holdsWork, summary } = await inspectCopy(copy, workspace.settings.reinsHome);
  const choices = [keyedChoice(language, texts.keep, false, "k"), keyedChoice(language, texts.remove, true, "y")];
  const question = { title: texts.removeQuestion(copy.name)[language], text: summary[language], choices };
  if (holdsWork && !(await prompter.pick(question))) return;
  await workspace.closeIdleCopies();
  await copy.remove();
  prompter.say(texts.removed(copy.name), "ok");
}

/** Runs `/apply`. Inside a copy it merges that copy, using a new conversation in the original workspace. */
export async function applyNamed(session: Session, typed: string): Promise<void> {
  const { workspace, prompter, language, terminal } = session;
  const name = typed.trim() || workspace.settings.copy?.name;
  const copy = name
    ? new Copies(workspace.settings).get(name)
    : await prompter.pick({ title: texts.applyWhich[language], choices: await listAsChoices(session) });
  if (!copy) return;
  const isOwn = copy.top === workspace.settings.copy?.top;
  const target = isOwn && terminal ? await workspace.openAt(settingsOfSource(copy, workspace.settings)) : workspace;
  const plan = await prompter.during(texts.applying, () => planOrRefuse(copy, target.checkout));
  if (!hasWork(copy, plan)) return prompter.say(describeNoWork(copy, plan, language));
  // Only the terminal UI asks for confirmation. Elsewhere, the next line of a script could be mistaken for the answer.
  if (session.screen && !(await confirmApply(session, copy, plan))) return;
  await carryOut(target === workspace ? session : (terminal?.switchTo({}, target) ?? session), copy, plan);
}

export async function carryOut(
  session: Session,
  copy: Copy,
  plan: MergePlan,
  { text = `/apply ${copy.name}`, more = "", tone = "ok" }: { text?: string; more?: string; tone?: Tone } = {},
): Promise<void> {
  const { conversation, prompter, language, frontEnd } = session;
  await session.workspace.project.secrets.search();
  const files = await conversation.exclusively(async () => applyAsTurn(copy, plan, conversation, text, more));
  const headline = texts.applied(copy.name, files.length, frontEnd === "print" ? '"reins undo"' : "/undo");
  const details = describePlan(copy, plan, language, session.screen ? MAX_NAMED.onScreen : MAX_NAMED.printed);
  prompter.say([headline[language], ...details].join("\n"), tone);
}

async function confirmApply(session: Session, copy: Copy, plan: MergePlan): Promise<boolean> {
  const { prompter, language, workspace } = session;
  for (;;) {
    const answer = await prompter.pick({
      title: texts.applyQuestion(copy.name, changedFiles(plan.changes).length)[language],
      text: describePlan(copy, plan, language, MAX_NAMED.preview).join("\n"),
      choices: [keyedChoice(language, texts.apply, "apply", "a"), keyedChoice(language, texts.seeDiff, "diff", "d")],
    });
    if (answer !== "diff") return answer === "apply";
    await prompter.page(copy.name, [{ title: "", text: await diffOfPlan(plan, workspace.checkout), isDiff: true }]);
  }
}

async function listAsChoices({ workspace, language }: Session): Promise<Choice<Copy>[]> {
  const choices: Choice<Copy>[] = [];
  for (const copy of new Copies(workspace.settings).list()) {
    const { summary } = await inspectCopy(copy, workspace.settings.reinsHome);
    choices.push({ label: copy.name, note: summary[language], value: copy });
  }
  if (choices.length === 0) throw new UserError(texts.noCopies);
  return choices;
}
