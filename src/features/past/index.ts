import { STORED_OPTIONS } from "../../session/commands/cli-options.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";

export const past: Feature = {
  commands: [
    {
      name: "prove",
      argument: "[COMMAND]",
      description: t(
        "Run the new tests on the old code, and the old tests on the new code",
        "用新测试检验旧代码，用旧测试检验新代码",
      ),
      needsIdle: true,
      run: lazy(async () => (await import("./commands.ts")).proveCommand),
    },
    {
      name: "bisect",
      argument: "[COMMAND]",
      description: t("Find the step after which a command began to fail", "找出命令从哪一步之后开始失败"),
      needsIdle: true,
      run: lazy(async () => (await import("./commands.ts")).bisectCommand),
    },
  ],
  cliCommands: [
    {
      name: "prove",
      operands: { usage: t('["COMMAND"]', '["命令"]'), max: Infinity },
      description: t("test a conversation's tests on the old and the new code", "在新旧代码上检验会话的测试"),
      options: [{ name: "json", description: t("print the result as JSON", "以 JSON 输出结果") }, ...STORED_OPTIONS],
      run: lazy(async () => (await import("./cli.ts")).proveFromShell),
    },
    {
      name: "bisect",
      operands: { usage: t('["COMMAND"]', '["命令"]'), max: Infinity },
      description: t("find the step after which a command began to fail", "找出命令从哪一步之后开始失败"),
      options: STORED_OPTIONS,
      run: lazy(async () => (await import("./cli.ts")).bisectFromShell),
    },
  ],
};
