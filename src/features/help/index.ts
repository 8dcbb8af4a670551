import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";

export const help: Feature = {
  commands: [
    {
      name: "help",
      description: t("List every key and command", "全部按键和命令"),
      run: lazy(async () => (await import("./help.ts")).showHelp),
    },
  ],
};
