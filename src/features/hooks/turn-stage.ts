import { setTimeout as sleep } from "node:timers/promises";
import type { Ending, EventOf } from "../../core/events.ts";
import { failed } from "../../core/loop.ts";
import type { Agent } from "../../session/agent.ts";
import type { TurnStage, TurnState } from "../../session/stages.ts";
import { meansTool } from "../../tools/foreign-names.ts";
import type { JsonObject } from "../../util/text.ts";
import type { HookInput, Hooks } from "./hooks.ts";
import { texts } from "./texts.ts";

type Ask<Request, Reply> = (request: Request, signal: AbortSignal) => Promise<Reply>;

const MAX_SENT_BACK = 3;
/** After the user answers a question, Reins waits at most this long for the question's `waiting` hook to finish. */
const GRACE_MS = 1000;

/** The hooks that belong to a turn and not to a call. A subagent has none of them. */
export class TurnHooks implements TurnStage {
  /** The event sequence number at which this process ran the `start` hooks. */
  #startedAt?: number;
  #sentBack = 0;
  /** Output of `waiting` hooks, held back because no message may come between a tool call and its result. */
  #unsaid: string[] = [];
  /** The files that the turn has changed. */
  readonly #changed = new Set<string>();

  constructor(
    private readonly hooks: Hooks,
    private readonly agent: Agent,
  ) {
    agent.conversationLog.log.events.listen((event) => {
      // An undo has reverted the changes and output of the `start` hooks, so they must run again.
      if (event.type === "undo" && event.from <= (this.#startedAt ?? 0)) this.#startedAt = undefined;
      if (event.type === "changes") for (const { path, tool } of event.files) if (!tool) this.#changed.add(path);
    });
  }

  async begin({ resumed, signal }: TurnState): Promise<void> {
    this.#sentBack = 0;
    this.#changed.clear();
    if (this.#startedAt !== undefined) return;
    const { nextSeq } = this.agent.conversationLog.log;
    await this.#run({ on: "start", details: { resumed } }, signal);
    if (!signal.aborted) this.#startedAt = nextSeq;
  }

  /** Warns about unknown tool names, because a typo would silently disable a guard. */
  #checkToolNames(): void {
    const { toolbox, warnOnce } = this.agent.project;
    for (const { name, tools = [] } of this.hooks.all) {
      const unknown = tools.filter((tool) => !toolbox.list().some(({ spec }) => meansTool(tool, spec.name)));
      for (const tool of unknown) warnOnce(texts.noSuchTool(name, tool));
    }
  }

  /** Runs the `prompt` hooks. If a hook blocks the message, returns its reason. */
  object(
    { text, attachments = [], seq }: EventOf<"user">,
    signal: AbortSignal,
    typed: string,
  ): Promise<string | undefined> {
    const details = { text: typed, attachments: attachments.map(({ name }) => name) };
    return text ? this.#run({ on: "prompt", details, message: seq }, signal) : Promise.resolve(undefined);
  }

  async conclude({ answer, signal }: TurnState): Promise<Ending | "continue" | undefined> {
    if (!this.hooks.has({ on: "turn_end" })) return undefined;
    await this.agent.checkout.folders.settled();
    const details = { answer, changed: [...this.#changed], sent_back: this.#sentBack };
    const objection = await this.#run({ on: "turn_end", details }, signal);
    if (objection === undefined) return undefined;
    if (this.#sentBack++ === MAX_SENT_BACK) return failed("sentBack", objection);
    this.agent.conversationLog.log.append({
      type: "note",
      text: `The work is not done, says one of the user's hooks:\n${objection}`,
    });
    return "continue";
  }

  async end(ending: Ending, { message, signal }: TurnState): Promise<Ending> {
    const { approve, conversationLog } = this.agent;
    const hasNextStep = ending.reason === "done" && conversationLog.history.hasStepAfter(message.step);
    if (approve && !hasNextStep && !signal.aborted)
      await this.#run({ on: "waiting", details: { for: "message" } }, signal);
    return ending;
  }

  beforeRequest(): void {
    this.#checkToolNames();
    this.#tellModel();
  }

  /**
   * Wraps `ask` so that each question also starts the `waiting` hooks. The call waits briefly for the hooks, so
   * that its changes are recorded separately from theirs.
   */
  announcing<Request, Reply>(
    ask: Ask<Request, Reply>,
    describe: (request: Request) => JsonObject,
  ): Ask<Request, Reply> {
    return async (request, signal) => {
      if (!this.hooks.has({ on: "waiting" })) return ask(request, signal);
      const answered = new AbortController();
      const details = describe(request);
      const running = this.hooks.run({ on: "waiting", details }, AbortSignal.any([signal, answered.signal]));
      try {
        return await ask(request, signal);
      } finally {
        await Promise.race([running, sleep(GRACE_MS, undefined, { ref: false })]);
        answered.abort();
        this.#unsaid.push((await running).said);
      }
    };
  }

  /** Passes the hooks' output to the model. It must not be called between a tool call and its result. */
  #tellModel(): void {
    const text = this.#unsaid.splice(0).filter(Boolean).join("\n");
    if (text) this.agent.conversationLog.log.append({ type: "note", text });
  }

  async #run(hookInput: HookInput, signal: AbortSignal): Promise<string | undefined> {
    const { said, objection } = await this.hooks.run(hookInput, signal);
    // If a hook blocked the user's message, do not send the hook's output to the model, because it could reveal the
    // message.
    if (objection === undefined || hookInput.on !== "prompt") this.#unsaid.push(said);
    this.#tellModel();
    return objection;
  }
}
