import { t } from "../../i18n/phrase.ts";

export const texts = {
  chooseEffort: t("How hard the model reasons", "模型的推理强度"),
  defaultEffort: t("the endpoint decides", "由接口决定"),
  effortIs: (effort: string) => t(`Reasoning effort: ${effort}`, `推理强度：${effort}`),
  unusualEffort: (effort: string) =>
    t(`"${effort}" is not a usual level. It is sent as you typed it.`, `“${effort}”不是常见的级别，将原样发送。`),
  switched: (model: string, host: string) => t(`Now using ${model} @ ${host}.`, `已切换到 ${model} @ ${host}。`),
  noSuchEndpoint: (name: string) =>
    t(`There is no [endpoints.${name}] in config.toml.`, `config.toml 中没有 [endpoints.${name}]。`),
  noModels: t(
    "The endpoint lists no models. Its docs name them; pass one with -m ID.",
    "接口没有列出任何模型。请查阅它的文档，再用 -m ID 指定。",
  ),
};
