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
  imageTooLarge: t("the image is over 5 MB.", "图片超过了 5 MB。"),
};
