import { plural, t } from "../../util/phrase.ts";

export const texts = {
  until: (command: string) => t(`until ${command}`, `直到通过 ${command}`),
  protect: (globs: string) => t(`protect ${globs}`, `保护 ${globs}`),
  only: (globs: string) => t(`only ${globs}`, `只改 ${globs}`),
  maxCost: (amount: number) => t(`max cost ${amount}`, `费用上限 ${amount}`),
  maxMinutes: (minutes: number) => t(`max ${minutes} min`, `最多 ${minutes} 分钟`),
  count: (n: number) => t(plural(n, "limit"), `${n} 项限制`),
  lifted: (name: string) =>
    t(`The /${name} limit of this conversation has been removed.`, `已取消本会话的 /${name} 限制。`),
  commitTakenBack: (names: string) =>
    t(
      `A commit held a forbidden change to ${names}, so Reins took the commit back. Its other changes are staged.`,
      `有提交含有对 ${names} 的被禁止的改动，Reins 已撤回该提交；其余改动仍在暂存区。`,
    ),
  commitStays: (names: string) =>
    t(
      `A commit holds a forbidden change to ${names}. Reins could not take it back: it may be pushed, or on another branch. Check git log.`,
      `有提交含有对 ${names} 的被禁止的改动。它可能已推送或已在其他分支上，Reins 无法撤回，请检查 git log。`,
    ),
  none: t("No limits are set.", "没有设置任何限制。"),
  badAmount: (typed: string) =>
    t(`Give a number above 0, or "off", not "${typed}".`, `请输入大于 0 的数字或 off，而不是“${typed}”。`),
  matchesNothing: (glob: string) =>
    t(
      `The protected pattern ${glob} matches no file yet. Check its spelling.`,
      `受保护的模式 ${glob} 目前不匹配任何文件，请检查拼写。`,
    ),
  noSnapshots: t(
    "Snapshots are off in this folder, so Reins cannot enforce --protect or --only on commands. All commands are denied.",
    "这个目录没有快照，无法让命令遵守 --protect 或 --only，因此命令会被拒绝。",
  ),
};
