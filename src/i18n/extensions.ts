import { type Phrase, t } from "./phrase.ts";

/** Plugins, MCP servers, skills, instructions and workflows. */
export const extensions = {
  notLoaded: (source: string, why: Phrase) =>
    why.en.startsWith(source)
      ? t(`Skipped: ${why.en}`, `已跳过：${why.zh}`)
      : t(`Skipped ${source}: ${why.en}`, `已跳过 ${source}：${why.zh}`),
  nameTaken: (name: string, owner: string) =>
    t(`the tool name "${name}" is taken by ${owner}. Rename it.`, `工具名“${name}”已被 ${owner} 占用，请改名。`),
  tooManyTools: (name: string, most: number) =>
    t(`"${name}" is past the limit of ${most} tools.`, `“${name}”超出了 ${most} 个工具的上限。`),
  badField: (name: string, field: string, expected: Phrase) =>
    t(`the ${field} of the tool "${name}" must be ${expected.en}.`, `工具“${name}”的 ${field} 必须是${expected.zh}。`),
  expected: {
    name: t("a letter and then up to 63 letters, digits, _ or -", "以字母开头、最多 64 个字母、数字、_ 或 -"),
    description: t("text", "文本"),
    parameters: t('a JSON Schema of type "object"', '类型为 "object" 的 JSON Schema'),
    handler: t("a function", "函数"),
    timeout_s: t("a number of seconds, at most a day", "不超过一天的秒数"),
  },
  noRegister: t("it exports no register(registry) function.", "它没有导出 register(registry) 函数。"),
  strayError: (path: string, error: Phrase) =>
    t(`The plugin ${path} left an error unhandled: ${error.en}`, `插件 ${path} 有未处理的错误：${error.zh}`),
  continueWorkflow: t("reins workflow -c goes on from this step.", "可用 reins workflow -c 从这一步继续。"),
  slowPlugin: t("it did not load within 10 seconds.", "它没能在 10 秒内加载完成。"),
  noBehaviour: (name: string) =>
    t(
      `the tool "${name}" needs a plugin's handler, or "command": ["program", "argument"].`,
      `工具“${name}”需要插件提供 handler，或写明 "command": ["程序", "参数"]。`,
    ),
  badToolsFile: (path: string) =>
    t(`${path} must hold { "tools": [ { "name": … } ] }.`, `${path} 的内容必须是 { "tools": [ { "name": … } ] }。`),
  foreignServers: (path: string) =>
    t(
      `The MCP servers in ${path} are not loaded. To copy them to .mcp.json, run: reins mcp import`,
      `${path} 中的 MCP 服务没有加载。如需复制到 .mcp.json，请运行：reins mcp import`,
    ),
  serversAbove: (folder: string) =>
    t(
      `The MCP servers in the .mcp.json of ${folder} load only when that folder is the workspace.`,
      `${folder} 的 .mcp.json 中的 MCP 服务只在以该目录为工作区时加载。`,
    ),
  serverSlow: (name: string) =>
    t(
      `The MCP server "${name}" is slow to start. Its tools join when it is ready.`,
      `MCP 服务“${name}”启动较慢，就绪后它的工具会自动加入。`,
    ),
  noPlan: t(
    "The model gave no list of steps, even when asked again. Try a clearer goal.",
    "再次询问后，模型仍然没有给出步骤列表。请把目标写得更明确。",
  ),
  noWorkflow: t(
    "There is no unfinished workflow here. Give a goal to start one.",
    "这里没有未完成的工作流。请给出目标以新建一个。",
  ),
  step: (n: number, of: number, title: string) => t(`Step ${n} of ${of}: ${title}`, `第 ${n}/${of} 步：${title}`),
};
