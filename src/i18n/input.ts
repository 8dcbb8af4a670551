import { type Phrase, t } from "./phrase.ts";

export const input = {
  placeholder: t("Ask anything · / commands · @ files · ! shell", "输入任何问题 · / 命令 · @ 文件 · ! 运行命令"),
  chip: (n: number, lines: number, characters: number) =>
    lines > 1
      ? t(`paste ${n}: ${lines} lines`, `粘贴 ${n}：${lines} 行`)
      : t(`paste ${n}: ${characters} characters`, `粘贴 ${n}：${characters} 字`),
  notAttached: (name: string, why: Phrase) => t(`${name} was not attached: ${why.en}`, `未能附加 ${name}：${why.zh}`),
  private: t(
    "it may hold secrets. Ask the model to read it, and you will be asked first.",
    "它可能含有机密。可以让模型去读取，届时会先询问你。",
  ),
  notAnImage: t(
    "its content is not PNG, JPEG, GIF or WebP. Convert it to one of those.",
    "它的内容不是 PNG、JPEG、GIF 或 WebP 格式，请先转换。",
  ),
  notFound: (names: string) =>
    t(
      `Nothing was attached for ${names}: there is no such file or folder.`,
      `${names} 没有附加任何内容：找不到这个文件或目录。`,
    ),
  tooManyMentions: (most: number) =>
    t(`Only the first ${most} uses of @ attach anything.`, `只有前 ${most} 个 @ 会附加内容。`),
  noSuchLines: (count: number) => t(`its lines run from 1 to ${count}.`, `它的行号是 1 到 ${count}。`),
  emptyFolder: t("it holds no file, bar those that .gitignore hides.", "其中没有文件（.gitignore 忽略的除外）。"),
  imageChip: (n: number) => t(`image ${n}`, `图片 ${n}`),
  noClipboardImage: t("The clipboard holds no image.", "剪贴板里没有图片。"),
  noClipboard: (programs: string) =>
    t(
      `The clipboard cannot be read: that takes ${programs}, on the machine where Reins runs. Drop the image's file here instead.`,
      `无法读取剪贴板：需要在运行 Reins 的机器上有 ${programs}。也可以把图片文件拖到这里。`,
    ),
  earlier: t("Earlier messages", "历史消息"),
  imageTooLarge: t("the image is over 5 MB.", "图片超过了 5 MB。"),
};
