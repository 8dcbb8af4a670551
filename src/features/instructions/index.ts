import { t } from "../../i18n/phrase.ts";
import type { Feature } from "../../session/feature.ts";

export const instructions: Feature = {
  commands: [
    {
      name: "init",
      argument: "[WISHES]",
      description: t("Have the model write an AGENTS.md", "让模型编写 AGENTS.md"),
      needsIdle: true,
      async run(session, wishes) {
        const { INIT_REQUEST } = await import("../../agent/prompt.ts");
        await session.send({ text: `/init ${wishes}`.trim(), brief: INIT_REQUEST });
      },
    },
  ],
};
