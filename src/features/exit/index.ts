import type { Feature } from "../../session/commands/feature.ts";
import type { Command } from "../../session/commands/session.ts";
import { t } from "../../util/phrase.ts";

const leave: Command = {
  name: "exit",
  description: t("Exit Reins", "退出 Reins"),
  refusedIn: {
    print: t("reins -p ends by itself.", "reins -p 会自行结束。"),
    acp: t("Close the session in your editor.", "请在编辑器中关闭会话。"),
  },
  run: ({ terminal }) => terminal?.leave(),
};

export const exit: Feature = {
  commands: [leave, { ...leave, name: "quit", description: t("The same as /exit", "与 /exit 相同") }],
};
