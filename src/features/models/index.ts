import { ENDPOINT_OPTIONS, SETTINGS_OPTIONS } from "../../session/commands/cli-options.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import { explainOneTask } from "../../session/texts.ts";
import { t } from "../../util/phrase.ts";

const NEEDS_TERMINAL = t(
  "This command asks for an API key, so run it in reins or in reins --plain.",
  "这条命令需要你输入密钥，请在 reins 或 reins --plain 中运行。",
);

export const models: Feature = {
  commands: [
    {
      name: "model",
      argument: "[ID | ID@NAME]",
      description: t("Switch model or endpoint", "切换模型或接口"),
      refusedIn: { print: explainOneTask("--model") },
      run: lazy(async () => (await import("./commands.ts")).chooseModel),
    },
    {
      name: "effort",
      argument: "[LEVEL]",
      description: t("Set how hard the model reasons", "设置模型的推理强度"),
      refusedIn: {
        print: t(
          "Set reasoning_effort under [model] in config.toml instead.",
          "请改为在 config.toml 的 [model] 中设置 reasoning_effort。",
        ),
      },
      run: lazy(async () => (await import("./commands.ts")).chooseEffort),
    },
    {
      name: "setup",
      description: t("Connect and save an endpoint", "连接并保存接口"),
      needsIdle: true,
      refusedIn: { print: NEEDS_TERMINAL, acp: NEEDS_TERMINAL },
      run: async (session) => (await import("./setup.ts")).setUp(session),
    },
  ],
  cliCommands: [
    {
      name: "models",
      description: t("list the endpoint's models", "列出接口提供的模型"),
      options: [...ENDPOINT_OPTIONS, ...SETTINGS_OPTIONS],
      run: lazy(async () => (await import("./cli.ts")).models),
    },
  ],
};
