import { joined } from "../../util/format.ts";
import { type Phrase, plural, t } from "../../util/phrase.ts";

const VERBS = `  reins mcp list | import [--yes]
  reins mcp add NAME [--project] [--env KEY=VALUE] -- COMMAND [ARGUMENT...]
  reins mcp add NAME [--project] [--header "Key: Value"] [--transport sse] URL
  reins mcp add NAME [--project] '{"command": …}'
  reins mcp remove | enable | disable | login | logout NAME`;

const inBrackets = (words: string): string => (words ? ` (${words})` : "");

/** Messages about MCP servers: their entries, state and logins, and importing them from other assistants. */
export const texts = {
  notToml: (line: number) => t(`the file is not valid TOML at line ${line}.`, `第 ${line} 行不是有效的 TOML。`),
  noCommand: t('it has neither "command" nor "url".', '它既没有 "command" 也没有 "url"。'),
  noProgram: (command: string, folder: string) =>
    t(`there is no program "${command}" to run in ${folder}.`, `在 ${folder} 中找不到可运行的程序“${command}”。`),
  badUrl: t(
    'its "url" must be an address that starts with https:// or http://.',
    '它的 "url" 必须是以 https:// 或 http:// 开头的地址。',
  ),
  notAList: (field: string) =>
    t(`the entry's "${field}" must be a list, as in ["a", "b"].`, `该配置项的 "${field}" 必须是列表，如 ["a", "b"]。`),
  notATable: (field: string) =>
    t(
      `the entry's "${field}" must have the form { "NAME": "value" }.`,
      `该配置项的 "${field}" 必须写成 { "名称": "值" }。`,
    ),
  badTimeout: t('its "timeout_s" must be a number of seconds, above 0.', '它的 "timeout_s" 必须是大于 0 的秒数。'),
  noEnvFile: (path: string) => t(`the entry's envFile ${path} does not exist.`, `该配置项的 envFile ${path} 不存在。`),
  variableUnset: (name: string, variable: string) =>
    t(
      `The entry of the MCP server "${name}" needs the variable ${variable}, which is not set.`,
      `MCP 服务“${name}”的配置需要环境变量 ${variable}，但它没有设置。`,
    ),
  keyWithheld: (name: string, variable: string) =>
    t(
      `${variable} holds an API key, so this project's MCP server "${name}" does not get it. To allow that, add it to pass_env under [permissions].`,
      `${variable} 含有 API 密钥，因此不会交给本项目的 MCP 服务“${name}”。如需允许，请把它加入 [permissions] 的 pass_env。`,
    ),

  serverFailed: (name: string, cause: Phrase) =>
    t(`The MCP server "${name}" is not available: ${cause.en}`, `MCP 服务“${name}”不可用：${cause.zh}`),
  stopped: (name: string, cause: Phrase) =>
    t(
      `the MCP server "${name}" has stopped (${cause.en}), so the outcome is unknown. The next call connects it again.`,
      `MCP 服务“${name}”已停止（${cause.zh}），结果未知。下次调用时会重新连接。`,
    ),
  notListed: (name: string, cause: Phrase) =>
    t(
      `The MCP server "${name}" failed to list its tools, prompts or resources: ${cause.en}`,
      `MCP 服务“${name}”未能列出工具、提示词或资源：${cause.zh}`,
    ),
  endlessList: (name: string, pages: number) =>
    t(
      `A list from the MCP server "${name}" is too long, so only ${pages} pages were read.`,
      `MCP 服务“${name}”的列表过长，只读取了前 ${pages} 页。`,
    ),
  foundOnDemand: (name: string) =>
    t(
      `There are too many MCP tools to send with each request. The model looks up the tools of "${name}" when it needs them.`,
      `MCP 工具太多，无法随每次请求发送。模型会在需要时查找“${name}”的工具。`,
    ),
  promptLacks: (argument: string, usage: string) =>
    t(`The prompt needs its argument ${argument}: ${usage}`, `这个提示词需要参数 ${argument}：${usage}`),
  promptFailed: (name: string, cause: Phrase) => t(`/${name} failed: ${cause.en}`, `/${name} 失败：${cause.zh}`),
  noSuchPrompt: (name: string, known: string[]) =>
    t(
      `There is no prompt /${name}. The MCP server has these prompts: ${known.join(" ") || "none"}`,
      `没有 /${name} 这个提示词。该服务提供：${known.join(" ") || "无"}`,
    ),

  needsLogin: (name: string, words: string) =>
    t(
      `the server needs the user to sign in${inBrackets(words)}. Use /mcp, or run: reins mcp login ${name}`,
      `该服务器需要登录${inBrackets(words)}。请使用 /mcp，或运行：reins mcp login ${name}`,
    ),
  takesNoLogin: (name: string) =>
    t(
      `"${name}" does not use a login. Only a server with a "url" and no Authorization header does.`,
      `“${name}”无需登录。只有设置了 "url" 且没有 Authorization 请求头的服务才需要。`,
    ),
  openToLogIn: (url: string) => t(`Sign in with your browser:\n${url}`, `请在浏览器中登录：\n${url}`),
  pasteAddress: t(
    "Waiting for the browser. If it is on another machine, paste the URL that it shows after you sign in",
    "正在等待浏览器。如果浏览器在另一台机器上，请粘贴它最后打开的地址",
  ),
  backToTerminal: t(
    "Reins received the sign-in result. You can close this page.",
    "Reins 已收到结果，可以关闭此页面。",
  ),
  notThisLogin: t("That URL is not the redirect URL of this sign-in.", "这个地址不是本次登录的返回地址。"),
  loginFailed: (name: string, cause: Phrase) =>
    t(`Not signed in to "${name}": ${cause.en}`, `未能登录“${name}”：${cause.zh}`),
  loginRefused: (words: string) =>
    t(`the service refused${inBrackets(words)}.`, `服务拒绝了登录${inBrackets(words)}。`),
  loginTimedOut: t("the sign-in was not completed within 10 minutes.", "没有在 10 分钟内完成登录。"),
  loginGivenUp: t("you cancelled.", "已取消。"),
  badLoginAddress: t("the address of the server's login page is not a web URL.", "该服务器的登录页面不是网页地址。"),
  loggedOut: (name: string) => t(`No login for "${name}" is stored now.`, `现在没有保存“${name}”的登录信息。`),

  title: t("MCP servers", "MCP 服务"),
  none: t("No MCP server is loaded.", "没有加载任何 MCP 服务。"),
  usage: t(`Usage:\n${VERBS}`, `用法：\n${VERBS}`),
  states: {
    starting: t("starting", "启动中"),
    ready: t("ready", "已就绪"),
    failed: t("failed", "不可用"),
    needsLogin: t("needs a login", "需要登录"),
    off: t("switched off", "已停用"),
  },
  offers(tools: number, onDemand: boolean, prompts: number, resources: boolean): Phrase {
    const en = [
      plural(tools, "tool") + (onDemand ? " on demand" : ""),
      prompts > 0 && plural(prompts, "prompt"),
      resources && "resources",
    ];
    const zh = [
      `${tools} 个工具${onDemand ? "（按需查找）" : ""}`,
      prompts > 0 && `${prompts} 个提示词`,
      resources && "资源",
    ];
    return t(en.filter(Boolean).join(", "), zh.filter(Boolean).join("、"));
  },
  fromFile: (path: string) => t(`from ${path}`, `来自 ${path}`),
  fromEditor: t("from the editor", "来自编辑器"),
  unusedFields: (fields: string[]) =>
    t(`fields that have no effect here: ${fields.join(", ")}`, `在这里不起作用的字段：${fields.join("、")}`),
  taskTools: (names: string[]) =>
    t(
      `tools skipped because they run only as MCP tasks: ${names.join(", ")}`,
      `以下工具只能作为任务运行，已略过：${names.join("、")}`,
    ),
  parts: {
    tools: t("Tools", "工具"),
    prompts: t("Prompts", "提示词"),
    resources: t("Resources", "资源"),
    instructions: t("Instructions for the model", "给模型的说明"),
  },
  actions: {
    add: t("Add a server", "添加服务"),
    import: t("Copy from another assistant", "从其他助手复制"),
    reconnect: t("Reconnect", "重新连接"),
    switchOff: t("Switch off in this workspace", "在本工作区停用"),
    switchOn: t("Switch on", "启用"),
    browse: t("Show the server's tools, prompts and resources", "查看工具、提示词和资源"),
    logIn: t("Sign in", "登录"),
    logOut: t("Sign out", "退出登录"),
    remove: t("Remove", "删除"),
  },
  connecting: (name: string) => t(`Connecting to ${name}…`, `正在连接 ${name}…`),
  switchedOn: (name: string) => t(`"${name}" is on in this workspace.`, `“${name}”已在本工作区启用。`),
  switchedOff: (name: string) => t(`"${name}" is off in this workspace.`, `“${name}”已在本工作区停用。`),
  askName: t("A short name for the server", "给服务起一个简短的名称"),
  askTarget: t("The command that starts the server, or its URL", "启动该服务的命令，或它的 URL"),
  added: (name: string, file: string) => t(`Added "${name}" to ${file}.`, `已把“${name}”添加到 ${file}。`),
  notAdded: (name: string, cause: Phrase) => t(`"${name}" was not added: ${cause.en}`, `未添加“${name}”：${cause.zh}`),
  removed: (name: string, file: string) => t(`Removed "${name}" from ${file}.`, `已从 ${file} 删除“${name}”。`),
  trustAgain: t(
    "The project's file has changed, so run reins trust to let it load.",
    "项目的配置文件已更改，请运行 reins trust 后再加载。",
  ),
  badName: (name: string) =>
    t(
      `"${name}" cannot be a server's name: leave out spaces, :, / and @.`,
      `“${name}”不能用作服务名称：请去掉空格、:、/ 和 @。`,
    ),
  alreadyThere: (name: string, file: string) =>
    t(`${file} already has a server "${name}". Remove it first.`, `${file} 中已有服务“${name}”，请先删除。`),
  noSuchServer: (name: string) => t(`There is no MCP server "${name}".`, `没有名为“${name}”的 MCP 服务。`),

  offerIntro: t("These MCP servers are set up for other assistants:", "以下 MCP 服务已在其他助手中配置："),
  offer(name: string, target: string, assistant: string, values: string[], unused: string[]): Phrase {
    const en = [
      values.length > 0 && `with the values of ${values.join(", ")}`,
      unused.length > 0 && `no effect here: ${unused.join(", ")}`,
    ];
    const zh = [
      values.length > 0 && `连同 ${values.join("、")} 的值`,
      unused.length > 0 && `在这里不起作用：${unused.join("、")}`,
    ];
    const line = (notes: (string | false)[]): string => joined([`${name}: ${target}`, assistant, ...notes]);
    return t(line(en), line(zh));
  },
  nameTaken: (name: string) =>
    t(`other servers here are already called "${name}".`, `这里已有其他名为“${name}”的服务。`),
  copyTitle: (n: number) =>
    t(
      `Copy ${plural(n, "MCP server")} to Reins, which then starts ${n === 1 ? "it" : "them"}? Logins are not copied.`,
      `把 ${n} 个 MCP 服务复制到 Reins 并启动吗？登录信息不会被复制。`,
    ),
  copyQuestion: t(
    "Logins are not copied. Answer y to copy all, or give the names to copy. Anything else copies none.",
    "登录信息不会被复制。输入 y 复制全部，或输入要复制的名称；其他输入则不复制。",
  ),
  answers: {
    no: t("No", "不复制"),
    yes: t("Yes", "复制"),
    all: t("Yes, all", "全部复制"),
    each: t("Ask for each", "逐个询问"),
  },
  notCopied: t(
    "Nothing was copied. To copy them later, use /mcp or reins mcp import.",
    "没有复制任何服务。之后可通过 /mcp 或 reins mcp import 复制。",
  ),
  nothingToImport: t(
    "No further MCP server was found in the settings of Claude Code, Codex, Cursor and VS Code.",
    "在 Claude Code、Codex、Cursor 和 VS Code 的配置中没有找到其他 MCP 服务。",
  ),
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
      `The MCP server "${name}" is slow to start. Its tools will be added when it is ready.`,
      `MCP 服务“${name}”启动较慢，就绪后它的工具会自动加入。`,
    ),
};
