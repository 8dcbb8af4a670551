import type { LimitFunction } from "p-limit";
import { compact, tokensForResult } from "../core/compaction.ts";
import type { Ending, EventOf, JsonObject, PlanStep, UserMessage } from "../core/events.ts";
import type { Gate, Stage } from "../core/gate.ts";
import { failed, runTurn, type Turn } from "../core/loop.ts";
import { type Approver, type ResultLimit, type Tool, untilAborted } from "../core/tool.ts";
import { UserError } from "../i18n/phrase.ts";
import { stored } from "../i18n/stored.ts";
import type { ToolContext } from "../tools/context.ts";
import type { ConversationLog } from "./conversation-log.ts";
import { Hooks } from "./hooks.ts";
import type { Models } from "./models.ts";
import type { Permissions } from "./permissions.ts";
import { dateNote, endingOfStep, foldersNote, modeNote, placeNote, ROLE, systemPrompt } from "./prompt.ts";
import { withServerPrompt } from "./server-prompts.ts";
import type { Services } from "./services.ts";
import { type SkillCall, skillCallIn } from "./skill-call.ts";
import { fittingStage } from "./stages/fitting.ts";
import { type FolderInstructions, folderInstructionsStage } from "./stages/folder-instructions.ts";
import { hookStage } from "./stages/hooks.ts";
import { maskingStage } from "./stages/masking.ts";
import { rehearsalStage } from "./stages/rehearsal.ts";
import type { Snapshots } from "./stages/snapshots.ts";
import { TurnHooks } from "./turn-hooks.ts";

export type Finished = Ending & { answer: string };

/** What a subagent has in place of the usual. */
export interface Profile {
  name: string;
  role: string;
  maxSteps: number;
  readOnly: boolean;
  offers(tool: Tool): boolean;
}

/** What a conversation shares with its subagents. */
export interface Shared {
  services: Services;
  permissions: Permissions;
  snapshots: Snapshots;
  oneQuestion: LimitFunction;
  oneHook: LimitFunction;
}

interface Parts extends Shared {
  conversationLog: ConversationLog;
  /** Asked at each step, as the user may switch model. */
  models(): Models;
  approve?: Approver;
  delegate: ToolContext["delegate"];
  profile?: Profile;
}

export interface TurnOptions {
  offerTools?: boolean;
  /** The part of the message that the user typed. Nothing else can call a skill or a prompt. */
  typed?: string;
  /** Answers the message in place of the conversation's own model. */
  instead?(): Promise<Ending>;
}

/** Gives the loop what it needs for one conversation's turns, and logs what happens around them. */
export class TurnRunner {
  /** Typed while the model works. They join the turn before its next request. */
  readonly waiting: UserMessage[] = [];
  /** Also for the questions of its subagents. */
  readonly approve?: Approver;
  /** The workflow step that the turn carries out. */
  #step?: number;
  #facts = "";
  #answer = "";
  /** Those that remember something from one step to the next. */
  readonly #stages: Stage[];
  readonly #folderInstructions: FolderInstructions;
  readonly #turnHooks?: TurnHooks;

  constructor(private readonly parts: Parts) {
    const { services, conversationLog, permissions, profile, approve } = parts;
    const details = (): JsonObject => ({
      workspace: services.settings.workspace,
      conversation: conversationLog.id,
      mode: permissions.mode,
      agent: profile?.name,
    });
    const hooks = new Hooks({ ...parts, details });
    this.#folderInstructions = folderInstructionsStage(services, conversationLog);
    this.#stages = [
      this.#folderInstructions,
      hookStage(hooks),
      rehearsalStage(services, parts.snapshots, conversationLog.log),
    ];
    this.#turnHooks = profile ? undefined : new TurnHooks(hooks, services, conversationLog.log);
    this.approve = approve && (this.#turnHooks?.announcing(approve) ?? approve);
  }

