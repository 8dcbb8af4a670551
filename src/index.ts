import type { Approver } from "./core/approval.ts";
import type { Mode } from "./core/events/decision.ts";
import type { Receipt } from "./core/events/receipt.ts";
import type { Event } from "./core/events.ts";
import { addHook } from "./features/hooks/index.ts";
import { FEATURES } from "./features/index.ts";
import type { HookDefinition, ToolDefinition } from "./features/plugins/definition.ts";
import { addTool } from "./features/plugins/index.ts";
import { driveWorkflow } from "./features/workflow/driver.ts";
import { warningsOf } from "./session/commands/warnings.ts";
import type { Finished } from "./session/stages.ts";
import { Workspace } from "./session/workspace.ts";
import { loadSettings } from "./settings/settings.ts";
import type { Phrase } from "./util/phrase.ts";
import { explainEnding } from "./views/texts/failures.ts";
import { warningIn } from "./views/warnings.ts";

export type { Event, HookDefinition, Mode, Receipt, ToolDefinition };

/** A tool call that needs the user's approval. */
export interface ApprovalRequest {
  tool: string;
  args: Record<string, unknown>;
  /** The change that a file tool would make. */
  diff?: string;
  dangerous: boolean;
}

/** Options that are omitted come from the environment and the settings files, as they do for the `reins` command. */
export interface AgentOptions {
  workspace?: string;
  baseUrl?: string;
  apiKey?: string;
  model?: string;
  mode?: Mode;
  allow?: string[];
  maxSteps?: number;
  /** A check command that must pass, or `chat` rejects. After each failure, the model is asked to fix the problem. */
  until?: string;
  /** Glob patterns. `protect` lists paths that must not change, and `only` lists the only paths that may change. */
  protect?: string[];
  only?: string[];
  /** Limits on cost and time. No new request is sent after either limit is reached. */
  maxCost?: number;
  maxMinutes?: number;
  /** The path of a settings file. */
  config?: string;
  /** Load the workspace's own plugins, servers and settings. */
  trust?: boolean;
  /**
   * Called for each call that needs approval. Only `true` approves it. Without this function, all such calls are
   * denied.
   */
  approve?(request: ApprovalRequest): boolean | Promise<boolean>;
  /** Receives each notice that the `reins` command would print. */
  onNotice?(text: string): void;
}

export interface Agent {
  tools: { register<Args = Record<string, unknown>>(tool: ToolDefinition<Args>): void };
  hooks: { register(hook: HookDefinition): void };
  /** Calls `listener` for each event. Returns a function that unsubscribes. */
  subscribe(listener: (event: Event) => void): () => void;
  /**
   * Sends a message and returns the final answer. Rejects if the turn fails, is interrupted or reaches a limit; the
   * conversation stays usable.
   */
  chat(message: string): Promise<string>;
  workflow(goal: string): Promise<{ goal: string; steps: { step: string; result: string }[] }>;
  /** What the whole conversation has changed, and whether checks have passed on the files as they are now. */
  receipt(): Promise<Receipt>;
  interrupt(): void;
  /** Ends every process that the agent started. */
  close(): Promise<void>;
}

export async function createAgent({ approve, onNotice, ...options }: AgentOptions = {}): Promise<Agent> {
  const warn = ({ en }: Phrase): void => onNotice?.(en);
  const settings = await loadSettings(options);
  for (const warning of warningsOf(settings)) warn(warning);
  const ask: Approver | undefined =
    approve &&
    (async ({ tool, args, diff, verdict }) => ({
      allowed:
        (await approve({ tool, args: structuredClone(args), diff, dangerous: verdict.reason === "dangerous" })) ===
        true,
    }));
  const workspace = new Workspace(settings, warn, FEATURES);
  const conversation = workspace.open({}, { approve: ask });
  conversation.events.listen((event) => {
    const warning = warningIn(event);
    if (warning) warn(warning);
  });
  try {
    conversation.requireModel();
    await workspace.load();
  } catch (error) {
    await workspace.close();
    throw error;
  }

  const answerOf = (turn: Finished): string => {
    const problem = explainEnding(turn, conversation.model?.connection.origins.apiKey);
    if (problem) throw new Error(problem.en);
    return turn.answer;
  };
  return {
    tools: {
      register: (tool) => addTool(workspace.project, tool as ToolDefinition, "createAgent"),
    },
    hooks: { register: (hook) => addHook(workspace.project, hook) },
    subscribe: (listener) =>
      conversation.events.listen((event) => {
        // Give the listener a copy and catch its errors, so that it cannot change the conversation or stop a turn.
        try {
          listener(structuredClone(event));
        } catch (error) {
          onNotice?.(String(error));
        }
      }),
    chat: async (text) => answerOf(await conversation.send({ text })),
    async workflow(goal) {
      const steps: { step: string; result: string }[] = [];
      await driveWorkflow(conversation, goal, {
        onTurn: (turn, step = "") => steps.push({ step, result: answerOf(turn) }),
      });
      return { goal, steps };
    },
    async receipt() {
      const { readReceipt } = await import("./features/receipt/api.ts");
      return readReceipt(conversation.agent, "all");
    },
    interrupt: () => conversation.interrupt(),
    close: () => workspace.close(),
  };
}
