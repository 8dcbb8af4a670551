import { attachTo } from "../../session/attached.ts";
import type { Checkout } from "../../session/checkout.ts";
import { type Feature, lazy } from "../../session/commands/feature.ts";
import { t } from "../../util/phrase.ts";
import { Instructions } from "./instructions.ts";
import { createInstructionStages } from "./stages.ts";

const INIT_REQUEST = `Study this project and write an AGENTS.md at the workspace's root, or improve the one that is there. It briefs a capable engineer who is new here: how to build, test and lint (the exact commands), how the code is laid out, and the conventions and traps that the code does not make obvious. State only what you have seen in the files. Keep it under 60 lines.`;

const instructionsOf = attachTo(
  ({ settings, folders, project }: Checkout) => new Instructions(settings, () => folders.roots, project.warn),
);

export const instructions: Feature = {
  load: (checkout) => instructionsOf(checkout).refresh(),
  refresh: (checkout) => instructionsOf(checkout).refresh(),
  listReadable: (checkout) => instructionsOf(checkout).readableFolders,
  listPrompts: (checkout) =>
    instructionsOf(checkout).skills.map(({ name, description, hint }) => ({ name, description, hint, isSkill: true })),
  findPrompt: (name, checkout) => instructionsOf(checkout).calledBy(`/${name}`) && { needsIdle: false },
  createStages: (agent) => createInstructionStages(agent, instructionsOf(agent.checkout)),
  commands: [
    {
      name: "init",
      argument: "[WISHES]",
      description: t("Have the model write an AGENTS.md", "让模型编写 AGENTS.md"),
      needsIdle: true,
      run: (session, wishes) => session.send({ text: `/init ${wishes}`.trim(), brief: INIT_REQUEST }),
    },
    {
      name: "remember",
      argument: "[--user] TEXT",
      description: t("Add a line to the project's AGENTS.md, or to your own", "向项目的或你自己的 AGENTS.md 添加一行"),
      run: lazy(async () => (await import("./remember.ts")).remember),
    },
  ],
};
