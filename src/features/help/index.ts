import { t } from "../../i18n/phrase.ts";
import { type Feature, lazy } from "../../session/feature.ts";

export const help: Feature = {
  commands: [
    {
      name: "help",
      description: t("Every key and command", "全部按键和命令"),
      run: lazy(async () => (await import("./help.ts")).showHelp),
    },
  ],
};
