import { type Phrase, t } from "../../util/phrase.ts";

const RUN_NAMES = {
  now: t("As things are", "当前状态"),
  newTestsOnOldCode: t("New tests on the old code (should fail)", "新测试，旧代码（应当失败）"),
  oldTestsOnNewCode: t("Old tests on the new code (should pass)", "旧测试，新代码（应当通过）"),
  before: t("Before this conversation", "本会话开始之前"),
};

export const texts = {
  noSteps: t(
    "This conversation has changed no file, so there is no earlier state to run a command in.",
    "这个会话还没有改动文件，没有更早的状态可供运行命令。",
  ),
  noCommand: t(
    'This conversation has run no check that can be repeated. Name the command, such as "npm test".',
    '这个会话没有运行过可重复的检查。请给出命令，例如 "npm test"。',
  ),
  needsQuotes: (name: string, words: string) =>
    t(
      `Put the command in quotes: reins ${name} "${words}". If you meant a message: reins "${name} ${words}"`,
      `请用引号括起命令：reins ${name} "${words}"。如果这是消息：reins "${name} ${words}"`,
    ),
  notInReceipt: t(
    "The conversation is open in another Reins, so this result is not added to its receipt. To add it, run /prove there.",
    "该会话正被另一个 Reins 使用，因此这次结果不会写入回执。在那里运行 /prove 则会写入。",
  ),
  denied: (command: string) => t(`Your permission settings forbid ${command}.`, `你的权限设置禁止运行 ${command}。`),
  snapshotsGone: t(
    "Some snapshots of this conversation have expired, so its earlier states cannot be rebuilt.",
    "这个会话的部分快照已过期，无法重建更早的状态。",
  ),
  uncovered: t(
    "A step ran without a snapshot, so its changes cannot be removed, and are present in every test run.",
    "有一个步骤运行时没有快照，因此它的改动存在于每个被尝试的状态中。",
  ),
  addedFolders: t(
    "Changes in added folders stay as they are in every run.",
    "附加目录中的改动在每次运行中都保持现状。",
  ),
  noSandbox: t(
    "There is no sandbox here, so the command runs in the temporary copy without a sandbox.",
    "这里没有沙箱，命令将直接在副本中运行。",
  ),
  blocked: t(
    "The sandbox blocked something that the command tried, which may be why it did not pass.",
    "沙箱拦截了命令的某些操作，这可能是它没有通过的原因。",
  ),
  notRestored: (names: string) =>
    t(
      `These files could not be reverted in the temporary copy, so a result may be wrong: ${names}`,
      `以下文件无法在临时副本中还原，结果可能不准确：${names}`,
    ),
  namesOriginal: t(
    "The command names the workspace by its full path. Without bubblewrap it would run the current files, not the earlier ones. Use a relative path.",
    "命令使用了工作区的完整路径。没有 bubblewrap 时，它运行的会是当前文件而不是更早的文件。请改用相对路径。",
  ),
  tryingWithoutCode: t("Checking that the command uses the temporary copy", "正在确认命令使用的是临时副本"),
  ignoresCopy: t(
    "The command gives the same result with the changed code made unusable. Either it does not run that code, or it runs the original's, as an editable install does without bubblewrap. So its results say nothing about earlier states.",
    "把改动过的代码破坏之后，命令的结果仍然相同。它要么没有运行这些代码，要么运行的是原目录中的代码（没有 bubblewrap 时，可编辑安装就会如此）。因此结果无法说明更早的状态。",
  ),
  copying: t("Copying the workspace", "正在复制工作区"),
  runNames: RUN_NAMES,
  running: (name: keyof typeof RUN_NAMES) => t(`Running: ${RUN_NAMES[name].en}`, `正在运行：${RUN_NAMES[name].zh}`),
  proving: (command: string) => t(`Proof with ${command}`, `用 ${command} 验证`),
  labelled: (name: Phrase, result: string) => t(`${name.en}: ${result}`, `${name.zh}：${result}`),
  stateName(state: number, count: number): Phrase {
    if (state === count) return RUN_NAMES.now;
    return state === 0 ? RUN_NAMES.before : t(`After step ${state} of ${count}`, `第 ${state}/${count} 步之后`);
  },
  bisecting: (run: number, state: Phrase) => t(`Run ${run}: ${state.en}`, `第 ${run} 次运行：${state.zh}`),
  notFailing: (command: string, result: string) =>
    t(
      `${command} does not fail now (${result}), so there is no step to find.`,
      `${command} 现在没有失败（${result}），没有需要查找的步骤。`,
    ),
  neverPassed: (command: string) =>
    t(
      `${command} also fails without this conversation's changes, and passed in none of the states that were tried.`,
      `去掉本会话的改动后 ${command} 同样失败，且在尝试过的状态中都没有通过。`,
    ),
  noResultBefore: (result: string) =>
    t(
      `Just before the step that failed, the command gave no result (${result}).`,
      `在出错的步骤之前，命令没有给出结果（${result}）。`,
    ),
  found: (command: string, step: number, count: number) =>
    t(
      `${command} began to fail after step ${step} of the ${count} that changed files:`,
      `在改动文件的 ${count} 个步骤中，${command} 从第 ${step} 步之后开始失败：`,
    ),
  offerRewind: t("Enter previews a rewind to just before the failing step", "按 Enter 预览回退到出错的步骤之前"),
  rewindQuestion: t(
    'Rewind the files and the conversation to just before that step? "reins redo" puts them back.',
    '要把文件和对话回退到该步骤之前吗？"reins redo" 可以恢复。',
  ),
};
