import type { Session } from "../../session/commands/session.ts";
import type { Display } from "./state/display.ts";
import type { Tab } from "./state/tab.ts";

/** What a key's action works with: the session that commands see, and the screen's own state behind it. */
export interface ScreenContext extends Session {
  readonly tab: Tab;
  readonly display: Display;
  /** Runs what the user asked for. A failure becomes a notice, and never ends the program. */
  attempt(work: () => unknown): void;
}
