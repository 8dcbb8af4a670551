import { tokensForResult } from "../core/compaction.ts";
import type { PlanStep } from "../core/events.ts";
import type { Gate, Stage } from "../core/gate.ts";
import { wasShown } from "../core/seen.ts";
import type { Place, ResultLimit, Tool } from "../core/tool.ts";
import type { Hooks } from "./hooks.ts";
import type { Parts } from "./parts.ts";
import { fittingStage } from "./stages/fitting.ts";
import { type FolderInstructions, folderInstructionsStage } from "./stages/folder-instructions.ts";
import { hookStage } from "./stages/hooks.ts";
import { maskingStage } from "./stages/masking.ts";
import { rehearsalStage } from "./stages/rehearsal.ts";

/** Puts together the gate of one conversation or subagent: its tools, its policy and its stages. */
export class ConversationGate {
  readonly folderInstructions: FolderInstructions;
  readonly #stages: Stage[];

  constructor(
    private readonly parts: Parts,
    private readonly hooks: Hooks,
    private readonly setPlan: (steps: PlanStep[]) => void,
  ) {
    const { services, conversationLog, snapshots } = parts;
    this.folderInstructions = folderInstructionsStage(services, conversationLog);
    this.#stages = [
      this.folderInstructions,
      hookStage(hooks),
      rehearsalStage(services, snapshots, conversationLog.log),
      snapshots,
      maskingStage(services.secrets, services.settings.workspace),
      fittingStage(services.largeResults, conversationLog.root, this.#resultLimit),
    ];
  }

  /** With the tools that there are at this moment. */
  now(): Gate {
    const { services, permissions, approve, oneQuestion } = this.parts;
    return {
      tools: this.#tools(),
      translate: services.toolbox.translate,
      policy: (effect, tool) => permissions.judge(effect, tool),
      approve,
      inTurn: oneQuestion,
      saveRules: (saved) => services.rules.add(saved),
      allowFetching: (hosts) => void permissions.fetchedHosts.push(...hosts),
      offerSandbox: (effect, tool) => permissions.offerSandbox(effect, tool),
      chooseSandbox: (openings) => permissions.chooseSandbox(openings),
      stages: this.#stages,
    };
  }

  offers(name: string): boolean {
    return !this.parts.profile || this.#tools().has(name);
  }

  readonly #resultLimit = (): ResultLimit => ({
    characters: this.parts.services.largeResults.characters,
    tokens: tokensForResult(this.parts.conversationLog.history, this.parts.models().window),
  });

  #mayShow(place: Place): boolean {
    const { services, permissions } = this.parts;
    if (services.isPrivate(place.path) || services.isPrivate(place.named)) return false;
    if (this.hooks.has({ on: "before_tool", call: { id: "", name: "read_file" } })) return false;
    return permissions.judge({ kind: "read", ...place }, "read_file").action === "allow";
  }

  #tools(): Map<string, Tool> {
    const { services, conversationLog, delegate, profile } = this.parts;
    const { settings, toolbox, shell, processes, isPrivate, secrets } = services;
    const tools = toolbox.toolsFor({
      workspace: settings.workspace,
      otherFolders: () => [settings.reinsHome, ...services.folders.added],
      shell,
      processes,
      seen: conversationLog.seen,
      wasShown: (text) => wasShown(conversationLog.history.entries, text),
      mayShow: (place) => this.#mayShow(place),
      resultLimit: this.#resultLimit,
      isPrivate,
      holdsSecret: (text) => secrets.holdsSecret(text),
      setPlan: this.setPlan,
      delegate,
    });
    return profile ? new Map([...tools].filter(([, tool]) => profile.offers(tool))) : tools;
  }
}
