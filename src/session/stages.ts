import type { Approver } from "../core/approval.ts";
import type { ToolSpec } from "../core/events/reply.ts";
import type { Attachment, Ending, EventOf, UserMessage } from "../core/events.ts";
import type { Gate, Stage } from "../core/gate.ts";
import type { Kept } from "../core/kept.ts";
import type { Asker } from "../core/question.ts";
import type { ResolvedPath } from "../core/tool.ts";
import type { Starter } from "../sandbox/shell.ts";
import type { ToolContext } from "../tools/context.ts";
import type { Agent } from "./agent.ts";
import type { Checkout } from "./checkout.ts";
export type Finished = Ending & { answer: string };

export type Note = Omit<EventOf<"note">, "type" | "seq" | "at">;

export interface TurnOptions {
  offerTools?: boolean;
  /** The part of the message that the user typed. Nothing else can call a skill or a prompt. */
  typed?: string;
  /** If present, this function answers the message instead of the model. */
  instead?(): Promise<Ending>;
}

/** The state of the running turn, for its stages. */
export interface TurnState {
  readonly message: UserMessage;
  readonly signal: AbortSignal;
  /** Whether the conversation had a turn before this one. */
  readonly resumed: boolean;
  /** The model's latest answer. */
  readonly answer: string;
}

/** Something that a feature does in every turn. The methods are called in the order listed here. */
export interface TurnStage {
  /** Called at the start of the turn, before anything is logged. */
  prepare?(): Promise<unknown>;
  /** Expands a message whose `typed` text calls a skill or a prompt. The first stage that returns a message wins. */
  expand?(message: UserMessage, typed: string, signal: AbortSignal): Promise<UserMessage | undefined>;
  /** Called after the turn's first message has been logged. */
  begin?(turn: TurnState): Promise<void>;
  /** Called for each message. Returns a reason if the message must not reach the model. `text` is not masked. */
  object?(message: EventOf<"user">, signal: AbortSignal, text: string): Promise<string | undefined>;
  /** Called for each message that no stage has blocked. */
  accept?(message: EventOf<"user">, signal: AbortSignal): Promise<void>;
  /** Called before each request, when every tool call has its result. A note for the model may be logged here. */
  beforeRequest?(): void | Promise<void>;
  /**
   * Called when the model is done. Returns "continue" if the stage gave it more work, or an ending other than "done".
   */
  conclude?(turn: TurnState): Promise<Ending | "continue" | undefined>;
  /** Called when the turn ends, and may change how it ended. The last stage is called first. */
  end?(ending: Ending, turn: TurnState): Promise<Ending>;
  /**
   * Called after all the turn's changes are logged, just before the `ended` event. It may also change how the turn
   * ended.
   */
  finish?(ending: Ending, turn: TurnState): Promise<Ending>;
}

/**
 * A prompt for small models. It replaces the usual role text and the list of built-in tools. A tool that is left out
 * can still be called.
 */
export interface ShortPrompt {
  role: string;
  tools: ToolSpec[];
}

/** What a feature adds to one conversation or subagent. */
export interface Stages {
  call?: Stage;
  turn?: TurnStage;
  /** Called when a conversation opens after Reins was killed in it, once the interrupted calls' changes are logged. */
  afterKill?(): Promise<void>;
  /** What the feature's own tools need. */
  toolContext?: Partial<ToolContext>;
  shortPrompt?(): ShortPrompt | undefined;
  /** The project's instructions, for the system prompt. */
  instructions?(): string;
  /** Notes for the model, by topic. A note is sent whenever its text differs from the previous one on that topic. */
  notes?(): Note[];
  /** Returns the texts that the model must still follow. Each compaction repeats them word for word. */
  keep?(): Kept[];
  /** Whether this feature might block a call of this tool. */
  guards?(tool: string): boolean;
  /** Wraps the shell in which tools start commands. */
  wrapShell?(shell: Starter): Starter;
  wrapApprover?(approve: Approver): Approver;
  wrapAsker?(ask: Asker): Asker;
  /** Whether a tool of the project is withheld from this agent. */
  hides?(tool: string): boolean;
}

export interface Runner {
  run(message: UserMessage, options: TurnOptions, signal: AbortSignal): Promise<Finished>;
}

/** An agent, plus the functions of the turn runner that stages may call. */
export interface RunningAgent extends Agent {
  /** Builds the gate (the permission check for tool calls) with the tools that are available now. */
  gate(): Gate;
  /**
   * Whether a file's text may be sent to the model directly. It may not if the user, a rule or a hook could refuse a
   * `read_file` call for it.
   */
  mayShow(place: ResolvedPath): boolean;
  /** `approve`, with the wrappers that the stages added. */
  approver(): Approver | undefined;
  /** Returns the function that asks the user the model's questions, with the wrappers that the stages added. */
  asker(): Asker | undefined;
  /** Creates the turn runner for a subagent, with the same features as this agent. */
  createRunner(subagent: Agent): Runner;
}

/** A skill, a command file or an MCP server's prompt. A message calls it as `/name`. */
export interface CallablePrompt {
  name: string;
  description: string;
  hint?: string;
  /** True for a skill or a command file. Only these replace a built-in command of the same name. */
  isSkill?: boolean;
}

/** The part of a feature that works on conversations. `features/index.ts` lists them, the outermost stage first. */
export interface Engine {
  /** Called at startup, before any turn. */
  load?(checkout: Checkout): Promise<unknown>;
  /** Settles once what `load` has started is ready for the first request. */
  whenReady?(checkout: Checkout): Promise<unknown>;
  /** Reloads files that the user may have edited. Called before each turn, and when a command is unknown. */
  refresh?(checkout: Checkout): Promise<unknown>;
  /** Paths outside the workspace that the model and sandboxed commands may read. */
  listReadable?(checkout: Checkout): string[];
  listPrompts?(checkout: Checkout): readonly CallablePrompt[];
  /** Whether `/name` calls one of the feature's prompts, and whether that prompt can join a running turn. */
  findPrompt?(name: string, checkout: Checkout): { needsIdle: boolean } | undefined;
  /** Resolves the feature's own @mentions, and removes them from the message. */
  attach?(text: string, checkout: Checkout): Promise<{ rest: string; attachments: Attachment[] }>;
  createStages?(agent: RunningAgent): Stages;
}
