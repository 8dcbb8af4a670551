import { readClipboardImage } from "../../host/clipboard.ts";
import { screen } from "../../i18n/screen.ts";
import { inspect } from "./commands/inspect.ts";
import { endSearch, searchHistory } from "./commands/search.ts";
import { submit } from "./commands/submit.ts";
import { SAFE_MODES, setMode, takeBack } from "./commands/turns.ts";
import { type Key, scrollOf } from "./input/keys.ts";
import { moveSplit } from "./state/split.ts";
import type { Ui } from "./state/ui.ts";

type Shortcuts = Record<string, (ui: Ui) => unknown>;

/** These work whatever has the keyboard. */
const EVERYWHERE: Shortcuts = {
  "ctrl+z": ({ terminal }) => terminal.pause(),
  "alt+,": ({ view }) => moveSplit(view, 1),
  "alt+.": ({ view }) => moveSplit(view, -1),
};

const SHORTCUTS: Shortcuts = {
  enter: submit,
  escape: back,
  "ctrl+c": cancel,
  "ctrl+t": inspect,
  "ctrl+r": searchHistory,
  "ctrl+v": pasteImage,
  // Where the terminal keeps Ctrl+V for itself.
  "alt+v": pasteImage,
  "shift+tab": (ui) => setMode(ui, SAFE_MODES[SAFE_MODES.indexOf(ui.conversation.mode) + 1] ?? "plan"),
  "ctrl+o": ({ view }) => Object.assign(view, { unfolded: !view.unfolded }),
  "ctrl+x": ({ view, terminal }) => {
    view.copying = !view.copying;
    terminal.mouse = !view.copying;
  },
  "ctrl+g": async ({ draft, terminal, workspace }) => {
    const edited = await terminal.edit(draft.editor.value, workspace.settings.env);
    if (edited !== undefined) draft.set(edited);
  },
};

/** A key goes to the top panel, else the card, else the input, else the shortcuts. */
export function press(ui: Ui, key: Key): void {
  const { draft, card, chatWindow } = ui;
  const panel = ui.panels.at(-1);
  const hasDraft = draft.editor.text !== "";
  const scroll = scrollOf(key, chatWindow.scroller.height);
  const everywhere = EVERYWHERE[key.name];
  ui.lastKeyAt = Date.now();
  // It answered the key before. Only a second Ctrl+C depends on it.
  if (key.name !== "ctrl+c") ui.flashed = undefined;
  if (everywhere) ui.attempt(() => everywhere(ui));
  else if (panel) panel.press(key.name === "ctrl+c" ? { name: "escape", text: "" } : key);
  else if (card?.press(key, hasDraft)) return;
  else if (scroll) chatWindow.scroller.scroll(scroll);
  else if (!hasDraft && pressOnEmptyInput(ui, key)) return;
  else if (!draft.press(key)) ui.attempt(() => SHORTCUTS[key.name]?.(ui));
}

/** Editing keys that mean something else while there is nothing to edit. */
function pressOnEmptyInput(ui: Ui, { name }: Key): boolean {
  if (name === "ctrl+d") ui.leave("leave");
  else if (name === "ctrl+b") ui.workspace.moveToBackground?.();
  else return name === "up" && takeBack(ui);
  return true;
}

/** The user's own command first, so that ending it does not cost them the turn. */
function interrupt(ui: Ui): void {
  const own = [...ui.ownCommands].at(-1);
  if (own) own.abort();
  else ui.conversation.interrupt();
}

function back(ui: Ui): void {
  if (ui.chatWindow.search) endSearch(ui);
  else if (ui.conversationView.activity || ui.ownCommands.size > 0) interrupt(ui);
  else {
    ui.offer = undefined;
    ui.chatWindow.scroller.top = undefined;
  }
}

function cancel(ui: Ui): void {
  const { draft, flashed } = ui;
  if (ui.conversation.busy || ui.ownCommands.size > 0) interrupt(ui);
  else if (draft.editor.text) draft.shelve();
  else if (flashed === screen.againToLeave) ui.leave("leave");
  else ui.flash(screen.againToLeave);
}

async function pasteImage({ draft, workspace }: Ui): Promise<void> {
  draft.addImage(await readClipboardImage(workspace.settings.env));
}
