import { t } from "../../i18n/phrase.ts";
import { type Feature, lazy } from "../../session/feature.ts";

export const jobs: Feature = {
  commands: [
    {
      name: "jobs",
      description: t("List or stop the background commands", "查看或停止后台命令"),
      run: lazy(async () => (await import("./commands.ts")).showJobs),
    },
  ],
};
