import type { CliCommand, CliOption } from "../../session/commands/cli-command.ts";
import { SETTINGS_OPTIONS } from "../../session/commands/cli-options.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import { type Phrase, t } from "../../util/phrase.ts";
import { attachResources } from "./resources.ts";
import { createServerStages } from "./stages.ts";
import { startupOf } from "./startup.ts";

const run = lazy(async () => (await import("./cli.ts")).mcp);

function oneOf(name: string, short: string, choices: string[], description: Phrase): CliOption {
  const problem = t(`--${name} must be one of ${choices.join(", ")}.`, `--${name} 只能是 ${choices.join("、")} 之一。`);
  const check = (value: string): Phrase | undefined => (choices.includes(value) ? undefined : problem);
  return { name, short, description, value: t("KIND", "类型"), completes: choices, check };
}

const FILE_OPTIONS: CliOption[] = [
  { name: "project", description: t("use the project's .mcp.json", "使用项目的 .mcp.json") },
  // Accept `--scope` too, because the setup instructions of many MCP servers use it.
  oneOf(
    "scope",
    "s",
    ["user", "project"],
    t(
      "which file to use: user (your own, the default) or project (.mcp.json)",
      "使用哪个文件：user（你自己的，默认）或 project（.mcp.json）",
    ),
  ),
];

const onServer = (verb: string, description: Phrase, options: CliOption[] = []): CliCommand => ({
  name: `mcp ${verb}`,
  operands: { usage: t("NAME", "名称"), min: 1, max: 1 },
  description,
  options: [...options, ...SETTINGS_OPTIONS],
  run,
});

const add: CliCommand = {
  name: "mcp add",
  operands: {
    usage: t("NAME TARGET", "名称 目标"),
    min: 2,
    max: Infinity,
    endsParsing: ([, target]) => target !== undefined && !/^(https?:\/\/|\{)/i.test(target),
  },
  description: t(
    "add a server; TARGET is -- COMMAND..., a URL or JSON",
    "添加服务；目标可以是 -- 命令...、地址或 JSON",
  ),
  options: [
    {
      name: "env",
      short: "e",
      value: t("KEY=VALUE", "名称=值"),
      repeats: true,
      description: t("a variable for a local server; repeatable", "本地服务的环境变量；可重复"),
    },
    {
      name: "header",
      short: "H",
      value: t('"KEY: VALUE"', '"名称: 值"'),
      repeats: true,
      description: t("a header for a remote server; repeatable", "远程服务的请求头；可重复"),
    },
    oneOf("transport", "t", ["stdio", "http", "sse"], t("stdio, http or sse", "stdio、http 或 sse")),
    ...FILE_OPTIONS,
    ...SETTINGS_OPTIONS,
  ],
  run,
};

export const mcp: Feature = {
  load: ({ project }) => startupOf(project).load(),
  whenReady: ({ project }) => startupOf(project).ready,
  listPrompts: ({ project }) => startupOf(project).servers?.prompts ?? [],
  findPrompt: (name, { project }) => (startupOf(project).mayHavePrompt(name) ? { needsIdle: true } : undefined),
  attach: (text, { project }) => attachResources(text, project),
  createStages: ({ project }) => createServerStages(startupOf(project)),
  commands: [
    {
      name: "mcp",
      argument: "[NAME]",
      description: t("Add, reconnect, sign in to or switch off MCP servers", "添加、重连、登录或停用 MCP 服务"),
      run: lazy(async () => (await import("./commands.ts")).manageServers),
    },
  ],
  cliCommands: [
    {
      name: "mcp",
      description: t(
        "list the MCP servers; also add, remove, import and login",
        "列出 MCP 服务；另有 add、remove、import 和 login",
      ),
      options: SETTINGS_OPTIONS,
      run,
      subcommands: [
        {
          name: "mcp list",
          description: t("connect to each server and show its state", "连接每个服务并显示其状态"),
          options: SETTINGS_OPTIONS,
          run,
        },
        add,
        onServer("remove", t("remove a server", "删除服务"), FILE_OPTIONS),
        onServer("enable", t("switch a server on in this workspace", "在本工作区启用服务")),
        onServer("disable", t("switch a server off in this workspace", "在本工作区停用服务")),
        onServer("login", t("sign in to a remote server", "登录远程服务")),
        onServer("logout", t("sign out of a remote server", "退出远程服务的登录")),
        {
          name: "mcp import",
          description: t("copy servers from other assistants", "从其他助手复制服务"),
          options: [
            { name: "yes", description: t("copy all servers without asking", "不询问，全部复制") },
            ...SETTINGS_OPTIONS,
          ],
          run,
        },
      ],
    },
  ],
};
