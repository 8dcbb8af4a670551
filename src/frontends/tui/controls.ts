import { SAFE_MODES, setMode } from "../../features/permissions/mode.ts";
import { readClipboardImage } from "../../system/desktop/clipboard.ts";
import { editDraft } from "./actions/external-editor.ts";
import { inspect } from "./actions/inspect.ts";
import { searchHistory } from "./actions/search.ts";
import { takeOverNewest } from "./actions/shell-command.ts";
import { submitDraft } from "./actions/submit-draft.ts";
import { showNextTab, showTabAt } from "./actions/tabs.ts";
import type { ScreenContext } from "./context.ts";
import { type Key, scrollOf } from "./input/keys.ts";
import { moveSplit } from "./state/split.ts";
import type { Tab } from "./state/tab.ts";
import { texts } from "./texts.ts";

type Shortcuts = Record<string, (context: ScreenContext) => unknown>;

/** These shortcuts work whichever part of the screen has focus. */
const EVERYWHERE: Shortcuts = {
  "ctrl+z": ({ display }) => display.terminal.pause(),
  "alt+,": ({ display }) => moveSplit(display.layout, 1),
  "alt+.": ({ display }) => moveSplit(display.layout, -1),
  "ctrl+s": showNextTab,
  "ctrl+]": takeOverNewest,
};
for (const number of [1, 2, 3, 4, 5, 6, 7, 8, 9])
  EVERYWHERE[`alt+${number}`] = (context) => showTabAt(context, number - 1);

const SHORTCUTS: Shortcuts = {
  enter: submitDraft,
  escape: back,
  "ctrl+c": cancel,
  "ctrl+t": inspect,
  "ctrl+r": searchHistory,
  "ctrl+v": pasteImage,
  // Alt+V also pastes an image, because some terminals intercept Ctrl+V.
  "alt+v": pasteImage,
  "shift+tab": (context) => setMode(context, SAFE_MODES[SAFE_MODES.indexOf(context.conversation.mode) + 1] ?? "plan"),
  "ctrl+o": ({ display: { layout } }) => {
    layout.unfolded = !layout.unfolded;
  },
  "ctrl+x": ({ display: { layout, terminal } }) => {
    layout.copying = !layout.copying;
    terminal.mouse = !layout.copying;
  },
  "ctrl+g": editDraft,
};

/**
 * Handles a key. The keys in `EVERYWHERE` come first. Any other key goes to the top panel if one is open. Otherwise it
 * is tried on the approval card, on scrolling, on the input box and on `SHORTCUTS`, in that order.
 */
export function press(context: ScreenContext, pressed: Key): void {
  const { display } = context;
  const { draft, dialogs, chatWindow, aside, hasDraft } = context.tab;
  const panel = dialogs.panels.at(-1);
  const bound = display.keymap.translate(pressed);
  // Menus and cards keep their own Enter, Esc and arrows, whatever the user has bound those to.
  const isAnswer = panel !== undefined || (dialogs.card !== undefined && (!hasDraft || dialogs.card.focused));
  const key = isAnswer && !pressed.name.includes("+") ? pressed : bound;
  const scroll = scrollOf(key, chatWindow.scroller.height);
  const everywhere = EVERYWHERE[key.name];
  const shortcut = SHORTCUTS[key.name];
  display.noteKeyPress();
  // Clear the footer's notice about the previous key. Ctrl+C keeps it, because a second Ctrl+C exits only while it is
  // shown.
  if (key.name !== "ctrl+c") display.clearFlash();
  if (everywhere) context.attempt(() => everywhere(context));
  else if (panel) dialogs.press(key);
  else if (dialogs.card?.press(key, hasDraft)) return;
  else if (!dialogs.card && aside?.scroll(key)) return;
  else if (scroll) chatWindow.scroller.scroll(scroll);
  else if (!hasDraft && pressOnEmptyInput(context, key)) return;
  else if (!draft.press(key) && shortcut) context.attempt(() => shortcut(context));
}

/** Handles the editing keys that have a different meaning when the input box is empty. */
function pressOnEmptyInput({ tab, terminal }: ScreenContext, { name }: Key): boolean {
  if (name === "ctrl+d") terminal?.leave();
  else if (name === "ctrl+b") tab.conversation.jobs.moveToBackground?.();
  else return name === "up" && tab.outbox.takeBack();
  return true;
}

/** Stops the user's own `!command` first, so that stopping it does not also interrupt the turn. */
function interrupt({ shellCommands, conversation }: Tab): void {
  const own = [...shellCommands].at(-1);
  if (own) own.abort();
  else conversation.interrupt();
}

function back({ tab }: ScreenContext): void {
  if (tab.aside && !tab.dialogs.card) tab.closeAside();
  else if (tab.chatWindow.search) tab.endSearch();
  else if (tab.working) interrupt(tab);
  else {
    tab.setOffer(undefined);
    tab.chatWindow.scroller.top = undefined;
  }
}

function cancel({ tab, display, terminal }: ScreenContext): void {
  if (tab.aside && !tab.dialogs.card) tab.closeAside();
  else if (tab.hasDraft) tab.draft.shelve();
  else if (tab.conversation.busy || tab.shellCommands.size > 0) interrupt(tab);
  else if (display.flashed === texts.againToLeave) terminal?.leave();
  else display.flash(texts.againToLeave);
}

async function pasteImage({ tab, workspace }: ScreenContext): Promise<void> {
  tab.draft.addImage(await readClipboardImage(workspace.settings.env));
}
