import { compact } from "../core/compaction.ts";
import type { Ending, EventOf, JsonObject, PlanStep, UserMessage } from "../core/events.ts";
import { failed, runTurn, type Turn } from "../core/loop.ts";
import { type Approver, untilAborted } from "../core/tool.ts";
import { UserError } from "../i18n/phrase.ts";
import { stored } from "../i18n/stored.ts";
import { Briefing } from "./briefing.ts";
import { ConversationGate } from "./conversation-gate.ts";
import { Hooks } from "./hooks.ts";
import type { Parts } from "./parts.ts";
import { endingOfStep } from "./prompt.ts";
import { withServerPrompt } from "./server-prompts.ts";
import { type SkillCall, skillCallIn } from "./skill-call.ts";
import { TurnHooks } from "./turn-hooks.ts";

export type Finished = Ending & { answer: string };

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
  #answer = "";
  readonly #gate: ConversationGate;
  readonly #briefing: Briefing;
  readonly #turnHooks?: TurnHooks;

  constructor(private readonly parts: Parts) {
    const { services, conversationLog, permissions, profile, approve } = parts;
    const details = (): JsonObject => ({
      workspace: services.settings.workspace,
      conversation: conversationLog.id,
      mode: permissions.mode,
      agent: profile?.name,
    });
    const hooks = new Hooks({ ...parts, details, isSandboxed: () => permissions.commandsAreSandboxed });
    this.#turnHooks = profile ? undefined : new TurnHooks(hooks, services, conversationLog.log);
    this.approve = approve && (this.#turnHooks?.announcing(approve) ?? approve);
    this.#gate = new ConversationGate({ ...parts, approve: this.approve }, hooks, (steps) => this.#setPlan(steps));
    this.#briefing = new Briefing(parts, (name) => this.#gate.offers(name));
  }

  async run(message: UserMessage, options: TurnOptions, signal: AbortSignal): Promise<Finished> {
    const { services, conversationLog, permissions, models, profile } = this.parts;
    const { secrets, instructions, folders, settings } = services;
    models().main.warmUp();
    // Endpoints refuse an empty message, and with it every later request of the conversation.
    if (!message.text.trim() && !message.brief && !message.attachments?.length)
      throw new UserError(stored.emptyMessage);
    // Attached files and piped input are not the user's own words, and can hold a secret from any folder.
    const isOnlyTyped = !message.attachments?.length && message.text === (options.typed ?? message.text);
    await (isOnlyTyped ? secrets.searchBeforeMessage() : secrets.search());
    await Promise.all([instructions.refresh(), services.refreshAgents(), permissions.ready, this.#briefing.prepare()]);
    const expanded = await withServerPrompt(message, options.typed ?? "", services, signal);
    const resumed = conversationLog.session !== undefined;
    conversationLog.begin(settings.workspace, message.text);
    conversationLog.noteMode(permissions.mode);
    this.#briefing.update();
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

  async setup(): Promise<ReturnType<Briefing["setup"]>> {
    await Promise.all([this.parts.services.instructions.refresh(), this.#briefing.prepare()]);
    return this.#briefing.setup();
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
      services.folders.warm();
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
    for (const { name } of message.attachments ?? []) await this.#gate.folderInstructions.visit(name);
    const brief = await runLines?.(this.#gate.now(), signal);
    if (brief && !signal.aborted) this.#logMessage({ text: "", brief, steering: true });
  }

  #workflowLength(): number {
    return this.parts.conversationLog.history.workflow?.steps.length ?? 0;
  }

  #turn(offerTools: boolean, signal: AbortSignal): Turn {
    const { services, conversationLog, permissions, models, profile } = this.parts;
    const { main, window } = models();
    return {
      log: conversationLog.log,
      history: conversationLog.history,
      window,
      model: main,
      gate: this.#gate.now(),
      maxSteps: profile?.maxSteps ?? services.settings.maxSteps,
      offerTools: offerTools && !main.endpoint.chatOnly,
      proposing: permissions.mode === "plan",
      catchUp: async () => {
        this.#briefing.update();
        this.#turnHooks?.tellModel();
        await this.#deliverWaiting(signal);
        this.#gate.folderInstructions.tell();
      },
      conclude: async () => {
        if (await this.#deliverWaiting(signal)) return undefined;
        if (!this.#turnHooks || !offerTools) return { reason: "done" };
        return this.#turnHooks.conclude(this.#answer, signal);
      },
    };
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
