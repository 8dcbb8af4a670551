import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";

export const commit: Feature = {
  commands: [
    {
      name: "commit",
      argument: "[MESSAGE]",
      description: t("Commit this conversation's changes and nothing else", "只提交本会话的改动"),
      needsIdle: true,
      run: lazy(async () => (await import("./commands.ts")).commitChanges),
    },
  ],
};
