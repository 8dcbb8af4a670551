import { aboutFile, type Phrase, t } from "../../util/phrase.ts";

export const texts = {
  badField: (name: string, field: string, expected: Phrase) =>
    t(`the ${field} of the tool "${name}" must be ${expected.en}.`, `工具“${name}”的 ${field} 必须是${expected.zh}。`),
  expected: {
    name: t("a letter and then up to 63 letters, digits, _ or -", "以字母开头、最多 64 个字母、数字、_ 或 -"),
    description: t("text", "文本"),
    parameters: t('a JSON Schema of type "object"', '类型为 "object" 的 JSON Schema'),
    handler: t("a function", "函数"),
    timeout_s: t("a number of seconds, at most a day", "不超过一天的秒数"),
  },
  noRegister: t("the plugin exports no register(registry) function.", "该插件没有导出 register(registry) 函数。"),
  strayError: (path: string, error: Phrase) =>
    t(`The plugin ${path} left an error unhandled: ${error.en}`, `插件 ${path} 有未处理的错误：${error.zh}`),
  slowPlugin: t("the plugin did not load within 10 seconds.", "该插件没能在 10 秒内加载完成。"),
  noBehaviour: (name: string) =>
    t(
      `the tool "${name}" needs a plugin's handler, or "command": ["program", "argument"].`,
      `工具“${name}”需要插件提供 handler，或写明 "command": ["程序", "参数"]。`,
    ),
  badToolsFile: (path: string) =>
    aboutFile(
      path,
      t(
        `${path} must contain { "tools": [ { "name": … } ] }.`,
        `${path} 的内容必须是 { "tools": [ { "name": … } ] }。`,
      ),
    ),
};
