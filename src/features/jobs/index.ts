import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";

export const jobs: Feature = {
  commands: [
    {
      name: "jobs",
      description: t("List, stop or type into the background commands", "查看、停止或接管后台命令"),
      run: lazy(async () => (await import("./commands.ts")).showJobs),
    },
  ],
};
