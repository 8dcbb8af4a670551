import type { ChangedFile, Differences, Obstacle } from "../../core/events/changes.ts";
import { withTilde } from "../../util/paths.ts";
import { compose, type Phrase, plural, t } from "../../util/phrase.ts";
import { CHANGES } from "./trace.ts";

export const WOULD: Record<ChangedFile["change"], (n: number) => Phrase> = {
  removed: (n) => t(`Deletes ${n}:`, `删除 ${n} 个：`),
  changed: (n) => t(`Changes ${n}:`, `修改 ${n} 个：`),
  added: (n) => t(`Adds ${n}:`, `新增 ${n} 个：`),
};

export function explainObstacle({ kind, path = "" }: Obstacle): Phrase {
  const place = withTilde(path);
  switch (kind) {
    case "network":
      return t(
        "The command tried to use the network, which a rehearsal blocks. The real run may do much more.",
        "命令尝试了联网，而预演没有网络。真正运行时可能会做更多事。",
      );
    case "temp":
      return t(
        `The command uses ${place}, but a rehearsal has a separate /tmp. The real run may change that path.`,
        `命令用到了 ${place}，而预演使用独立的 /tmp，看不到该路径。真正运行时可能会改动它。`,
      );
    case "socket":
      return t(
        "The command tried to use a Unix socket, which a rehearsal blocks. The real run may do much more.",
        "命令尝试使用 Unix 套接字，而预演不允许。真正运行时可能会做更多事。",
      );
    case "write":
      return t(
        `The command tried to write ${place ? `to ${place}` : "outside the workspace"}. That cannot be undone.`,
        `命令尝试写入${place ? ` ${place}` : "工作区之外"}，这部分无法撤销。`,
      );
    case "hidden":
      return t(
        `The command could not find ${place}, because a rehearsal hides it.`,
        `命令没找到 ${place}：预演隐藏了该路径。`,
      );
    case "rename":
      return t(
        "The command tried to rename a folder. That can fail in a rehearsal but work in the real run.",
        "命令尝试重命名目录；这在预演中可能失败，真正运行时则会成功。",
      );
    default:
      return t(
        "The command tried to change a file of another user or group. Only the real run can do that.",
        "命令尝试修改属于其他用户或组的文件，这只有真正运行时才能做到。",
      );
  }
}

export const explainDifferences = ({ exitCodes, unforeseen, missing, otherContent, more }: Differences): Phrase =>
  compose((language) => {
    const list = (heading: Phrase, files: ChangedFile[]): string | false =>
      files.length > 0 && heading[language] + files.map(({ change, path }) => `${CHANGES[change]} ${path}`).join(", ");
    const [rehearsed, real] = exitCodes ?? [];
    const lines = [
      exitCodes &&
        t(`Exit code ${real}, but ${rehearsed} in the rehearsal`, `退出码是 ${real}，预演中是 ${rehearsed}`)[language],
      list(t("Changed only in the real run: ", "只在真正运行时改动："), unforeseen),
      list(t("Changed only in the rehearsal: ", "只在预演中改动："), missing),
      list(t("Content differs from the rehearsal: ", "内容与预演不同："), otherContent),
      more > 0 && t(`and ${plural(more, "more file")}`, `另有 ${more} 个文件`)[language],
    ];
    const heading = t("The real run differed from its rehearsal.", "真正运行的结果与预演不同。")[language];
    return [heading, ...lines.filter(Boolean)].join("\n  ");
  });

export const rehearsalTexts = {
  name: t("rehearsal", "预演"),
  rehearse: t("rehearse", "预演"),
  details: t("diffs", "查看差异"),
  done: t("Rehearsed in a throwaway copy", "已在一次性副本中预演"),
  unfinished: t("stopped before it finished", "未运行完就被停止"),
  sizes: (before: number, after: number) =>
    t(`no text diff: ${before} → ${after} bytes`, `无法按行显示：${before} → ${after} 字节`),
  noChanges: t("The command changed no file in the workspace.", "这条命令没有改动工作区中的文件。"),
  undoCovers: t(
    "If you say yes, Reins backs up these files first, so undo can restore them.",
    "同意后会先备份这些文件，因此可以撤销。",
  ),
  inFolder: (n: number) => t(`(${plural(n, "file")})`, `（${n} 个文件）`),
  linuxOnly: t(
    "A command can be rehearsed only on Linux, on x64 or arm64.",
    "只有 x64 或 arm64 的 Linux 才能预演命令。",
  ),
};
