import type { Ending, UserMessage } from "../../core/events.ts";
import type { PseudoTerminal } from "../../system/terminal/pseudo-terminal.ts";
import type { Language, Phrase } from "../../util/phrase.ts";
import type { Review, Scope } from "../../views/review.ts";
import type { Conversation } from "../conversation.ts";
import type { ConversationChoice } from "../conversation-log.ts";
import type { Workspace } from "../workspace.ts";
import type { Prompter } from "./prompter.ts";

export type JobTerminal = PseudoTerminal;

export type FrontEnd = "screen" | "plain" | "print" | "acp";

/** How a piece of the model's work ended. A compaction has no answer. */
export type Outcome = Ending & { answer?: string };

/** A slash command. It is written once, and runs in every front end that `refusedIn` does not name. */
export interface Command {
  name: string;
  description: Phrase;
  /** What may follow the name, as in `[BRANCH]`. Without this, an argument is refused. */
  argument?: string;
  /** The command is refused while a turn is running. */
  needsIdle?: true;
  /** The front ends where the command cannot run, each with the reason that the user is given. */
  refusedIn?: Partial<Record<FrontEnd, Phrase>>;
  /** Runs the command. To report a failure, throw a `UserError`. */
  run(session: Session, argument: string): unknown;
}

/** One conversation in one front end. This is all that a command works with. */
export interface Session {
  readonly frontEnd: FrontEnd;
  readonly workspace: Workspace;
  readonly conversation: Conversation;
  readonly language: Language;
  readonly prompter: Prompter;
  /** The built-in commands. */
  readonly commands: readonly Command[];
  readonly busy: boolean;
  /** Runs a turn and reports it. Only `typed` can call a skill; by default that is the whole text. */
  send(message: UserMessage, typed?: string): Promise<void>;
  /** Reports the outcome of work that a command started itself. The outcome sets the exit code or the stop reason. */
  report(outcome: Outcome): void;
  /** Present in the terminal UI and in `--plain`. */
  readonly terminal?: TerminalControls;
  /** Present only in the full-screen terminal UI. */
  readonly screen?: ScreenControls;
}

export interface TerminalControls {
  /**
   * Opens another conversation, with the same mode and model. By default it is in the same workspace. In the terminal
   * UI, the current conversation stays open in its own tab if it is still needed.
   */
  switchTo(choice: ConversationChoice, workspace?: Workspace): Session;
  leave(): void;
  copy(text: string): void;
  /** Gives the user the keyboard of a job, until it ends or they give it back. */
  takeOver(terminal: JobTerminal, line: string): Promise<void>;
  /** Runs a `!command`. Absent if the input is not typed by a person. */
  runShellCommand?(line: string): Promise<void>;
}

/** The action that Enter performs when the input is empty. */
export interface Offer {
  /** At this time, in milliseconds since 1970, the offer is accepted without a key. */
  acceptAt?: number;
  hint: Phrase;
  accept(): Promise<void>;
  /** The offer is hidden while this returns false. */
  stillApplies?(): boolean;
}

/** Returns the answer to a side question, or undefined if `signal` aborts. `show` receives the streamed text. */
export type AsideAnswerer = (signal: AbortSignal, show: (text: string) => void) => Promise<string | undefined>;

export interface ScreenControls {
  pickTab(): Promise<void>;
  closeTab(): Promise<void>;
  /** Shows a side question and its answer above the input. */
  aside(question: string, answer: AsideAnswerer): Promise<void>;
  offer(offer: Offer): void;
  /** Puts a message back into the input. */
  giveBack(text: string): void;
  find(text: string): Promise<void>;
  toggleTrace(): void;
  /** Draws a bar for a fraction from 0 to 1, with characters that this terminal can show. */
  drawBar(share: number): string;
  /** Opens the panel in which changes are reverted or commented on. */
  review(review: Review, scope: Scope): Promise<void>;
}