  async run(message: UserMessage, options: TurnOptions, signal: AbortSignal): Promise<Finished> {
    const { services, conversationLog, permissions, models, profile } = this.parts;
    const { secrets, instructions, folders, settings } = services;
    models();
    // Endpoints refuse an empty message, and with it every later request of the conversation.
    if (!message.text.trim() && !message.brief && !message.attachments?.length)
      throw new UserError(stored.emptyMessage);
    secrets.discover();
    await Promise.all([instructions.refresh(), services.refreshAgents(), permissions.ready, this.#learnFacts()]);
    const expanded = await withServerPrompt(message, options.typed ?? "", services, signal);
    const resumed = conversationLog.session !== undefined;
    conversationLog.begin(settings.workspace, message.text);
    conversationLog.noteMode(permissions.mode);
    this.#logSetup();
    const skill = skillCallIn(expanded, options.typed ?? "", this.parts);
    const logged = this.#logMessage(skill.message);
    this.#step = message.step;
    this.#markStep("doing");

    const stopListening = this.#followReplies();
    await this.#turnHooks?.beginTurn(resumed, signal);
    const objection = await this.#turnHooks?.vet(logged, message.text, signal);
    if (objection === undefined) await this.#prepareFor(skill, signal);
    const ran = objection === undefined ? await this.#work(options, signal) : failed("hookRefused", objection);
    stopListening();
    const ending = message.step ? endingOfStep(ran, this.#answer) : ran;
    const goesOn = ending.reason === "done" && (message.step ?? Infinity) < this.#workflowLength();
    if (this.approve && !goesOn) await this.#turnHooks?.waitForMessage(signal);
    // A subagent's background commands are watched until its parent's turn ends.
    await (profile ? folders.settled() : folders.endTurn(conversationLog.id));
    this.#markStep(ending.reason === "done" ? "done" : "todo");
    conversationLog.log.append({ type: "ended", ...ending });
    return { ...ending, answer: this.#answer };
  }

  compact(focus: string | undefined, signal: AbortSignal): ReturnType<typeof compact> {
    return compact(this.#turn(false, signal), signal, { focus });
  }

  #work({ offerTools = true, instead }: TurnOptions, signal: AbortSignal): Promise<Ending> {
    const work = (): Promise<Ending> => {
      this.#turnHooks?.checkToolNames();
      return instead?.() ?? runTurn(() => this.#turn(offerTools, signal), signal);
    };
    return untilAborted(this.parts.services.extensions.ready, signal).then(work, () => ({ reason: "interrupted" }));
  }

  /** Keeps the turn's answer. Returns the function that stops. */
  #followReplies(): () => void {
    const { services, conversationLog } = this.parts;
    let wasCut = false;
    this.#answer = "";
    return conversationLog.log.events.listen((event) => {
      if (event.type !== "reply") return;
      this.#answer = (wasCut ? this.#answer : "") + event.text;
      wasCut = event.cut === "length" && event.calls.length === 0;
      for (const { recorder } of services.folders.recorded) void recorder.warm();
    });
  }

  /** True if one of them got past the hooks. */
  async #deliverWaiting(signal: AbortSignal): Promise<boolean> {
    let delivered = false;
    while (this.waiting.length > 0 && !signal.aborted) {
      const message = this.waiting.shift() as UserMessage;
      const skill = skillCallIn(message, message.text, this.parts);
      const logged = this.#logMessage({ ...skill.message, steering: true });
      const objection = await this.#turnHooks?.vet(logged, message.text, signal);
      if (objection === undefined) await this.#prepareFor(skill, signal);
      delivered ||= objection === undefined;
    }
    return delivered;
  }

  /** Gathers what a message brings with it, once no hook has objected to it. */
  async #prepareFor({ message, runLines }: SkillCall, signal: AbortSignal): Promise<void> {
    for (const { name } of message.attachments ?? []) await this.#folderInstructions.visit(name);
    const brief = await runLines?.(this.#gate(), signal);
    if (brief && !signal.aborted) this.#logMessage({ text: "", brief, steering: true });
  }

  #workflowLength(): number {
    return this.parts.conversationLog.history.workflow?.steps.length ?? 0;
  }

  async #learnFacts(): Promise<void> {
    if (!this.#keepsSystemPrompt()) this.#facts = await this.parts.services.facts.read();
  }

  #role(): string {
    const { conversationLog, services, profile } = this.parts;
    return conversationLog.log.mask(profile?.role ?? (services.settings.role?.trim() || ROLE));
  }

  #keepsSystemPrompt(): boolean {
    return this.parts.conversationLog.history.system.startsWith(`${this.#role()}\n`);
  }

