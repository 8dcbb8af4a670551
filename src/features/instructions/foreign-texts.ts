import { t } from "../../util/phrase.ts";

/** The reasons why parts of another assistant's configuration are not loaded. */
export const foreign = {
  settings: t(
    "Reins ignores other assistants' settings, except Claude Code's deny rules. Reins's own settings are in config.toml.",
    "其他助手的设置中，Reins 只执行 Claude Code 的 deny 规则。Reins 自己的设置在 config.toml 中。",
  ),
  hooks: t(
    "these hooks expect another assistant's events and tool names, so they are not run.",
    "这些钩子依赖其他助手的事件和工具名，因此不会运行。",
  ),
  servers: t(
    "a project's MCP servers are read only from .mcp.json. reins mcp import copies them there.",
    "项目的 MCP 服务只从 .mcp.json 读取，可用 reins mcp import 复制过去。",
  ),
  plugins: t(
    "another assistant's plugins are not loaded. Link their skills into .agents/skills.",
    "不会加载其他助手的插件。可以把其中的技能链接到 .agents/skills。",
  ),
  rules: t(
    "Reins does not read this format of rules. Include the files from AGENTS.md with @.",
    "Reins 不读取这种格式的规则。可以在 AGENTS.md 中用 @ 引入这些文件。",
  ),
  commands: t(
    "Reins does not read this format of commands. Save them as Markdown in .agents/commands.",
    "Reins 不读取这种格式的命令。可以改存为 .agents/commands 中的 Markdown 文件。",
  ),
  ignore: t("the file tools follow .gitignore, not this list.", "文件工具依据 .gitignore，而不是这份列表。"),
  other: t(
    "this file is for another assistant, and Reins has no equivalent feature.",
    "该文件属于其他助手，Reins 没有对应的功能。",
  ),
};
