import { CONVERSATION_ID, FILE, STORED_OPTIONS } from "../../session/commands/cli-options.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";

export const trace: Feature = {
  commands: [
    {
      name: "trace",
      description: t("Show the trace, or toggle its pane in the terminal UI", "显示轨迹；在界面中隐藏或显示轨迹面板"),
      run: lazy(async () => (await import("./commands.ts")).showTrace),
    },
  ],
  cliCommands: [
    {
      name: "trace",
      operands: CONVERSATION_ID,
      description: t("print or export a conversation's trace", "打印或导出会话的轨迹"),
      options: [
        {
          name: "html",
          value: FILE,
          completes: "file",
          description: t("write the trace as one web page", "导出为一个网页"),
        },
        {
          name: "otlp",
          value: FILE,
          completes: "file",
          description: t("write the trace as OTLP/JSON", "导出为 OTLP/JSON"),
        },
        ...STORED_OPTIONS,
      ],
      run: lazy(async () => (await import("./cli.ts")).trace),
    },
  ],
};
