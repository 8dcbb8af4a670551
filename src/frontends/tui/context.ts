import type { Session } from "../../session/commands/session.ts";
import type { ConversationChoice } from "../../session/conversation-log.ts";
import type { Workspace } from "../../session/workspace.ts";
import type { Display } from "./state/display.ts";
import type { Tab } from "./state/tab.ts";

/** What a conversation needs of the screen that it is shown on. */
export interface Host {
  readonly display: Display;
  /** The open conversations, in the order of their tabs. */
  readonly tabs: readonly Tab[];
  /**
   * Opens a conversation with the mode and model of `from`. It replaces the tab of `from`, unless that would lose work.
   */
  switchTo(from: ScreenContext, choice: ConversationChoice, workspace: Workspace): Session;
  /** Opens a new conversation in the same folder, and keeps `from` open. */
  openBeside(from: ScreenContext): void;
  show(tab: Tab): void;
  /** Stops the conversation and its jobs. Another tab must remain. */
  close(context: ScreenContext): Promise<void>;
  leave(): void;
}

/** The context for a key's action: the session that commands see, plus the state of the terminal UI. */
export interface ScreenContext extends Session {
  readonly tab: Tab;
  readonly display: Display;
  readonly host: Host;
  /** Runs what the user asked for. A failure becomes a notice, and never ends the program. */
  attempt(work: () => unknown): void;
}
