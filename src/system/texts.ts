import { aboutFile, t } from "../util/phrase.ts";
export const texts = {
  doesNotRun: (program: string, cause: string) =>
    t(
      `${program} does not run (${cause}). Install it, or install Reins again.`,
      `${program} 无法运行（${cause}）。请安装它，或重新安装 Reins。`,
    ),
  noClipboardImage: t("There is no image in the clipboard.", "剪贴板里没有图片。"),
  noClipboard: (programs: string) =>
    t(
      `Cannot read the clipboard, because that needs ${programs} on the machine where Reins runs. Drag the image file here instead.`,
      `无法读取剪贴板：需要在运行 Reins 的机器上有 ${programs}。也可以把图片文件拖到这里。`,
    ),
  imageTooLarge: t("the image is over 5 MB.", "图片超过了 5 MB。"),
  noGitBash: t(
    "Commands run in Git Bash, which was not found. Install Git for Windows (winget install Git.Git, or https://git-scm.com/download/win). For a portable copy, put its cmd folder on PATH.",
    "命令需要在 Git Bash 中运行，但没有找到它。请安装 Git for Windows（winget install Git.Git，或 https://git-scm.com/download/win）。若使用便携版，请把它的 cmd 目录加入 PATH。",
  ),
  unreadable: (path: string, cause: string) => t(`Cannot read ${path}: ${cause}`, `无法读取 ${path}：${cause}`),
  notUtf8: (path: string) =>
    aboutFile(
      path,
      t(`${path} is not UTF-8 text. Save it again as UTF-8.`, `${path} 不是 UTF-8 文本，请以 UTF-8 编码重新保存。`),
    ),
  jsonTooDeep: (path: string, depth: number) =>
    t(`${path} is nested more than ${depth} levels deep.`, `${path} 的嵌套超过了 ${depth} 层。`),
  notJson: (path: string, cause: string) =>
    aboutFile(
      path,
      t(
        `${path} is not valid JSON (comments, trailing commas and curly quotes are not allowed): ${cause}`,
        `${path} 不是有效的 JSON（不能有注释、末尾逗号或中文标点）：${cause}`,
      ),
    ),
  damaged: (path: string) => t(`${path} is damaged. Fix or delete it.`, `${path} 已损坏，请修复或删除。`),
  newerFormat: (path: string) =>
    t(
      `${path} was written by a newer version of Reins. Upgrade Reins to open it.`,
      `${path} 由更新版本的 Reins 写入，请升级后再打开。`,
    ),
};
