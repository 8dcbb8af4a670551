import { OPTIONS } from "../../session/commands/cli-options.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import { explainOneTask } from "../../session/texts.ts";
import { t } from "../../util/phrase.ts";

export const permissions: Feature = {
  commands: [
    {
      name: "mode",
      argument: "[MODE]",
      description: t("Switch mode; /mode full never asks for approval", "切换模式；/mode full 将不再询问"),
      refusedIn: { print: explainOneTask("--mode") },
      run: lazy(async () => (await import("./mode.ts")).chooseMode),
    },
    {
      name: "rules",
      argument: "[add | remove | test]",
      description: t("List, add, edit and test rules", "查看、添加、修改和测试规则"),
      run: lazy(async () => (await import("./commands.ts")).editRules),
    },
    {
      name: "add-dir",
      argument: "[DIR]",
      description: t("Add another folder to the workspace", "把另一个目录加入工作区"),
      refusedIn: { print: explainOneTask("--add-dir") },
      run: lazy(async () => (await import("./commands.ts")).addFolder),
    },
  ],
  cliCommands: [
    {
      name: "trust",
      description: t("let this folder's plugins, servers and settings load", "允许加载本目录的插件、服务和配置"),
      options: [OPTIONS.workspace, OPTIONS.config],
      run: lazy(async () => (await import("./cli.ts")).trust),
    },
  ],
};
