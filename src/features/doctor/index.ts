import { ENDPOINT_OPTIONS, OPTIONS, SETTINGS_OPTIONS } from "../../session/commands/cli-options.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";

export const doctor: Feature = {
  cliCommands: [
    {
      name: "doctor",
      description: t("check the set-up and say how to fix it", "检查设置，并说明如何修复"),
      options: [...ENDPOINT_OPTIONS, ...SETTINGS_OPTIONS, OPTIONS.addDir],
      run: lazy(async () => (await import("./cli.ts")).doctor),
    },
  ],
};
