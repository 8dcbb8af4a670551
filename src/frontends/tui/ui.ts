import type { Approver } from "../../core/tool.ts";
import { FEATURES } from "../../features/index.ts";
import { offerWorkflow } from "../../features/workflow/commands.ts";
import { askForApproval } from "../../session/commands/approval.ts";
import { listBuiltIn, listCommands } from "../../session/commands/command-list.ts";
import { BUILT_IN_PREFIX } from "../../session/commands/names.ts";
import type { Session } from "../../session/commands/session.ts";
import type { ConversationChoice } from "../../session/conversation-log.ts";
import { texts as sessionTexts } from "../../session/texts.ts";
import { Workspace } from "../../session/workspace.ts";
import type { Settings } from "../../settings/settings.ts";
import { joined } from "../../util/format.ts";
import { type Language, type Phrase, UserError } from "../../util/phrase.ts";
import { Completions } from "./input/completions.ts";
import { Draft } from "./input/draft.ts";
import { InputHistory } from "./input/history.ts";
import { ScreenSession } from "./session.ts";
import { ConversationView } from "./state/conversation-view.ts";
import { Display } from "./state/display.ts";
import { Pacer } from "./state/pacer.ts";
import { Tab } from "./state/tab.ts";
import type { Terminal } from "./terminal.ts";

/** Why the screen closed. */
export type Exit = "leave" | "restart" | "demo";

const TICK_MS = { spinner: 100, clock: 1000 };

/** The screen: a workspace, the display, and the conversation that is in view. */
export class Ui {
  readonly workspace: Workspace;
  readonly display: Display;
  #resolveLeft?: (exit: Exit) => void;
  readonly left = new Promise<Exit>((resolve) => {
    this.#resolveLeft = resolve;
  });
  readonly #history: InputHistory;
  #current: ScreenSession;

  constructor(settings: Settings, choice: ConversationChoice, language: Language, terminal: Terminal) {
    // The first warnings may come while the first conversation is being opened.
    const warn = (phrase: Phrase): void => queueMicrotask(() => this.#current?.prompter.say(phrase, "warning"));
    const pacer = new Pacer(() => this.#tickMs());
    this.display = new Display(language, terminal, pacer, settings.config.screen?.trace_percent);
    this.workspace = new Workspace(settings, warn, FEATURES);
    this.#history = new InputHistory(settings.store, warn);
    this.#current = this.#open(choice, this.workspace);
  }

  get current(): ScreenSession {
    return this.#current;
  }

  /** Moves to another conversation, with the same mode and model, and closes this one. */
  switchTo(choice: ConversationChoice, workspace: Workspace): ScreenSession {
    const previous = this.#current;
    if (previous.conversation.busy || previous.tab.working) throw new UserError(sessionTexts.busy);
    this.#current = this.#open(choice, workspace, previous);
    if (this.#current !== previous) void previous.conversation.close();
    return this.#current;
  }

  leave(exit: Exit = "leave"): void {
    this.#resolveLeft?.(exit);
  }

  #open(choice: ConversationChoice, workspace: Workspace, previous?: ScreenSession): ScreenSession {
    const { display } = this;
    const approve: Approver = (request, signal) => askForApproval(session.prompter, request, workspace.folders, signal);
    const conversation = workspace.open(choice, { approve, previous: previous?.conversation });
    if (conversation === previous?.conversation) return previous;
    const completions = new Completions(
      (typed) => listMenu(session, typed),
      () => workspace.listFiles(),
      display.pacer.soon,
    );
    const view = new ConversationView(conversation, workspace.settings, display.pacer.soon);
    const draft = new Draft(this.#history, completions, display.language);
    const session: ScreenSession = new ScreenSession(new Tab(view, draft, display), workspace, this);
    offerWorkflow(session);
    return session;
  }

  #tickMs(): number | undefined {
    const { activity, trace } = this.#current.tab.view;
    if (activity) return trace.allOpen.some(({ status }) => status === "waiting") ? TICK_MS.clock : TICK_MS.spinner;
    return this.#current.conversation.jobs.runningCount > 0 ? TICK_MS.clock : undefined;
  }
}

/** The commands for the input's menu. After `/reins:` they are all the built-in ones. */
function listMenu(session: Session, typed: string): { name: string; note: string }[] {
  const commands = typed.startsWith(BUILT_IN_PREFIX)
    ? listBuiltIn(session).map((command) => ({ ...command, name: BUILT_IN_PREFIX + command.name }))
    : listCommands(session);
  return commands.map(({ name, argument, description }) => ({ name, note: joined([argument, description]) }));
}
