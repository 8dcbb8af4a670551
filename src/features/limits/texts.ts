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
  committed: t(
    "The same command also moved a git branch, so a commit may still hold the forbidden change. Check git log. /undo reverts the commit.",
    "同一条命令还移动了 git 分支，因此某个提交中可能仍含有被禁止的改动。请检查 git log，/undo 可以撤销该提交。",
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
