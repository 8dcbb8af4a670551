import { t } from "../../i18n/phrase.ts";
import { ENDPOINT_OPTIONS, OPTIONS, SETTINGS_OPTIONS } from "../../session/cli-options.ts";
import { type Feature, lazy } from "../../session/feature.ts";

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
