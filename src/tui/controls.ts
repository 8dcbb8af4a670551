import { screen } from "../i18n/screen.ts";
import { detailOf } from "../views/row-detail.ts";
import { rowLine, rowTitle } from "../views/row-summary.ts";
import { submit } from "./commands/submit.ts";
import { SAFE_MODES, setMode } from "./commands/turns.ts";
import { type Key, scrollOf } from "./input/keys.ts";
import { Inspector } from "./panels/inspector.ts";
import { sectionsAsText } from "./panels/pager.ts";
import type { Ui } from "./ui.ts";

const SHORTCUTS: Record<string, (ui: Ui) => unknown> = {
  enter: submit,
  escape: back,
  "ctrl+c": cancel,
  "ctrl+d": (ui) => ui.leave("leave"),
  "ctrl+t": inspect,
  "shift+tab": (ui) => setMode(ui, SAFE_MODES[SAFE_MODES.indexOf(ui.conversation.mode) + 1] ?? "plan"),
  "ctrl+o": ({ view }) => Object.assign(view, { unfolded: !view.unfolded }),
  "ctrl+x": ({ view, terminal }) => {
    view.copying = !view.copying;
    terminal.mouse = !view.copying;
  },
  "ctrl+g": async ({ composer, terminal, workspace }) =>
    composer.set((await terminal.edit(composer.editor.value, workspace.settings.env)) ?? composer.editor.value),
};

/** A key goes to the top panel, else the card, else the input, else the shortcuts. */
export function press(ui: Ui, key: Key): void {
  const { composer, card, chatPane } = ui;
  const panel = ui.panels.at(-1);
  const hasDraft = composer.editor.text !== "";
  const scroll = scrollOf(key, chatPane.scroller.height);
  if (key.name === "ctrl+z") ui.attempt(() => ui.terminal.pause());
  else if (panel) panel.press(key.name === "ctrl+c" ? { name: "escape", text: "" } : key);
  else if (card?.press(key, hasDraft)) return;
  else if (scroll) chatPane.scroller.scroll(scroll);
  else if ((key.name === "ctrl+d" && !hasDraft) || !composer.press(key)) ui.attempt(() => SHORTCUTS[key.name]?.(ui));
}

function back(ui: Ui): void {
  if (ui.conversationView.activity) ui.conversation.interrupt();
  else [ui.offer, ui.chatPane.scroller.top] = [undefined, undefined];
}

function cancel(ui: Ui): void {
  const { composer, flashed } = ui;
  if (ui.conversation.busy) ui.conversation.interrupt();
  else if (composer.editor.text) composer.shelve();
  else if (flashed?.phrase === screen.againToLeave && flashed.until > Date.now()) ui.leave("leave");
  else ui.flash(screen.againToLeave);
}

function inspect(ui: Ui): Promise<unknown> {
  const { language } = ui;
  return ui.open(
    (done) =>
      new Inspector(ui.conversationView.trace, language, {
        open: (row) => ui.page(rowTitle(row, language), detailOf(row, language)),
        copy: (row) => ui.copy(`${rowLine(row, language)}\n\n${sectionsAsText(detailOf(row, language))}`),
        close: () => done(undefined),
      }),
  );
}
