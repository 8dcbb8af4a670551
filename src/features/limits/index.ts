import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";
import { createLimitStages } from "./stages.ts";

const load = () => import("./commands.ts");

export const limits: Feature = {
  createStages: createLimitStages,
  commands: [
    {
      name: "until",
      argument: "[COMMAND | off]",
      description: t("Keep the model working until this check passes", "让模型持续工作，直到这项检查通过"),
      run: lazy(async () => (await load()).setUntil),
    },
    {
      name: "protect",
      argument: "[GLOB… | off]",
      description: t("Name paths that must not change", "指定不得修改的路径"),
      run: lazy(async () => (await load()).setPaths("protect")),
    },
    {
      name: "only",
      argument: "[GLOB… | off]",
      description: t("Name the only paths that may change", "指定只允许修改的路径"),
      run: lazy(async () => (await load()).setPaths("only")),
    },
    {
      name: "max-cost",
      argument: "[AMOUNT | off]",
      description: t("Stop after spending this additional amount", "再花费这么多后停止"),
      run: lazy(async () => (await load()).setMaxCost),
    },
    {
      name: "max-minutes",
      argument: "[N | off]",
      description: t("Stop after this many more minutes", "再过这么多分钟后停止"),
      run: lazy(async () => (await load()).setMaxMinutes),
    },
  ],
};
