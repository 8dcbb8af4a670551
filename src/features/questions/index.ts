import type { Feature } from "../../session/commands/feature.ts";
import { askUser } from "./ask-user.ts";

export const questions: Feature = {
  load: async ({ project }) => project.toolbox.setBuiltIn(askUser),
  createStages(agent) {
    const { project, profile, oneQuestion } = agent;
    const canAsk = agent.ask !== undefined && !profile;
    const isUsersTool = (name: string): boolean =>
      project.toolbox.list().some(({ spec, source }) => spec.name === name && source !== undefined);
    return {
      hides: (name) => name === askUser.name && !canAsk && !isUsersTool(name),
      toolContext: { ask: (question, signal) => oneQuestion(() => agent.asker()?.(question, signal)) },
    };
  },
};
