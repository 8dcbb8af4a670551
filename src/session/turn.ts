import { compact } from "../core/compaction.ts";
import type { Ending, EventOf, UserMessage } from "../core/events.ts";
import { failed, runTurn, type Turn } from "../core/loop.ts";
import { untilAborted } from "../core/tool.ts";
import { UserError } from "../util/phrase.ts";
import type { Agent } from "./agent.ts";
import { Briefing } from "./briefing.ts";
import { ConversationGate } from "./conversation-gate.ts";
import type { Engine, Finished, Runner, RunningAgent, Stages, TurnOptions, TurnStage, TurnState } from "./stages.ts";
import { texts } from "./texts.ts";

/** Whether a text has a word that could be a pasted key or password: a long one with a digit or an unusual sign. */
function hasTokenLikeWord(text: string): boolean {
  return (text.match(/[!-~]{6,}/g) ?? []).some((word) => /[\d#$%&*+=@^~]|[!?]\w|[a-z]{20}/i.test(word));
}

/** Gives the loop what it needs for the turns of one agent, and runs the features' stages around them. */
export class TurnRunner implements Runner {
  /** Messages typed while the model works. They join the turn before its next request. */
  readonly waiting: UserMessage[] = [];
  readonly agent: RunningAgent;
  #answer = "";
  readonly #gate: ConversationGate;
  readonly #briefing: Briefing;
  readonly #features: Stages[];
  readonly #stages: TurnStage[];

  constructor(
    agent: Agent,
    private readonly engines: readonly Engine[],
  ) {
    let { approve, ask } = agent;
    this.agent = {
      ...agent,
      gate: () => this.#gate.now(),
      mayShow: (place) => this.#gate.mayShow(place),
      approver: () => approve,
      asker: () => ask,
      createRunner: (subagent) => new TurnRunner(subagent, engines),
    };
    const all = engines.flatMap((engine) => engine.createStages?.(this.agent) ?? []);
    for (const { wrapApprover } of all) approve = approve && (wrapApprover?.(approve) ?? approve);
    for (const { wrapAsker } of all) ask = ask && (wrapAsker?.(ask) ?? ask);
    this.#features = all;
    this.#stages = all.flatMap(({ turn }) => turn ?? []);
    this.#gate = new ConversationGate({ ...agent, approve }, all);
    this.#briefing = new Briefing(agent, all, (name) => this.#gate.offers(name));
  }

  async run(message: UserMessage, options: TurnOptions, signal: AbortSignal): Promise<Finished> {
    const { checkout, conversationLog, permissions, models, profile } = this.agent;
    models().main.warmUp();
    // Endpoints reject an empty message, and would then reject every later request of the conversation too.
    if (!message.text.trim() && !message.brief && !message.attachments?.length) throw new UserError(texts.emptyMessage);
    await this.#prepare(message, options);
    const expanded = await this.#expand(message, options.typed ?? "", signal);
    const resumed = conversationLog.session !== undefined;
    conversationLog.begin(checkout.settings.workspace, message.text);
    conversationLog.noteMode(permissions.mode);
    this.#briefing.update();
    const logged = conversationLog.addMessage(expanded);
    const switched = profile ? undefined : models().returnToFirst();
    if (switched) conversationLog.log.append({ type: "notice", ...switched });

    if (!profile) checkout.folders.beginTurn();
    const stopListening = this.#followReplies();
    const state = (): TurnState => ({ message, signal, resumed, answer: this.#answer });
    for (const stage of this.#stages) await stage.begin?.(state());
    const objection = await this.#admit(logged, message.text, signal);
    let ending = objection === undefined ? await this.#work(options, state) : failed("hookRefused", objection);
    stopListening();
    for (const stage of this.#stages.toReversed()) ending = (await stage.end?.(ending, state())) ?? ending;
    // A subagent's background commands are watched until its parent's turn ends.
    await (profile ? checkout.folders.settled() : checkout.folders.endTurn(conversationLog.id));
    for (const stage of this.#stages) ending = (await stage.finish?.(ending, state())) ?? ending;
    conversationLog.log.append({ type: "ended", ...ending });
    return { ...ending, answer: this.#answer };
  }

  /** Completes the log of a turn during which Reins was killed. */
  async recover(): Promise<void> {
    const { recoverCalls } = await import("./recovery.ts");
    await recoverCalls(this.agent.conversationLog, this.agent.checkout.folders);
    for (const { afterKill } of this.#features) await afterKill?.();
  }

  async setup(): Promise<ReturnType<Briefing["setup"]>> {
    await this.#refresh();
    return this.#briefing.setup();
  }

  compact(focus: string | undefined, signal: AbortSignal): ReturnType<typeof compact> {
    const state = (): TurnState => ({ message: { text: "" }, signal, resumed: true, answer: "" });
    return compact(this.#describeTurn(false, state), signal, { focus });
  }

  async #prepare(message: UserMessage, { typed = message.text }: TurnOptions): Promise<void> {
    const { project, permissions } = this.agent;
    for (const stage of this.#stages) await stage.prepare?.();
    // Attached files and piped input are not the user's own words, and can hold a secret from any folder.
    const isOnlyWords = !message.attachments?.length && message.text === typed && !hasTokenLikeWord(typed);
    await (isOnlyWords ? project.secrets.searchBeforeMessage() : project.secrets.search());
    await Promise.all([this.#refresh(), permissions.ready]);
  }

  async #refresh(): Promise<void> {
    const refreshed = this.engines.map((engine) => engine.refresh?.(this.agent.checkout));
    await Promise.all([...refreshed, this.#briefing.prepare()]);
  }

  async #expand(message: UserMessage, typed: string, signal: AbortSignal): Promise<UserMessage> {
    if (message.brief !== undefined) return message;
    for (const stage of this.#stages) {
      const expanded = await stage.expand?.(message, typed, signal);
      if (expanded) return expanded;
    }
    return message;
  }

  /** Runs the stages' checks on a message. Returns the reason if a stage blocks it. */
  async #admit(message: EventOf<"user">, text: string, signal: AbortSignal): Promise<string | undefined> {
    for (const stage of this.#stages) {
      const objection = await stage.object?.(message, signal, text);
      if (objection !== undefined) return objection;
    }
    for (const stage of this.#stages) await stage.accept?.(message, signal);
    return undefined;
  }

  #work({ offerTools = true, instead }: TurnOptions, state: () => TurnState): Promise<Ending> {
    const { signal } = state();
    const ready = Promise.all(this.engines.map((engine) => engine.whenReady?.(this.agent.checkout)));
    const work = (): Promise<Ending> => instead?.() ?? runTurn(() => this.#describeTurn(offerTools, state), signal);
    return untilAborted(ready, signal).then(work, () => ({ reason: "interrupted" }));
  }

  /** Tracks the turn's latest answer. Returns a function that stops listening. */
  #followReplies(): () => void {
    const { checkout, conversationLog } = this.agent;
    let wasCut = false;
    this.#answer = "";
    return conversationLog.log.events.listen((event) => {
      if (event.type !== "reply" || event.bySkill) return;
      this.#answer = (wasCut ? this.#answer : "") + event.text;
      wasCut = event.cut === "length" && event.calls.length === 0;
      checkout.folders.warm();
    });
  }

  /** Sends the queued messages. Returns true if at least one of them reached the model. */
  async #deliverWaiting(signal: AbortSignal): Promise<boolean> {
    let delivered = false;
    while (this.waiting.length > 0 && !signal.aborted) {
      const message = this.waiting.shift() as UserMessage;
      const expanded = await this.#expand({ ...message, steering: true }, message.text, signal);
      const objection = await this.#admit(this.agent.conversationLog.addMessage(expanded), message.text, signal);
      delivered ||= objection === undefined;
    }
    return delivered;
  }

  async #conclude(offerTools: boolean, state: TurnState): Promise<Ending | undefined> {
    if (await this.#deliverWaiting(state.signal)) return undefined;
    for (const stage of offerTools ? this.#stages : []) {
      const verdict = await stage.conclude?.(state);
      if (verdict) return verdict === "continue" ? undefined : verdict;
    }
    return { reason: "done" };
  }

  #describeTurn(offerTools: boolean, state: () => TurnState): Turn {
    const { checkout, conversationLog, permissions, models, profile } = this.agent;
    const { main, window } = models();
    const gate = this.#gate;
    return {
      log: conversationLog.log,
      history: conversationLog.history,
      window,
      model: main,
      listKept: () => conversationLog.log.mask(this.#features.flatMap(({ keep }) => keep?.() ?? [])),
      // A getter, because the loop asks for the turn several times in a step, and needs the gate only once.
      get gate() {
        return gate.now();
      },
      maxSteps: profile?.maxSteps ?? checkout.settings.maxSteps,
      offerTools: offerTools && !main.endpoint.chatOnly,
      proposing: permissions.mode === "plan",
      catchUp: async () => {
        this.#briefing.update();
        await this.#deliverWaiting(state().signal);
        for (const stage of this.#stages) await stage.beforeRequest?.();
      },
      conclude: () => this.#conclude(offerTools, state()),
    };
  }
}
