import { t } from "../../util/phrase.ts";

export const texts = {
  chooseEffort: t("How hard the model reasons", "模型的推理强度"),
  defaultEffort: t("the endpoint decides", "由接口决定"),
  effortIs: (effort: string) => t(`Reasoning effort: ${effort}`, `推理强度：${effort}`),
  unusualEffort: (effort: string) =>
    t(`"${effort}" is not a usual level. It is sent as you typed it.`, `“${effort}”不是常见的级别，将原样发送。`),
  switched: (model: string, host: string) => t(`Now using ${model} @ ${host}.`, `已切换到 ${model} @ ${host}。`),
  unlisted: (model: string, nearest: string) =>
    t(
      `The endpoint does not list ${model}, so requests may fail. The closest name is ${nearest}.`,
      `接口的模型列表中没有 ${model}，请求可能会失败。最接近的名称是 ${nearest}。`,
    ),
  noSuchEndpoint: (name: string) =>
    t(`There is no [endpoints.${name}] in config.toml.`, `config.toml 中没有 [endpoints.${name}]。`),
  noModels: t(
    "The endpoint lists no models. Find a model id in its docs, and pass it with -m ID.",
    "接口没有列出任何模型。请查阅它的文档，再用 -m ID 指定。",
  ),
  title: t("Connect a model", "连接模型"),
  intro: t(
    "Reins works with any OpenAI-compatible endpoint. Choose one here, or set REINS_BASE_URL, REINS_API_KEY and REINS_MODEL.",
    "Reins 可连接任何兼容 OpenAI 的接口。请在这里选择，或设置 REINS_BASE_URL、REINS_API_KEY 和 REINS_MODEL。",
  ),
  demo: t("Watch the demo", "观看演示"),
  demoNote: t("press d; needs no key", "按 d 即可，无需密钥"),
  otherUrl: t("Type a URL", "输入地址"),
  otherNote: t("a gateway, a coding plan, Azure, vLLM…", "中转站、编程套餐、Azure、vLLM 等"),
  inRegion: {
    mainland: (name: string) => t(`${name} (mainland China)`, `${name}（中国大陆）`),
    international: (name: string) => t(`${name} (international)`, `${name}（国际）`),
  },
  askUrl: t("Base URL, such as https://host/v1", "接口地址，例如 https://host/v1"),
  thatText: t("That", "输入的内容"),
  entered: t("the one that you entered", "你刚才输入的内容"),
  askKey: (host: string) => t(`API key for ${host} (empty if it needs no key)`, `${host} 的 API 密钥（不需要可留空）`),
  listing: t("Listing models…", "正在获取模型列表…"),
  chooseModel: t("Choose a model", "选择模型"),
  typeModel: t("You can type a model's id, or go back with Esc.", "可以直接输入模型 id，或按 Esc 返回。"),
  asTyped: t("as typed", "按输入使用"),
  checking: t("Checking", "检查中"),
  notPassed: t("The check did not pass", "检查未通过"),
  notFinished: t("The check was stopped before it finished", "检查已中途停止"),
  startOver: t("Start over", "重新设置"),
  saveAnyway: t("Save it anyway", "仍然保存"),
  saved: (path: string) => t(`Saved to ${path}, which only you can read.`, `已保存到 ${path}，仅你本人可读。`),
  later: t("No model is connected yet. Run /setup to connect one.", "还没有连接模型，可随时用 /setup 重新设置。"),
};
