import { type Phrase, t } from "./phrase.ts";

export const input = {
  notAttached: (name: string, why: Phrase) => t(`${name} was not attached: ${why.en}`, `未能附加 ${name}：${why.zh}`),
  private: t(
    "it may hold secrets. Ask the model to read it, and you will be asked first.",
    "它可能含有机密。可以让模型去读取，届时会先询问你。",
  ),
  imageTooLarge: t("the image is over 5 MB.", "图片超过了 5 MB。"),
};