  #turn(offerTools: boolean, signal: AbortSignal): Turn {
    const { services, conversationLog, permissions, models, profile } = this.parts;
    const { main, window } = models();
    return {
      log: conversationLog.log,
      history: conversationLog.history,
      window,
      model: main,
      gate: this.#gate(),
      maxSteps: profile?.maxSteps ?? services.settings.maxSteps,
      offerTools: offerTools && !main.endpoint.chatOnly,
      proposing: permissions.mode === "plan",
      catchUp: async () => {
        this.#logSetup();
        this.#turnHooks?.tellModel();
        await this.#deliverWaiting(signal);
        this.#folderInstructions.tell();
      },
      conclude: async () => {
        if (await this.#deliverWaiting(signal)) return undefined;
        if (!this.#turnHooks || !offerTools) return { reason: "done" };
        return this.#turnHooks.conclude(this.#answer, signal);
      },
    };
  }

  readonly #resultLimit = (): ResultLimit => ({
    characters: this.parts.services.largeResults.characters,
    tokens: tokensForResult(this.parts.conversationLog.history, this.parts.models().window),
  });

  #tools(): Map<string, Tool> {
    const { services, conversationLog, delegate, profile } = this.parts;
    const { settings, toolbox, shell, processes, isPrivate, secrets } = services;
    const tools = toolbox.toolsFor({
      workspace: settings.workspace,
      otherFolders: () => [settings.reinsHome, ...services.folders.added],
      shell,
      processes,
      seen: conversationLog.seen,
      resultLimit: this.#resultLimit,
      isPrivate,
      holdsSecret: (text) => secrets.holdsSecret(text),
      setPlan: (steps) => this.#setPlan(steps),
      delegate,
    });
    return profile ? new Map([...tools].filter(([, tool]) => profile.offers(tool))) : tools;
  }

  #gate(): Gate {
    const { services, conversationLog, permissions, snapshots, oneQuestion } = this.parts;
    const { toolbox, rules, secrets, largeResults } = services;
    return {
      tools: this.#tools(),
      translate: toolbox.translate,
      policy: (effect, tool) => permissions.judge(effect, tool),
      approve: this.approve,
      inTurn: oneQuestion,
      saveRules: (saved) => rules.add(saved),
      allowFetching: (hosts) => void permissions.fetchedHosts.push(...hosts),
      offerSandbox: (effect, tool) => permissions.offerSandbox(effect, tool),
      chooseSandbox: (openings) => permissions.chooseSandbox(openings),
      stages: [
        ...this.#stages,
        snapshots,
        maskingStage(secrets),
        fittingStage(largeResults, conversationLog.root, this.#resultLimit),
      ],
    };
  }

  /** The system prompt stays as it began. What changes later travels as a note, so that the provider's cache holds. */
  #logSetup(): void {
    const { services, conversationLog, permissions, models, profile } = this.parts;
    const { log, history } = conversationLog;
    const offered = profile && this.#tools();
    const { settings, instructions, toolbox, folders } = services;
    // Masked, so as to compare with what the log holds.
    const { text, tools } = log.mask({
      text: instructions.text,
      tools: toolbox.list().flatMap(({ spec }) => (offered?.has(spec.name) === false ? [] : spec)),
    });
    const kept = this.#keepsSystemPrompt();
    const system = kept ? history.system : systemPrompt(this.#role(), settings.workspace, this.#facts, text);
    if (!kept || JSON.stringify(tools) !== JSON.stringify(history.tools)) log.append({ type: "setup", system, tools });
    if (!(history.standing.get("instructions") ?? system).endsWith(text)) {
      const news = `The project's instructions and skills are now these:\n\n${text}`;
      log.append({ type: "note", topic: "instructions", text: news });
    }
    const servers = log.mask(services.extensions.servers?.instructions ?? "");
    if (servers && servers !== history.standing.get("servers"))
      log.append({ type: "note", topic: "servers", text: servers });
    const date = dateNote();
    if (!(history.standing.get("date") ?? system).includes(date))
      log.append({ type: "note", topic: "date", text: date });
    const { workspace } = settings;
    if (!(history.standing.get("workspace") ?? system).includes(placeNote(workspace)))
      log.append({
        type: "note",
        topic: "workspace",
        text: `The folder has moved. ${placeNote(workspace)}`,
        workspace,
      });
    const added = foldersNote(folders.added);
    if (added !== (history.standing.get("folders") ?? foldersNote([])))
      log.append({ type: "note", topic: "folders", text: added, folders: [...folders.added] });
    const mode = models().main.endpoint.chatOnly ? "chatOnly" : permissions.modeInEffect;
    const note = modeNote(mode, history.standing.get("mode"));
    if (note && !profile?.readOnly) log.append({ type: "note", topic: "mode", text: note });
  }

  #logMessage({ text, brief, attachments, ...rest }: UserMessage): EventOf<"user"> {
    const { conversationLog } = this.parts;
    const attached = attachments?.map((each) => ({ ...each, text: each.text?.toWellFormed() }));
    return conversationLog.log.append({
      type: "user",
      text: text.toWellFormed(),
      brief: brief?.toWellFormed(),
      ...rest,
      ...(attached?.length && { attachments: attached }),
    }) as EventOf<"user">;
  }

  #setPlan(steps: PlanStep[]): void {
    if (this.#step) throw new Error("a workflow is running, and Reins keeps its checklist. Carry on with the step.");
    this.parts.conversationLog.log.append({ type: "plan", steps });
  }

  #markStep(status: PlanStep["status"]): void {
    const { history, log } = this.parts.conversationLog;
    const { workflow } = history;
    if (!workflow || !this.#step) return;
    const steps = workflow.steps.map((step, i) => (i + 1 === this.#step ? { ...step, status } : step));
    log.append({ type: "plan", steps, goal: workflow.goal });
  }
}
