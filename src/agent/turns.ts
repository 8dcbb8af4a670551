import { compact, tokensForResult } from "../core/compaction.ts";
import type { Ending, PlanStep, UserMessage } from "../core/events.ts";
import type { Gate, Stage } from "../core/gate.ts";
import { runTurn, type Turn } from "../core/loop.ts";
import { type Approver, type ResultLimit, untilAborted } from "../core/tool.ts";
import { UserError } from "../i18n/phrase.ts";
import { stored } from "../i18n/stored.ts";
import type { ConversationLog } from "./conversation-log.ts";
import type { Models } from "./models.ts";
import type { Permissions } from "./permissions.ts";
import { dateNote, endingOfStep, foldersNote, modeNote, placeNote, ROLE, systemPrompt } from "./prompt.ts";
import { withServerPrompt } from "./server-prompts.ts";
import type { Services } from "./services.ts";
import { fittingStage } from "./stages/fitting.ts";
import { maskingStage } from "./stages/masking.ts";
import { snapshotStage } from "./stages/snapshots.ts";

export type Finished = Ending & { answer: string };

interface Parts {
  services: Services;
  conversationLog: ConversationLog;
  permissions: Permissions;
  /** Asked at each step, as the user may switch model. */
  models(): Models;
  approve?: Approver;
}

/** Gives the loop what it needs for one conversation's turns, and logs what happens around them. */
export class TurnRunner {
  /** Typed while the model works. They join the turn before its next request. */
  readonly waiting: UserMessage[] = [];
  /** The workflow step that the turn carries out. */
  #step?: number;
  #facts = "";

  readonly #snapshots: Stage;

  constructor(private readonly parts: Parts) {
    this.#snapshots = snapshotStage(parts.services, parts.conversationLog);
  }

  async run(message: UserMessage, offerTools: boolean, signal: AbortSignal, typed: string): Promise<Finished> {
    const { services, conversationLog, permissions, models } = this.parts;
    const { secrets, instructions, extensions, folders, settings } = services;
    models();
    // Endpoints refuse an empty message, and with it every later request of the conversation.
    if (!message.text.trim() && !message.brief && !message.attachments?.length)
      throw new UserError(stored.emptyMessage);
    secrets.discover();
    await Promise.all([instructions.refresh(), permissions.ready, this.#learnFacts()]);
    const expanded = await withServerPrompt(message, typed, services, signal);
    conversationLog.begin(settings.workspace, message.text);
    conversationLog.noteMode(permissions.mode);
    this.#logSetup();
    this.#logMessage(expanded);
    this.#step = message.step;
    this.#markStep("doing");

    let answer = "";
    let wasCut = false;
    const stopListening = conversationLog.log.events.listen((event) => {
      if (event.type !== "reply") return;
      answer = (wasCut ? answer : "") + event.text;
      wasCut = event.cut === "length" && event.calls.length === 0;
      for (const { recorder } of folders.recorded) void recorder.warm();
    });
    const ran = await untilAborted(extensions.ready, signal).then(
      () => runTurn(() => this.#turn(offerTools), signal),
      (): Ending => ({ reason: "interrupted" }),
    );
    stopListening();
    const ending = message.step ? endingOfStep(ran, answer) : ran;
    await folders.endTurn(conversationLog.id);
    this.#markStep(ending.reason === "done" ? "done" : "todo");
    conversationLog.log.append({ type: "ended", ...ending });
    return { ...ending, answer };
  }

  compact(focus: string | undefined, signal: AbortSignal): ReturnType<typeof compact> {
    return compact(this.#turn(false), signal, { focus });
  }

  async #learnFacts(): Promise<void> {
    if (!this.#keepsSystemPrompt()) this.#facts = await this.parts.services.facts.read();
  }

  #role(): string {
    return this.parts.conversationLog.log.mask(this.parts.services.settings.role?.trim() || ROLE);
  }

  #keepsSystemPrompt(): boolean {
    return this.parts.conversationLog.history.system.startsWith(`${this.#role()}\n`);
  }

  #turn(offerTools: boolean): Turn {
    const { services, conversationLog, permissions, models } = this.parts;
    const { main, window } = models();
    return {
      log: conversationLog.log,
      history: conversationLog.history,
      window,
      model: main,
      gate: this.#gate(),
      maxSteps: services.settings.maxSteps,
      offerTools: offerTools && !main.endpoint.chatOnly,
      proposing: permissions.mode === "plan",
      catchUp: () => {
        this.#logSetup();
        for (const message of this.waiting.splice(0)) this.#logMessage({ ...message, steering: true });
      },
      hasWaitingMessage: () => this.waiting.length > 0,
    };
  }

  #gate(): Gate {
    const { services, conversationLog, permissions, models, approve } = this.parts;
    const { settings, toolbox, shell, processes, isPrivate, rules, secrets, largeResults } = services;
    const resultLimit = (): ResultLimit => ({
      characters: largeResults.characters,
      tokens: tokensForResult(conversationLog.history, models().window),
    });
    return {
      tools: toolbox.toolsFor({
        workspace: settings.workspace,
        shell,
        processes,
        seen: conversationLog.seen,
        resultLimit,
        isPrivate,
        setPlan: (steps) => this.#setPlan(steps),
      }),
      translate: toolbox.translate,
      policy: (effect, tool) => permissions.judge(effect, tool),
      approve,
      saveRules: (saved) => rules.add(saved),
      offerSandbox: (effect, tool) => permissions.offerSandbox(effect, tool),
      chooseSandbox: (openings) => permissions.chooseSandbox(openings),
      stages: [this.#snapshots, maskingStage(secrets), fittingStage(largeResults, conversationLog.root, resultLimit)],
    };
  }

  /** The system prompt stays as it began. What changes later travels as a note, so that the provider's cache holds. */
  #logSetup(): void {
    const { services, conversationLog, permissions, models } = this.parts;
    const { log, history } = conversationLog;
    const { settings, instructions, toolbox, folders } = services;
    // Masked, so as to compare with what the log holds.
    const { text, tools } = log.mask({
      text: instructions.text,
      tools: toolbox.list().map(({ spec }) => spec),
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
    if (note) log.append({ type: "note", topic: "mode", text: note });
  }

  #logMessage({ text, brief, attachments, ...rest }: UserMessage): void {
    const { services, conversationLog } = this.parts;
    const attached = attachments?.map((each) => ({ ...each, text: each.text?.toWellFormed() }));
    conversationLog.log.append({
      type: "user",
      text: text.toWellFormed(),
      brief: (brief ?? services.instructions.briefFor(text))?.toWellFormed(),
      ...rest,
      ...(attached?.length && { attachments: attached }),
    });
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
