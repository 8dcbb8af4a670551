import type { Invocation } from "../../session/commands/cli-command.ts";
import { confirmAtTerminal, printError, printLine } from "../../session/commands/output.ts";
import { settingsInCopy, settingsOfSource } from "../../session/copies.ts";
import { settingsFor } from "../../session/storage/stored-conversations.ts";
import { Workspace } from "../../session/workspace.ts";
import { loadSettings, type Settings } from "../../settings/settings.ts";
import { Copies } from "../../snapshots/copies/copies.ts";
import { texts as copyTexts } from "../../snapshots/copies/texts.ts";
import { changedFiles } from "../../snapshots/describe.ts";
import { UserError } from "../../util/phrase.ts";
import { applyAsTurn, describePlan, diffOfPlan, hasWork, planOrRefuse } from "./apply.ts";
import { inspectCopy } from "./listing.ts";
import { showProgress } from "./progress.ts";
import { texts } from "./texts.ts";

const MAX_NAMED = 1000;

/** Returns the settings for `--worktree`, and creates the named copy if it does not exist. */
export async function settingsForWorktree({ options, language }: Invocation, name: string): Promise<Settings> {
  const settings = await loadSettings(options);
  const label = copyTexts.copying(name);
  const draw = (text: string): void => void (process.stderr.isTTY && process.stderr.write(`\r\x1b[K${text}`));
  const onProgress = showProgress(label, (phrase) => draw(phrase[language]));
  const moved = await settingsInCopy(name, settings, { onProgress }).finally(() => draw(""));
  const notice = texts.workingIn(name, moved.workspace, `"reins apply ${name}"`);
  return { ...moved, warnings: [...moved.warnings, notice] };
}

export async function apply({ options, text: name, flags, language }: Invocation): Promise<number> {
  let settings = await settingsFor(options);
  const copy = new Copies(settings).get(name);
  if (settings.copy?.top === copy.top) settings = settingsOfSource(copy, settings);
  const workspace = new Workspace(settings, (phrase) => printError(phrase[language]), []);
  const release = copy.hold();
  try {
    const plan = await planOrRefuse(copy, workspace.checkout);
    const count = changedFiles(plan.changes).length;
    const details = describePlan(copy, plan, language, MAX_NAMED);
    let headline = texts.nothingToApply(copy.name);
    if (hasWork(copy, plan) && flags.has("dry-run")) {
      headline = texts.wouldApply(copy.name, count);
      details.push("", await diffOfPlan(plan, workspace.checkout));
    } else if (hasWork(copy, plan)) {
      // Find the secrets first, because the merge's diff is logged. From here on, finishing is safer than stopping.
      await workspace.project.secrets.search();
      process.on("SIGINT", () => {});
      applyAsTurn(copy, plan, workspace.open(), `/apply ${copy.name}`);
      headline = texts.applied(copy.name, count, '"reins undo"');
    }
    printLine([headline[language], ...details].join("\n").trimEnd());
    return 0;
  } finally {
    release();
    await workspace.close();
  }
}

export async function listCopies({ options, language }: Invocation): Promise<number> {
  const settings = await loadSettings(options);
  const copies = new Copies(settings).list();
  if (copies.length === 0) printError(texts.noCopies[language]);
  for (const copy of copies) {
    const { summary } = await inspectCopy(copy, settings.reinsHome);
    printLine(`${copy.name}  ${summary[language]}\n  ${copy.top}`);
  }
  return 0;
}

export async function removeCopies({ options, operands, flags, language }: Invocation): Promise<number> {
  const settings = await loadSettings(options);
  const all = new Copies(settings);
  for (const copy of [...new Set(operands)].map((name) => all.get(name))) {
    const state = flags.has("force") ? undefined : await inspectCopy(copy, settings.reinsHome);
    if (state?.holdsWork && !(await confirmAtTerminal(texts.removeQuestion(copy.name)[language])))
      throw new UserError(texts.needsForce(copy.name, state.summary[language]));
    await copy.remove();
    printLine(texts.removed(copy.name)[language]);
  }
  return 0;
}
