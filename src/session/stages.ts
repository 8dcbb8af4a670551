import type { Attachment, Ending, EventOf, ToolSpec, UserMessage } from "../core/events.ts";
import type { Gate, Stage } from "../core/gate.ts";
import type { Kept } from "../core/kept.ts";
import type { Asker } from "../core/question.ts";
import type { Approver, ResolvedPath } from "../core/tool.ts";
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
  /** If present, it answers the message instead of the conversation's model. */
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
  /** Before anything is logged. */
  prepare?(): Promise<unknown>;
  /** Expands a message whose `typed` text calls a skill or a prompt. The first stage that returns a message wins. */
  expand?(message: UserMessage, typed: string, signal: AbortSignal): Promise<UserMessage | undefined>;
  /** Once the first message is logged. */
  begin?(turn: TurnState): Promise<void>;
  /** Called for each message. Returns a reason to keep the message from the model. `text` is not masked. */
  object?(message: EventOf<"user">, signal: AbortSignal, text: string): Promise<string | undefined>;
  /** For each message that no stage has objected to. */
  accept?(message: EventOf<"user">, signal: AbortSignal): Promise<void>;
  /** Before each request, when no call is open. A note may be logged here. */
  beforeRequest?(): void | Promise<void>;
  /**
   * Called when the model is done. Returns "continue" if the stage gave it more work, or an ending other than "done".
   */
  conclude?(turn: TurnState): Promise<Ending | "continue" | undefined>;
  /** May change the ending. The last stage is called first. */
  end?(ending: Ending, turn: TurnState): Promise<Ending>;
  /** Once every change of the turn is logged, just before `ended`. It may change the ending too. */
  finish?(ending: Ending, turn: TurnState): Promise<Ending>;
}

/** Replaces the usual role and the list of built-in tools. A tool that is left out can still be called. */
export interface ShortPrompt {
  role: string;
  tools: ToolSpec[];
}

/** What a feature adds to one conversation or subagent. */
export interface Stages {
  call?: Stage;
  turn?: TurnStage;
  /** What the feature's own tools need. */
  toolContext?: Partial<ToolContext>;
  shortPrompt?(): ShortPrompt | undefined;
  /** The project's instructions, for the system prompt. */
  instructions?(): string;
  /** Notes for the model, by topic. A note is sent whenever its text differs from the previous one on that topic. */
  notes?(): Note[];
  /** What still governs the work. Each compaction asks for it, and repeats it word for word. */
  keep?(): Kept[];
  /** Whether the call stage might object to a call of this tool. */
  guards?(tool: string): boolean;
  /** For the commands that tools start. */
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
  /** Builds the gate with the tools that are available now. */
  gate(): Gate;
  /** Whether a file's text may go to the model without a call to `read_file`, which someone might have refused. */
  mayShow(place: ResolvedPath): boolean;
  /** `approve`, with the wrappers that the stages added. */
  approver(): Approver | undefined;
  /** The same for `ask`. */
  asker(): Asker | undefined;
  /** The runner of a subagent, with the same features. */
  createRunner(subagent: Agent): Runner;
}

/** A skill, a command file or an MCP server's prompt. A message calls it as `/name`. */
export interface CallablePrompt {
  name: string;
  description: string;
  hint?: string;
  /** Only a skill or a command file replaces a built-in command of its name. */
  isSkill?: boolean;
}

/** The part of a feature that works on conversations. `features/index.ts` lists them, the outermost stage first. */
export interface Engine {
  /** At the start, before any turn. */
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
