import type { Verdict } from "../core/approval.ts";
import { tokensForResult } from "../core/compaction.ts";
import type { Gate, Stage } from "../core/gate.ts";
import { listKnown, wasShown } from "../core/seen.ts";
import type { Effect, ResolvedPath, ResultLimit, Tool } from "../core/tool.ts";
import type { Starter } from "../sandbox/shell.ts";
import type { Copy } from "../snapshots/copies/copy.ts";
import type { ToolContext } from "../tools/context.ts";
import type { Agent } from "./agent.ts";
import { asInSource, lookInto } from "./copy-effects.ts";
import { fittingStage } from "./fitting-stage.ts";
import { maskingStage } from "./masking-stage.ts";
import type { Stages } from "./stages.ts";
/**
 * Builds the gate that checks every tool call of one conversation or subagent, from its tools, its policy and its
 * stages.
 */
export class ConversationGate {
  readonly #stages: Stage[];

  constructor(
    private readonly agent: Agent,
    private readonly features: Stages[],
  ) {
    const { project, checkout, conversationLog, steps } = agent;
    this.#stages = [
      ...features.flatMap(({ call }) => call ?? []),
      steps,
      maskingStage(project.secrets, checkout.settings.workspace),
      fittingStage(project.largeResults, conversationLog.root, this.#resultLimit),
    ];
  }

  /** Builds the gate (the permission check for tool calls) with the tools that are available now. */
  now(): Gate {
    const { project, permissions, approve, oneQuestion } = this.agent;
    return {
      tools: this.#tools(),
      translate: project.toolbox.translate,
      policy: (effect, tool) => this.#judge(effect, tool),
      approve,
      inTurn: oneQuestion,
      saveRules: (saved) => project.rules.add(saved),
      allowFetching: (hosts) => void permissions.fetchedHosts.push(...hosts),
      offerSandbox: (effect, tool) => permissions.offerSandbox(asInSource(effect, this.#ownCopy), tool),
      chooseSandbox: (openings) => permissions.chooseSandbox(openings),
      acceptEdits: () => permissions.acceptEdits(),
      stages: this.#stages,
    };
  }

  offers(name: string): boolean {
    return this.agent.profile ? this.#tools().has(name) : !this.#isHidden(name);
  }

  #isHidden(name: string): boolean {
    return this.features.some(({ hides }) => hides?.(name));
  }

  /** The workspace copy that a subagent works in, unless its parent works in the same copy. */
  get #ownCopy(): Copy | undefined {
    const { checkout, permissions } = this.agent;
    return checkout === permissions.checkout ? undefined : checkout.copy?.files;
  }

  #judge(effect: Effect, tool: string): Verdict {
    const copy = this.#ownCopy;
    return this.agent.permissions.judge(asInSource(effect, copy), tool, copy && lookInto(copy));
  }

  readonly #resultLimit = (): ResultLimit => ({
    characters: this.agent.project.largeResults.characters,
    tokens: tokensForResult(this.agent.conversationLog.history, this.agent.models().window),
  });

  mayShow(place: ResolvedPath): boolean {
    const { checkout } = this.agent;
    if (checkout.isPrivate(place.path) || checkout.isPrivate(place.named)) return false;
    if (this.features.some(({ guards }) => guards?.("read_file"))) return false;
    return this.#judge({ kind: "read", ...place }, "read_file").action === "allow";
  }

  #tools(): Map<string, Tool> {
    const { project, checkout, conversationLog, jobs, profile } = this.agent;
    const { settings, shell, isPrivate, folders } = checkout;
    const inMode: Starter = {
      start: (line, start) => shell.start(line, { ...start, onlyReads: this.agent.permissions.mode === "plan" }),
    };
    const context: ToolContext = {
      workspace: settings.workspace,
      copy: settings.copy,
      otherFolders: () => [settings.reinsHome, ...folders.added],
      shell: this.features.reduce<Starter>((inner, { wrapShell }) => wrapShell?.(inner) ?? inner, inMode),
      jobs,
      processes: project.processes,
      seen: conversationLog.seen,
      listKnown: () => listKnown(conversationLog.history.entries),
      wasShown: (text) => wasShown(conversationLog.history.entries, text),
      mayShow: (place) => this.mayShow(place),
      resultLimit: this.#resultLimit,
      isSmallModel: () => this.agent.models().main.isSmall,
      isPrivate,
      holdsSecret: (text) => project.secrets.holdsSecret(text),
      setPlan: (steps) => void conversationLog.log.append({ type: "plan", steps }),
    };
    for (const { toolContext } of this.features) Object.assign(context, toolContext);
    const tools = project.toolbox.toolsFor(context);
    return new Map([...tools].filter(([name, tool]) => !this.#isHidden(name) && (profile?.offers(tool) ?? true)));
  }
}
