import type { Approver } from "../../core/approval.ts";
import { FEATURES } from "../../features/index.ts";
import { offerSandboxAgain } from "../../features/permissions/sandbox-again.ts";
import { offerWorkflow } from "../../features/workflow/commands.ts";
import { offerCopy } from "../../features/writers/offer.ts";
import { askForApproval } from "../../session/commands/approval.ts";
import { listBuiltIn, listCommands } from "../../session/commands/command-list.ts";
import { BUILT_IN_PREFIX } from "../../session/commands/names.ts";
import { createAsker } from "../../session/commands/question.ts";
import type { Session } from "../../session/commands/session.ts";
import type { ConversationChoice } from "../../session/conversation-log.ts";
import { Workspace } from "../../session/workspace.ts";
import type { Settings } from "../../settings/settings.ts";
import { joined } from "../../util/format.ts";
import type { Language, Phrase } from "../../util/phrase.ts";
import type { Host, ScreenContext } from "./context.ts";
import { Completions } from "./input/completions.ts";
import { Draft } from "./input/draft.ts";
import { InputHistory } from "./input/history.ts";
import { Keymap } from "./input/keymap.ts";
import { ScreenSession } from "./session.ts";
import { Display } from "./state/display.ts";
import { Pacer } from "./state/pacer.ts";
import { Tab } from "./state/tab.ts";
import type { Terminal } from "./terminal.ts";

/** Why the screen closed. */
export type Exit = "leave" | "restart" | "demo";

const TICK_MS = { spinner: 100, clock: 1000 };

/** The screen: a workspace, the display, and the open conversations, one of which is in view. */
export class Ui implements Host {
  readonly workspace: Workspace;
  readonly display: Display;
  #resolveLeft?: (exit: Exit) => void;
  readonly left = new Promise<Exit>((resolve) => {
    this.#resolveLeft = resolve;
  });
  #sessions: ScreenSession[];
  #current: ScreenSession;

  constructor(settings: Settings, choice: ConversationChoice, language: Language, terminal: Terminal) {
    const pacer = new Pacer(() => this.#tickMs(), terminal.out);
    const keymap = new Keymap(settings.config.keys);
    this.display = new Display(language, terminal, pacer, keymap, settings.config.screen?.trace_percent);
    this.workspace = new Workspace(settings, this.#warn, FEATURES);
    this.#current = this.#open(choice, this.workspace);
    this.#sessions = [this.#current];
    this.#current.tab.setInView(true);
  }

  get current(): ScreenSession {
    return this.#current;
  }

  get tabs(): Tab[] {
    return this.#sessions.map(({ tab }) => tab);
  }

  switchTo(from: ScreenContext, choice: ConversationChoice, workspace: Workspace): ScreenSession {
    const { tab, conversation } = from;
    // A tab with messages or jobs is replaced only by a conversation in the same folder, because jobs cannot move to
    // another.
    const isUnused = !conversation.session && conversation.jobs.runningCount === 0;
    const replaces = tab.isInView && !tab.isActive && !choice.fork && (workspace === from.workspace || isUnused);
    return this.#add(from, choice, workspace, replaces);
  }

  openBeside(from: ScreenContext): void {
    this.#add(from, {}, from.workspace, false);
  }

  show(tab: Tab): void {
    const session = this.#sessions.find((each) => each.tab === tab);
    if (!session || session === this.#current) return;
    this.#current.tab.setInView(false);
    this.#current = session;
    tab.setInView(true);
    this.display.pacer.now();
  }

  async close({ tab, workspace }: ScreenContext): Promise<void> {
    const { tabs } = this;
    const index = tabs.indexOf(tab);
    const neighbour = tabs[index - 1] ?? tabs[index + 1];
    if (neighbour && tab.isInView) this.show(neighbour);
    this.#sessions = this.#sessions.filter((each) => each.tab !== tab);
    await tab.stop();
    const isInUse = workspace === this.workspace || this.#sessions.some((each) => each.workspace === workspace);
    if (!isInUse) await workspace.close();
  }

  leave(exit: Exit = "leave"): void {
    this.#resolveLeft?.(exit);
  }

  /** Defer the warning, because it may arrive before the first conversation has finished opening. */
  readonly #warn = (phrase: Phrase): void => queueMicrotask(() => this.#current?.prompter.say(phrase, "warning"));

  #add(from: ScreenContext, choice: ConversationChoice, workspace: Workspace, replaces: boolean): ScreenSession {
    const { tab } = from;
    const session = this.#open(choice, workspace, from, replaces);
    const isNew = !this.#sessions.includes(session);
    if (isNew && replaces) {
      this.#sessions[this.tabs.indexOf(tab)] = session;
      tab.closeAside();
      void tab.conversation.close();
    } else if (isNew) {
      this.#sessions.push(session);
    }
    if (isNew && workspace === from.workspace && !session.tab.offer)
      offerCopy(session, this.#hasBusyNeighbour(session));
    // Creating a workspace copy takes a while. What was typed meanwhile is meant for the new conversation, and a user
    // who has gone to another tab stays there.
    if (isNew && tab.isInView) tab.draft.moveTo(session.tab.draft);
    if (tab.isInView) this.show(session.tab);
    this.display.pacer.soon();
    return session;
  }

  /** Opens a conversation, or returns its existing session if it is already open. */
  #open(choice: ConversationChoice, workspace: Workspace, from?: ScreenContext, replaces = false): ScreenSession {
    const { display } = this;
    const approve: Approver = (request, signal) => askForApproval(session.prompter, request, workspace.folders, signal);
    const ask = createAsker(() => session.prompter);
    const conversation = workspace.open(choice, { approve, ask, previous: from?.conversation, isBeside: !replaces });
    const existing = from && this.#sessions.find((each) => each.conversation === conversation);
    if (existing) return existing;
    const completions = new Completions(
      (typed) => listMenu(session, typed),
      () => workspace.listFiles(),
      display.pacer.soon,
      (typed) => workspace.listFolder(typed),
    );
    // Each tab keeps its own position in the input history, and its own unsent draft.
    const history =
      replaces && from ? from.tab.draft.history : new InputHistory(this.workspace.settings.store, this.#warn);
    const draft = new Draft(history, completions, display.language, workspace.settings.config.screen?.vim);
    const tab = new Tab(conversation, workspace.settings, draft, display);
    const session: ScreenSession = new ScreenSession(tab, workspace, this);
    offerSandboxAgain(session, tab.view.events);
    offerWorkflow(session);
    return session;
  }

  #hasBusyNeighbour({ workspace }: ScreenSession): boolean {
    const neighbours = this.#sessions.filter((each) => each.workspace === workspace);
    return neighbours.some(({ conversation }) => conversation.busy && conversation.mode !== "plan");
  }

  #tickMs(): number | undefined {
    const { activity, trace } = this.#current.tab.view;
    if (activity) return trace.allOpen.some(({ status }) => status === "waiting") ? TICK_MS.clock : TICK_MS.spinner;
    const mayChange = this.#current.conversation.jobs.runningCount > 0 || this.tabs.some(({ working }) => working);
    return mayChange ? TICK_MS.clock : undefined;
  }
}

/** Lists the commands for the completion menu. After `/reins:`, it lists all built-in commands. */
function listMenu(session: Session, typed: string): { name: string; note: string }[] {
  const commands = typed.startsWith(BUILT_IN_PREFIX)
    ? listBuiltIn(session).map((command) => ({ ...command, name: BUILT_IN_PREFIX + command.name }))
    : listCommands(session);
  return commands.map(({ name, argument, description }) => ({ name, note: joined([argument, description]) }));
}
