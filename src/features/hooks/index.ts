import type { Agent } from "../../session/agent.ts";
import { attachTo } from "../../session/attached.ts";
import type { Feature } from "../../session/commands/feature.ts";
import type { Project } from "../../session/project.ts";
import type { HookDefinition } from "../plugins/definition.ts";
import { hookStage } from "./call-stage.ts";
import type { Hook } from "./hook.ts";
import { commandHook, functionHook, listHookFiles } from "./hook.ts";
import { Hooks } from "./hooks.ts";
import { StartOutput } from "./start-output.ts";
import { TurnHooks } from "./turn-stage.ts";

/** The hooks from the settings, followed by those registered through the library API. */
const hooksOf = attachTo(({ settings }: Project): Hook[] => (settings.config.hooks ?? []).map(commandHook));

const scriptsOf = attachTo(({ settings }: Project): string[] =>
  (settings.config.hooks ?? []).flatMap((hook) => listHookFiles(hook, settings.reinsHome)),
);

export function addHook(project: Project, definition: HookDefinition): void {
  hooksOf(project).push(functionHook(definition));
}

/**
 * Runs the `prompt` hooks for a text that goes to the model outside a turn. Returns the reason if a hook blocks the
 * text.
 */
export async function objectToPrompt(agent: Agent, text: string, signal: AbortSignal): Promise<string | undefined> {
  const runner = new Hooks(agent, hooksOf(agent.project));
  if (!runner.has({ on: "prompt" })) return undefined;
  // Start the conversation's log first, because the hook's run is logged and the `session` event must come first.
  agent.conversationLog.begin(agent.checkout.settings.workspace, "/btw");
  return (await runner.run({ on: "prompt", details: { text, attachments: [] } }, signal)).objection;
}

export const hooks: Feature = {
  listReadable: ({ project }) => scriptsOf(project),
  createStages(agent) {
    const runner = new Hooks(agent, hooksOf(agent.project));
    // Tool hooks run for a subagent, but turn hooks do not.
    const turn = agent.profile ? undefined : new TurnHooks(runner, agent);
    const startOutput = agent.conversationLog.follow(() => new StartOutput());
    return {
      keep: () => startOutput().listKept(),
      call: hookStage(runner),
      turn,
      guards: (name) => runner.has({ on: "before_tool", call: { id: "", name } }),
      wrapApprover:
        turn && ((approve) => turn.announcing(approve, ({ tool, args }) => ({ for: "approval", tool, args }))),
      wrapAsker: turn && ((ask) => turn.announcing(ask, ({ question }) => ({ for: "question", question }))),
    };
  },
};
