import { CONVERSATION_ID, STORED_OPTIONS } from "../../session/commands/cli-options.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";
import { createReceiptStages } from "./stages.ts";

export const receipt: Feature = {
  createStages: createReceiptStages,
  commands: [
    {
      name: "receipt",
      description: t(
        "Show what this conversation changed, and whether it was checked",
        "查看本会话改了什么、是否经过检查",
      ),
      run: lazy(async () => (await import("./commands.ts")).showReceipt),
    },
    {
      name: "verify",
      argument: "[COMMAND]",
      description: t(
        "Run the checks that are out of date or have not run, without the model",
        "运行已过期或尚未运行的检查，不请求模型",
      ),
      needsIdle: true,
      run: lazy(async () => (await import("./verify.ts")).verify),
    },
  ],
  cliCommands: [
    {
      name: "receipt",
      operands: CONVERSATION_ID,
      description: t(
        "print a conversation's receipt (its changes and checks) as Markdown",
        "以 Markdown 输出会话的回执（改动和检查）",
      ),
      options: [{ name: "json", description: t("print the receipt as JSON", "以 JSON 输出回执") }, ...STORED_OPTIONS],
      run: lazy(async () => (await import("./commands.ts")).printReceipt),
    },
  ],
};
