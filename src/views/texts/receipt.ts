import type { FlagDetail, FlagKind, Proof, ReceiptVerdict, UnknownBecause } from "../../core/events/receipt.ts";
import { type Phrase, plural, t } from "../../util/phrase.ts";

export const VERDICTS: Record<ReceiptVerdict, Phrase> = {
  passed: t("passed", "已通过"),
  failed: t("failed", "未通过"),
  stale: t("stale", "已过期"),
  unchecked: t("unchecked", "未检查"),
};

export const FLAGS: Record<FlagKind, Phrase> = {
  testDeleted: t("test deleted", "删除了测试"),
  testSkipped: t("test skipped", "跳过了测试"),
  assertionChanged: t("assertion changed", "修改了断言"),
  checkChanged: t("check changed", "修改了检查配置"),
  suppressionAdded: t("suppression added", "屏蔽了检查提示"),
  dependencyAdded: t("dependency added", "新增了依赖"),
};

export const FLAG_DETAILS: Record<FlagDetail, Phrase> = {
  caught: t("assertion's failure is now caught", "断言失败现在会被捕获"),
  conditional: t("assertion put under a condition", "断言被加上了条件"),
  mocked: t("mock added to an existing test", "给已有测试添加了 mock"),
};

export const UNKNOWN_RESULTS: Record<UnknownBecause, Phrase> = {
  noTests: t("ran no tests", "没有运行任何测试"),
  noSummary: t("did not show that any test ran", "输出未表明运行过测试"),
  statusHidden: t("would succeed even if it found a problem", "即使发现问题也会返回成功"),
  notRun: t("could not start, or checks nothing", "无法启动，或没有检查任何内容"),
  partlyRun: t("ran tests, but another of its programs could not start", "运行了测试，但其中另一个程序无法启动"),
  elsewhere: t("ran outside the workspace", "在工作区之外运行"),
  fewerTests: t("ran fewer tests than before", "运行的测试比之前少"),
  testsNotReached: t("ended a test file before its tests ran", "有测试文件在其测试运行之前就结束了"),
  unfinished: t("was not seen to finish", "未观察到它结束"),
};

export const PROOF_VERDICTS: Record<Proof["verdict"], Phrase> = {
  proven: t(
    "The tests fail without the change and pass with it, and no old test breaks.",
    "没有这项改动时测试失败，有了它则通过，且没有旧测试被破坏。",
  ),
  provenWithoutOldTests: t(
    "The tests fail without the change and pass with it. This command runs no old test.",
    "没有这项改动时测试失败，有了它则通过。这条命令没有运行任何旧测试。",
  ),
  passesOnOldCode: t(
    "The tests also pass on the old code, so they do not prove the change.",
    "测试在旧代码上同样通过，因此不能证明这项改动。",
  ),
  breaksOldTests: t(
    "The old tests fail on the new code. Check whether changing them was right.",
    "旧测试在新代码上失败。请确认对测试的修改是否合理。",
  ),
  oldTestsFailedBefore: t(
    "The old tests fail on the old and on the new code. The check passes only because the tests changed.",
    "旧测试在新旧代码上都失败。检查之所以通过，是因为测试被修改了。",
  ),
  failsNow: t(
    "The check fails now, and did not fail before this conversation.",
    "检查现在失败，而在本会话之前没有失败。",
  ),
  failedBefore: t(
    "The check fails now, and failed before this conversation too.",
    "检查现在失败，在本会话之前也是失败的。",
  ),
  unknown: t("A run gave no result, so nothing is proven.", "有一次运行没有给出结果，因此无法证明。"),
};

export const receiptTexts = {
  proof: (command: string, isStale: boolean, verdict: Phrase) =>
    t(
      `Proof with ${command}${isStale ? " (out of date)" : ""}: ${verdict.en}`,
      `用 ${command} 验证${isStale ? "（已过期）" : ""}：${verdict.zh}`,
    ),
  title: t("Receipt", "回执"),
  files: (n: number) => t(plural(n, "file"), `${n} 个文件`),
  colon: t(": ", "："),
  comma: t(", ", "，"),
  noFiles: t("no file changed", "没有文件被改动"),
  nothingChanged: t("no file changed: every edit failed or was denied", "没有文件被改动：所有修改都失败或被拒绝了"),
  noCheck: t("no check ran", "没有运行检查"),
  partlyRun: t("a check ran only in part", "有检查只运行了一部分"),
  noResult: t("no check has a known result", "没有任何检查得出结果"),
  changedAfter: (n: number) => t(`${plural(n, "file")} changed after a check`, `检查之后又有 ${n} 个文件被改动`),
  failedEarlier: t("a check failed, and has not passed since", "有检查失败过，此后未再通过"),
  testsMissing: t("some tests did not run", "有测试没有运行"),
  fewerTests: (ran: number, before: number) =>
    t(
      `ran only ${plural(ran, "test")}, where an earlier run had ${before}`,
      `只运行了 ${ran} 个测试，之前是 ${before} 个`,
    ),
  notCompared: t("the files could not be compared with those that were checked", "无法确认文件在检查之后是否有改动"),
  passed: (n: number) => t(`passed ${n}`, `通过 ${n}`),
  failed: (n: number) => t(`failed ${n}`, `失败 ${n}`),
  skipped: (n: number) => t(`skipped ${n}`, `跳过 ${n}`),
  before: (names: string) => t(`before the change to ${names}`, `运行于 ${names} 改动之前`),
  maybeBefore: t("the files may have changed since", "当时的文件可能不同"),
  inFolder: (command: string, folder: string) => t(`${command} (in ${folder})`, `${command}（位于 ${folder}）`),
  flags: (n: number) => t(plural(n, "flag"), `${n} 项提示`),
  more: (n: number) => t(`and ${n} more: see /receipt`, `另有 ${n} 项，见 /receipt`),
  ignored: (names: string) => t(`also changed, but ignored by git: ${names}`, `另有被 git 忽略的改动：${names}`),
  incomplete: t(
    "a step ran without a snapshot, so some changes may be missing here",
    "有步骤在没有快照时运行，这里可能缺少部分改动",
  ),
  checkColumns: t("| Check | Result |", "| 检查 | 结果 |"),
  fileColumns: t("| File | Change | Lines |", "| 文件 | 改动 | 行数 |"),
  worthALook: t("Worth a look", "值得留意"),
  changes: {
    added: t("added", "新增"),
    changed: t("changed", "修改"),
    removed: t("removed", "删除"),
    renamed: t("renamed", "重命名"),
  },
};
