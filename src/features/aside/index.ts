import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";

export const aside: Feature = {
  commands: [
    {
      name: "btw",
      argument: "QUESTION",
      description: t("Ask a side question, which stays out of the history", "顺便问一个问题，不记入对话历史"),
      run: lazy(async () => (await import("./commands.ts")).askAside),
    },
  ],
};
