import { type Phrase, t } from "../../util/phrase.ts";

export const texts = {
  unusable: (path: string, why: Phrase) =>
    t(`--output-schema cannot use ${path}: ${why.en}`, `--output-schema 无法使用 ${path}：${why.zh}`),
  missing: t("there is no such file.", "文件不存在。"),
  notObject: t("a JSON Schema must be an object.", "JSON Schema 必须是一个对象。"),
  tooLarge: t("the file has over 200,000 characters.", "内容超过 200,000 个字符。"),
  invalid: (detail: string) => t(`the file is not a valid JSON Schema: ${detail}`, `这不符合 JSON Schema：${detail}`),
  unknownRef: (ref: string) =>
    t(`"$ref": "${ref}" names nothing in this file.`, `"$ref": "${ref}" 在这个文件中找不到。`),
};
